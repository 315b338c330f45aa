#include "files/layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/strings.h"
#include "files/records.h"
#include "table/column.h"

namespace workings {
namespace {

constexpr size_t max_rows_above = 50;
constexpr size_t max_judged_columns = 200;  // half of them at each end

bool holds_known_names(const Cells& first, const std::vector<std::string>& known_names) {
  std::set<std::string> cells;
  for (const std::string& cell : first) cells.insert(loosely_folded(cell));
  const auto present = [&](const std::string& name) {
    return cells.contains(loosely_folded(name));
  };
  const auto telling = [&](const std::string& name) {
    return is_word(read_cell(name).kind) && present(name);
  };
  return std::ranges::any_of(known_names, telling) ||
         (known_names.size() > 2 && std::ranges::all_of(known_names, present));
}

bool holds_known_values(const Cells& first, const std::vector<std::string>& known_values) {
  // A column's name may happen to be a category too, so half of the words must be known values.
  size_t words = 0;
  size_t values = 0;
  for (const std::string& cell : first) {
    if (!is_word(read_cell(cell).kind)) continue;
    ++words;
    if (std::ranges::count(known_values, cell) > 0) ++values;
  }
  return values > 0 && 2 * values >= words;
}

// Whether a row of numbers is a header: years, or the names that pandas gives an array's columns
// (0, 1, 2…).
bool counts_columns(const Cells& first, std::span<const Record> rest) {
  constexpr size_t min_rows = 5;
  std::vector<double> run;
  bool stand_out = rest.size() >= min_rows;
  for (size_t c = 0; c < first.size(); ++c) {
    const std::optional<double> number = parse_number(first[c]);
    if (!number) continue;
    if (!std::ranges::all_of(first[c], is_digit) || (!run.empty() && *number <= run.back()))
      return false;
    if (run.size() > 1 && *number - run.back() != run[1] - run[0]) return false;
    run.push_back(*number);
    const auto is_alike = [&](const Record& record) {
      return c < record.cells.size() && record.cells[c].size() == first[c].size() &&
             std::ranges::all_of(record.cells[c], is_digit);
    };
    stand_out =
        stand_out && 4 * static_cast<size_t>(std::ranges::count_if(rest, is_alike)) < rest.size();
  }
  if (run.size() < 2) return false;
  if (run[0] >= 1900 && run.back() <= 2100) return stand_out;
  return run[0] == 0 && run[1] == 1 &&
         (run.size() >= 4 || (stand_out && (run.size() == 3 || first[0].empty())));
}

// Such as mm, (kg) or m2, and not <0.1 or A/5 21171.
bool may_be_unit(const std::string& cell) {
  return std::ranges::count_if(cell, is_digit) <= 1 && cell.find_first_of("<>") != 0;
}

size_t count_filled(const Cells& cells) { return cells.size() - std::ranges::count(cells, ""); }

Column column_of(std::span<const Record> records, size_t c, const Cells& skipped_row) {
  Column column("");
  for (const Record& record : records) {
    if (c < record.cells.size() && !is_same_row(record.cells, skipped_row))
      column.add(record.cells[c]);
  }
  column.infer_unit({});
  return column;
}

// How a row compares with the rows below it.
struct RowComparison {
  size_t numbers = 0;
  size_t numbers_above_numbers = 0;
  size_t words_above_numbers = 0;
  bool has_numbers_below = false;
  size_t words_above_words = 0;
  size_t recurring = 0;  // of its words
  size_t new_among_categories = 0;

  RowComparison(const Cells& row, std::span<const Record> rest, bool skips_repeats = false) {
    const Cells no_row;
    for (size_t c = 0; c < row.size(); ++c) {
      if (c == max_judged_columns / 2 && row.size() > max_judged_columns) c = row.size() - c;
      const Column below = column_of(rest, c, skips_repeats ? row : no_row);
      const CellKind top = read_cell(row[c], below.notation()).kind;
      const bool numeric = !below.is_text() && below.count_missing() < below.rows();
      has_numbers_below |= numeric;
      numbers += is_number_or_date(top) ? 1 : 0;
      numbers_above_numbers += is_number_or_date(top) && numeric ? 1 : 0;
      if (top != CellKind::word && (top != CellKind::placeholder || numeric)) continue;
      const bool is_new = !below.has_text(row[c]);
      words_above_numbers += numeric && is_new ? 1 : 0;
      words_above_words += !numeric && top == CellKind::word ? 1 : 0;
      recurring += is_new ? 0 : 1;
      new_among_categories +=
          is_new && below.rows() >= std::max<size_t>(1, 15 * below.distinct_texts()) ? 1 : 0;
    }
  }
};

class LayoutFinder {
 public:
  LayoutFinder(const Sample& sample, const ReadOptions& options)
      : sample_(sample), options_(options) {
    std::vector<size_t> widths;
    for (const Record& record : sample) widths.push_back(record.cells.size());
    width_ = usual_width(widths);
    for (const Record& record : sample) {
      if (record.cells.size() == width_)
        used_ = std::max(used_, extent_of(JoinedFields(record.cells).fields));
    }
  }

  Layout layout() const {
    const size_t body = options_.skip || used_ < 2 ? 0 : first_like_data();
    const size_t top = top_of_table(body);
    const Cells& first = sample_[top].cells;
    if (!is_header(top)) return {std::nullopt, top, first.size(), std::min(first.size(), used_)};
    // An empty name still has a column if there are cells under it.
    const size_t width =
        std::max(extent_of(JoinedFields(first).fields), std::min(first.size(), used_));
    size_t data = top + 1;
    while (data < std::min(body, top + 3) && is_second_header(data)) ++data;
    return {top, data, width, width};
  }

