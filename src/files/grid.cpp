#include "files/grid.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/parallel.h"
#include "files/batch.h"
#include "files/footer.h"
#include "files/layout.h"
#include "files/orange.h"
#include "table/limits.h"
#include "table/notation.h"

namespace workings {
namespace {

// R's write.table starts each row with a name, for which its header has no field, so this adds one.
// In a comma-separated file, the extra field more likely comes from a decimal comma.
void name_row_names(Sample& sample) {
  const size_t width = sample[0].cells.size() + 1;
  std::set<std::string_view> names;
  bool fills_last = false;
  for (const Record& record : std::span(sample).subspan(1)) {
    if (record.cells.size() != width || !names.insert(record.cells[0]).second) return;
    fills_last |= !record.cells.back().empty();
  }
  const auto is_name = [](const std::string& cell) { return is_word(read_cell(cell).kind); };
  if (fills_last && width > 2 && std::ranges::all_of(sample[0].cells, is_name))
    sample[0].cells.emplace(sample[0].cells.begin());
}

class GridRows final : public RowSource {
 public:
  GridRows(std::unique_ptr<RecordSource> records, Table start, const ReadOptions& options)
      : records_(std::move(records)),
        known_date_order_(options.known_date_order),
        known_values_(options.known_values),
        known_units_(options.known_units) {
    table = std::move(start);
    Sample sample = take_sample(options.skip.value_or(0));
    if (sample.empty()) return;
    std::vector<Declaration> declared = records_->declarations;
    if (declared.empty() && !options.no_header)
      declared = take_orange_header(sample, table.delimiter);
    if (table.delimiter != ',' && declared.empty()) name_row_names(sample);
    const Layout layout = declared.empty() ? find_layout(sample, options)
                                           : Layout{0, 1, declared.size(), declared.size()};
    table.has_header = layout.header.has_value();
    min_fields_ = layout.min_fields;
    make_columns(layout.header ? sample[*layout.header].cells : Cells{}, layout.width, options);
    for (size_t c = 0; c < declared.size(); ++c) table.columns[c].declare(declared[c]);
    for (size_t r = 0; r < layout.first_data; ++r) {
      if (layout.header) heading_.push_back(sample[r].cells);
      if (r != layout.header) skipped_.push_back(sample[r]);
    }
    note_skipped(tr("above the data"));
    std::move(sample.begin() + static_cast<ptrdiff_t>(layout.first_data), sample.end(),
              std::back_inserter(waiting_));
  }

  void read(size_t max_rows) override {
    bool has_more = true;
    do {
      add_batch([&] {
        // The notation is inferred between batches, and needs enough rows to go by.
        const size_t batch_rows = (table.rows < table.dictionary_rows() ? table.dictionary_rows()
                                                                        : Column::dictionary_rows) /
                                  2;
        while (table.rows < max_rows && batch_.rows() < batch_rows && !batch_.is_full() &&
               (has_more = read_record())) {
        }
      });
    } while (batch_.rows() > 0);
    infer_notation(table, known_date_order_, known_units_);
    if (!has_more) end_with_footer();
    for (Note& note : std::exchange(records_->notes, {})) table.notes.push_back(std::move(note));
    is_first_block_ = false;
  }

 private:
  static Record kept(Fields fields, size_t line) { return {{fields.begin(), fields.end()}, line}; }

  std::optional<Fields> next_filled() {
    std::optional<Fields> fields = records_->next();
    for (empty_rows_ = 0; fields && extent_of(*fields) == 0; ++empty_rows_)
      fields = records_->next();
    if (fields && fields->size() > limits::columns) {
      throw error_at({table.file, records_->line()},
                     tr("there are more than {0} columns", limits::columns));
    }
    return fields;
  }

  Sample take_sample(size_t lines_to_skip) {
    Sample sample;
    const auto is_enough = [&](size_t cells) {
      return sample.size() >= 200 ||
             (sample.size() >= 8 && cells >= (sample.size() >= 60 ? 100'000 : 500'000));
    };
    for (size_t cells = 0; !is_enough(cells);) {
      const std::optional<Fields> fields = next_filled();
      if (!fields) break;
      if (records_->line() <= lines_to_skip) continue;
      sample.push_back(kept(*fields, records_->line()));
      sample.back().empty_above = empty_rows_;
      cells += fields->size();
    }
    return sample;
  }

  void make_columns(Cells names, size_t width, const ReadOptions& options) {
    names.resize(width);
    // Semicolons split the fields where the comma is the decimal mark.
    table.add_columns(
        names, options.categorical,
        {options.decimal, options.date_order,
         table.delimiter == ';' || options.known_decimal == Decimal::comma, options.missing});
    const auto target =
        options.known_names.size() == 1 ? table.find(options.known_names[0]) : std::nullopt;
    if (target) table.columns[*target].limit_dictionary(Column::dictionary_rows);
  }

  void note_skipped(const Text& where) {
    if (skipped_.empty()) return;
    std::vector<Text> rows;
    for (const auto& [cells, line, empty_above] : std::exchange(skipped_, {})) {
      const auto first = std::ranges::find_if_not(cells, &std::string::empty);
      rows.push_back(tr("line {0}, {1}", line, quote(unmarked(*first))));
    }
    table.notes.emplace_back(
        NoteCode::rows_skipped,
        tr("{0}: skipped {1:row|rows} {2}: {3}", table.file, rows.size(), where, list_of(rows, 3)));
  }

