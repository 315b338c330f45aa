#include "data/shares.h"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/parallel.h"
#include "base/strings.h"
#include "data/limits.h"

namespace workings {
namespace {

Table without_rows(const Table& table) {
  Table empty{table.file, table.format, table.delimiter, table.sheet, table.has_header};
  empty.is_aligned = table.is_aligned;
  for (const Column& column : table.columns) empty.columns.push_back(column.without_rows());
  if (const auto* images = std::get_if<Images>(&table.block)) {
    empty.block = Images{nullptr, images->pixels, images->width, images->channels};
  } else if (table.has_block()) {
    empty.block = SparseRows<double>{};
  }
  return empty;
}

void append_sparse(const SparseRows<double>& from, const Rows& rows, SparseRows<double>& to) {
  to.width = std::max(to.width, from.width);
  for (const Row row : rows) {
    for (size_t e = from.starts[row]; e < from.starts[row + 1]; ++e) {
      to.indices.push_back(from.indices[e]);
      to.values.push_back(from.values[e]);
    }
    to.starts.push_back(to.indices.size());
  }
}

// Gives the size of a row, in cells.
size_t append_rows(const Table& block, const Rows& rows, Table& share,
                   std::vector<uint8_t>& pixels) {
  std::string bytes;
  for (size_t c = 0; c < block.columns.size(); ++c) {
    share.columns[c].settle(block.columns[c].notation());
    bytes.clear();
    for (const Row row : rows) block.columns[c].pack(row, bytes);
    for (std::string_view rest = bytes; !rest.empty();) share.columns[c].add_packed(rest);
  }
  size_t cells = block.columns.size();
  if (const auto* images = std::get_if<Images>(&block.block)) {
    for (const Row row : rows) {
      const uint8_t* first = &(*images->bytes)[row * images->pixels];
      pixels.insert(pixels.end(), first, first + images->pixels);
    }
    cells += images->pixels / sizeof(double);
  } else if (const auto* sparse = std::get_if<SparseRows<double>>(&block.block)) {
    append_sparse(*sparse, rows, std::get<SparseRows<double>>(share.block));
    cells += 2 * sparse->values.size() / block.rows;
  }
  for (const Row row : rows) share.add_line(block.lines[row], cells);
  return cells;
}

void check_share(const Table& share, uintmax_t file_bytes) {
  const Ranks& ranks = *share.ranks;
  const size_t rows = share.whole_rows();
  if (!ranks.agree(join(share.names(), "\n") + '\n' + std::to_string(rows) + ' ' +
                   std::to_string(file_bytes)))
    throw error_at({share.file}, tr("the ranks see different files under this name"));
  if (rows < ranks.count())
    throw error_at({share.file}, tr("there are fewer rows than the {0} ranks", ranks.count()));
}

}  // namespace

Table read_share(const std::string& path, const ReadOptions& options, const Ranks& ranks,
                 Notes& notes) {
  if (ranks.is_alone()) return read_table(path, options, notes);
  if (path == "-" || std::filesystem::is_fifo(path))
    throw UsageError(tr("under mpirun, every rank reads the data, so it must be a file"));
  TableReader reader(path, options);
  const Table& block = *reader.next(Column::spelt_rows);
  Table share = without_rows(block);
  share.ranks = &ranks;
  std::vector<uint8_t> pixels;
  for (size_t cells = 1, seen = 0; block.rows > 0;
       reader.next(TableReader::usual_cells / cells + 1)) {
    Rows own;
    for (Row row = 0; row < block.rows; ++row) {
      if (ranks.holds(seen++)) own.push_back(row);
    }
    if (seen > limits::rows)
      throw error_at({share.file}, tr("there are more than {0} rows", limits::rows));
    cells = 1 + append_rows(block, own, share, pixels);
    share.others_rows = seen - share.rows;
  }
  if (auto* images = std::get_if<Images>(&share.block))
    images->bytes = std::make_shared<const std::vector<uint8_t>>(std::move(pixels));
  check_share(share, std::filesystem::file_size(path));
  notes.insert(notes.end(), block.notes.begin(), block.notes.end());
  return share;
}

WholeColumns::WholeColumns(const Table& table, const std::vector<size_t>& columns) : table_(table) {
  const Ranks& ranks = *table.ranks;
  if (ranks.is_alone()) return;
  std::string own;
  for (size_t row = 0; row < table.rows; ++row) {
    own.append(reinterpret_cast<const char*>(&table.lines[row]), sizeof(uint32_t));
    for (const size_t c : columns) table.columns[c].pack(row, own);
  }
  const std::vector<std::string> all = ranks.gather(own);
  std::vector<std::string_view> rests(all.begin(), all.end());
  Table& whole = gathered_.emplace(without_rows(table));
  whole.rows = table.whole_rows();
  whole.lines.resize(whole.rows);
  for (size_t row = 0; row < whole.rows; ++row) {
    std::string_view& rest = rests[row % ranks.count()];
    std::memcpy(&whole.lines[row], rest.data(), sizeof(uint32_t));
    rest.remove_prefix(sizeof(uint32_t));
    for (const size_t c : columns) whole.columns[c].add_packed(rest);
  }
}

void for_whole_columns(const Table& table, const std::vector<size_t>& columns, Notes& notes,
                       FunctionRef<void(size_t, const Table&, Notes&)> work) {
  constexpr size_t least_cells_for_threads = 20'000;
  if (!table.ranks->is_alone() || table.rows * columns.size() < least_cells_for_threads) {
    for (size_t i = 0; i < columns.size(); ++i) work(i, *WholeColumns(table, {columns[i]}), notes);
    return;
  }
  std::vector<Notes> own(columns.size());
  std::vector<std::exception_ptr> errors(columns.size());
  parallel_queue(columns.size(), [&](size_t i, size_t) {
    try {
      work(i, table, own[i]);
    } catch (const Error&) {
      errors[i] = std::current_exception();
    }
  });
  for (size_t i = 0; i < columns.size(); ++i) {
    if (errors[i]) std::rethrow_exception(errors[i]);
    notes.insert(notes.end(), own[i].begin(), own[i].end());
  }
}

void pool_notes(const Ranks& ranks, const Notes& own, Notes& notes) {
  if (ranks.is_alone()) return void(notes.insert(notes.end(), own.begin(), own.end()));
  const auto count = static_cast<size_t>(ranks.largest_of(static_cast<double>(own.size())));
  for (size_t n = 0; n < count; ++n) {
    std::map<Language, std::vector<std::string>> words;
    for (const Language language : all_values<Language>())
      words[language] = ranks.gather(n < own.size() ? own[n].in(language) : "");
    for (size_t rank = 0; rank < ranks.count(); ++rank) {
      if (words[Language::en][rank].empty()) continue;
      notes.push_back(tr("rank {0}: {1}", rank,
                         Text::in_each([&](Language language) { return words[language][rank]; })));
    }
  }
}

}  // namespace workings