 private:
  RowComparison compare_row(size_t r, size_t first_below) const {
    const Cells& cells = sample_[r].cells;
    const auto rest = std::span(sample_).subspan(std::max(r + 1, first_below));
    // A repeat of the row is ignored if it is a header that recurs in concatenated files, but not
    // if it is a duplicate row of data.
    const RowComparison alone(cells, rest, true);
    const bool stands_out = alone.numbers == 0 && alone.recurring == 0 &&
                            (alone.words_above_numbers > 0 ||
                             (cells.size() > 1 && alone.new_among_categories == cells.size()));
    const auto is_repeat = [&](const Record& record) { return is_same_row(record.cells, cells); };
    return stands_out || std::ranges::none_of(rest, is_repeat) ? alone : RowComparison(cells, rest);
  }
  // Compares a row with the lower half of the sample, which holds no titles.
  RowComparison compare_with_body(size_t r) const { return compare_row(r, sample_.size() / 2); }

  bool is_full(size_t r) const {
    return sample_[r].cells.size() >= used_ && 2 * count_filled(sample_[r].cells) > used_;
  }

  size_t first_like_data() const {
    for (size_t r = 0; r < std::min(sample_.size(), max_rows_above); ++r) {
      if (sample_[r].cells.size() < used_) continue;
      if (holds_known_names(sample_[r].cells, options_.known_names)) continue;
      const RowComparison row = compare_with_body(r);
      const bool fits =
          !row.has_numbers_below || row.numbers_above_numbers > row.words_above_numbers;
      if (row.recurring > 0 || (is_full(r) && fits)) return r;
    }
    return 0;
  }

  bool is_header(size_t r) const {
    const Cells& cells = sample_[r].cells;
    if (options_.header || options_.no_header) return options_.header;
    if (holds_known_names(cells, options_.known_names)) return true;
    if (holds_known_values(cells, options_.known_values)) return false;
    // A single row, for a model that was trained on a file with no header, is data.
    if (sample_.size() == 1 && options_.known_names.empty() && !options_.known_values.empty())
      return false;
    const RowComparison row = compare_row(r, 0);
    // In a row that has numbers and a recurring category, a word is a bad cell rather than a name.
    if (row.words_above_numbers > 0)
      return row.recurring == 0 || row.words_above_numbers > row.numbers;
    if (row.recurring > 0) return row.new_among_categories > row.recurring;
    // Numbers can be names too, such as years, if the word beside them is not a category.
    return row.numbers == 0 || row.new_among_categories > 0 ||
           counts_columns(cells, std::span(sample_).subspan(r + 1));
  }

  // Whether the row continues the header, as a row of units does.
  bool is_second_header(size_t r) const {
    // A name in cells that were merged stands in both rows.
    Cells cells = sample_[r].cells;
    for (size_t c = 0; c < std::min(cells.size(), sample_[r - 1].cells.size()); ++c) {
      if (cells[c] == sample_[r - 1].cells[c]) cells[c].clear();
    }
    const RowComparison row(cells, std::span(sample_).subspan(std::max(r + 1, sample_.size() / 2)),
                            true);
    const bool says_so =
        std::ranges::count(name_list("unit", "units", "单位"), case_folded(cells[0])) > 0;
    return row.numbers == 0 && row.words_above_numbers > 0 &&
           (says_so || (row.words_above_words == 0 && std::ranges::all_of(cells, may_be_unit)));
  }

  // The row above the body that has the most distinct names. A row after an empty one is preferred.
  std::optional<size_t> best_header(size_t body) const {
    std::optional<size_t> best;
    size_t max_names = 0;
    for (size_t r = 0; r < body && !options_.no_header; ++r) {
      const Cells& cells = sample_[r].cells;
      if (!is_full(r)) continue;
      std::set<std::string_view> names(cells.begin(), cells.end());
      if (!cells[0].empty()) names.erase("");  // the corner of a table often has no name
      if (sample_[r].empty_above > 0 && max_names <= width_) max_names = 0;
      const size_t count =
          names.size() + (holds_known_names(cells, options_.known_names) ? width_ : 0);
      if (count <= max_names) continue;
      best = r;
      max_names = count;
    }
    return best;
  }

  size_t top_of_table(size_t body) const {
    if (body == 0) return 0;
    if (const auto header = best_header(body); header && is_header(*header)) return *header;
    if (is_header(body)) return body;
    // If there is no header, only a one-cell remark is surely not data.
    size_t top = 0;
    while (top < body && used_ > 2 && sample_[top].cells.size() == 1 &&
           is_word(read_cell(sample_[top].cells[0]).kind))
      ++top;
    return top;
  }

  const Sample& sample_;
  const ReadOptions& options_;
  size_t width_ = 0;  // of most records
  size_t used_ = 0;   // without the columns at the end that are empty
};

}  // namespace

size_t usual_width(const std::vector<size_t>& widths) {
  std::map<size_t, size_t, std::greater<>> counts;
  for (const size_t width : widths) ++counts[width];
  const auto commonest =
      std::ranges::max_element(counts, {}, [](const auto& own) { return own.second; });
  return counts.empty() ? 0 : commonest->first;
}

Layout find_layout(const Sample& sample, const ReadOptions& options) {
  return LayoutFinder(sample, options).layout();
}

}  // namespace workings