  // Threads parse the columns of the last batch, while one thread splits the next batch's lines.
  void add_batch(FunctionRef<void()> cut_next) {
    std::swap(batch_, last_batch_);
    batch_.clear();
    const size_t width = table.columns.size();
    const size_t added = table.rows - last_batch_.rows();
    if (added < table.dictionary_rows() && table.rows >= table.dictionary_rows())
      infer_notation(table, std::nullopt, known_units_);
    const size_t parts = last_batch_.rows() == 0 ? 0 : std::min(width, 4 * thread_count());
    parallel_queue(1 + parts, [&](size_t task, size_t) {
      if (task == 0) return cut_next();
      const Range own = shard_range(width, task - 1, parts);
      for (size_t c = own.begin; c < own.end; ++c) last_batch_.give_to(table.columns[c], c, width);
    });
  }

  void end_with_footer() {
    std::vector<Record> footer;
    for (Record& record : std::exchange(skipped_, {})) {
      const bool is_known =
          std::ranges::find_first_of(record.cells, known_values_) != record.cells.end();
      if (!is_known && is_footer(JoinedFields(record.cells).fields, table, is_first_block_)) {
        footer.push_back(std::move(record));
      } else {
        add_row(JoinedFields(record.cells).fields, record.line);
      }
    }
    add_batch([] {});
    infer_notation(table, known_date_order_, known_units_);
    skipped_ = std::move(footer);
    note_skipped(tr("below the data"));
    skipped_ = std::exchange(repeats_, {});
    note_skipped(tr("where the header comes again"));
    if (is_first_block_) skip_last_row_of_sums(table);
  }

  // False at the end.
  bool read_record() {
    if (!waiting_.empty()) {
      const Record record = std::move(waiting_.front());
      waiting_.pop_front();
      take(JoinedFields(record.cells).fields, record.line, record.empty_above);
      return true;
    }
    const std::optional<Fields> fields = table.columns.empty() ? std::nullopt : next_filled();
    if (fields) take(*fields, records_->line(), empty_rows_);
    return fields.has_value();
  }

  // The header comes again where files were concatenated. A short row of numbers, such as years,
  // may equal it by chance.
  bool repeats_heading(Fields fields) const {
    return std::ranges::any_of(heading_, [&](const Cells& cells) {
      return is_same_row(fields, cells) && records_->declarations.empty() &&
             (cells.size() > 3 || !std::ranges::all_of(cells, [](const auto& own) {
                return parse_number(own).has_value();
              }));
    });
  }

  // A row that resembles a footer is held back, and counts as data if more data follows.
  void take(Fields fields, size_t line, size_t empty_above) {
    constexpr size_t longest_footer = 10;
    if (repeats_heading(fields))
      return repeats_.push_back(kept(fields.first(extent_of(fields)), line));
    if (skipped_.size() < longest_footer && resembles_footer(fields))
      return skipped_.push_back(kept(fields, line));
    if (!skipped_.empty()) {
      for (const Record& record : std::exchange(skipped_, {}))
        add_row(JoinedFields(record.cells).fields, record.line);
    }
    if (has_data_) table.empty_rows += empty_above;
    add_row(fields, line);
  }

  Error width_error(Fields fields, size_t line) const {
    const size_t width = table.columns.size();
    const Place place{table.file, line, std::min(fields.size(), width) + 1};
    if (table.is_workbook())
      return error_at(place, tr("this row has a cell beyond the table's last column"));
    return error_at(place, tr("this row has {0:field|fields} but the first has {1}. Fields are "
                              "split at {2}; if that is wrong, pass --delimiter. --skip N passes "
                              "over lines above the table",
                              fields.size(), width, table.delimiter_name()));
  }

  void add_row(Fields fields, size_t line) {
    const size_t width = table.columns.size();
    if (fields.size() < min_fields_ || extent_of(fields) > width) throw width_error(fields, line);
    constexpr size_t longest = limits::cell_mb << 20;
    const bool is_long = std::cmp_greater(fields.back().end() - fields.front().begin(), longest);
    for (size_t c = 0; is_long && c < fields.size(); ++c) {
      if (fields[c].size() > longest)
        throw error_at({table.file, line, c + 1},
                       tr("this cell is longer than {0} MB", limits::cell_mb));
    }
    table.add_line(line, width);
    batch_.add(fields, width);
    has_data_ = true;
  }

  std::unique_ptr<RecordSource> records_;
  std::optional<DateOrder> known_date_order_;
  std::vector<std::string> known_values_;
  std::vector<std::string> known_units_;
  size_t min_fields_ = 0;
  size_t empty_rows_ = 0;  // before the latest record
  bool is_first_block_ = true;
  bool has_data_ = false;
  std::deque<Record> waiting_;  // the sample's records, still to be added
  std::vector<Record> skipped_;
  std::vector<Cells> heading_;  // the header, and the titles and units around it
  std::vector<Record> repeats_;
  // On separate cache lines, since one thread writes the first while the others read the second.
  alignas(cache_line) RowBatch batch_;
  alignas(cache_line) RowBatch last_batch_;
};

}  // namespace

std::unique_ptr<RowSource> open_grid(std::unique_ptr<RecordSource> records, Table table,
                                     const ReadOptions& options) {
  return std::make_unique<GridRows>(std::move(records), std::move(table), options);
}

}  // namespace workings
