#include "data/grid.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/strings.h"
#include "data/layout.h"
#include "data/limits.h"
#include "data/notation.h"

namespace workings {
namespace {

bool names_a_total(std::string_view cell) {
  static constexpr auto words =
      name_list("total", "totals", "total:", "grand total", "sum", "summe", "gesamt", "average",
                "合计", "总计", "总和", "平均");
  return cell.size() < 12 && std::ranges::count(words, ascii_lowercase(cell)) > 0;
}

class GridRows final : public RowSource {
 public:
  GridRows(std::unique_ptr<RecordSource> records, Table start, const ReadOptions& options)
      : records_(std::move(records)), known_date_order_(options.known_date_order) {
    table = std::move(start);
    const Sample sample = take_sample(options.skip.value_or(0));
    if (sample.empty()) return;
    const Layout layout = find_layout(sample, options);
    table.has_header = layout.header.has_value();
    least_fields_ = layout.least_fields;
    make_columns(layout.header ? sample[*layout.header].cells : Cells{}, layout.width, options);
    for (size_t r = 0; r < layout.first_data; ++r) {
      if (r != layout.header) skipped_.push_back(sample[r]);
    }
    note_skipped(tr("above the data"));
    waiting_.assign(sample.begin() + static_cast<ptrdiff_t>(layout.first_data), sample.end());
  }

  void read(size_t most_rows) override {
    while (table.rows < most_rows && read_record()) {
    }
    settle_notation(table, known_date_order_);
  }

 private:
  static Record kept(Fields fields, size_t line) { return {{fields.begin(), fields.end()}, line}; }

  std::optional<Fields> next_filled() {
    std::optional<Fields> fields = records_->next();
    while (fields && extent_of(*fields) == 0) fields = records_->next();
    if (fields && fields->size() > limits::columns) {
      throw error_at({table.file, records_->line()},
                     tr("there are more than {0} columns", limits::columns));
    }
    return fields;
  }

  Sample take_sample(size_t lines_to_skip) {
    constexpr size_t most_records = 200;
    constexpr size_t most_cells = 2'000'000;
    Sample sample;
    for (size_t cells = 0; sample.size() < most_records && cells < most_cells;) {
      const std::optional<Fields> fields = next_filled();
      if (!fields) break;
      if (records_->line() <= lines_to_skip) continue;
      sample.push_back(kept(*fields, records_->line()));
      cells += fields->size();
    }
    return sample;
  }

  void make_columns(Cells names, size_t width, const ReadOptions& options) {
    names.resize(width);
    // Semicolons split the fields where the comma is the decimal mark.
    table.add_columns(names, options.categorical,
                      {options.decimal, options.date_order, table.delimiter == ';'});
  }

  void note_skipped(const Text& where) {
    if (skipped_.empty()) return;
    std::vector<Text> rows;
    for (const auto& [cells, line] : std::exchange(skipped_, {})) {
      const auto first = std::ranges::find_if_not(cells, &std::string::empty);
      rows.push_back(tr("line {0}, {1}", line, quote(*first)));
    }
    table.notes.push_back(
        tr("{0}: skipped {1:row|rows} {2}: {3}", table.file, rows.size(), where, list_of(rows, 3)));
  }

  // A row of totals, or a lone remark. It is data after all if data follows.
  bool may_be_footer(Fields fields) const {
    const size_t c = std::ranges::find_if_not(fields, &std::string_view::empty) - fields.begin();
    if (c >= table.columns.size() || table.rows == 0 || table.columns.size() < 2) return false;
    const Column& column = table.columns[c];
    if (names_a_total(fields[c])) return !column.has_spelling(fields[c]);
    const bool is_out_of_place =
        fields.size() < least_fields_ || (!column.is_text() && table.columns.size() > 2);
    return is_out_of_place && extent_of(fields) == c + 1 &&
           read_cell(fields[c]).kind == CellKind::word;
  }

  // False at the end.
  bool read_record() {
    if (!waiting_.empty()) {
      const Record record = std::move(waiting_.front());
      waiting_.pop_front();
      take(record.fields(), record.line);
      return true;
    }
    const std::optional<Fields> fields = table.columns.empty() ? std::nullopt : next_filled();
    if (fields) take(*fields, records_->line());
    if (!fields) note_skipped(tr("below the data"));
    return fields.has_value();
  }

  void take(Fields fields, size_t line) {
    constexpr size_t longest_footer = 10;
    if (skipped_.size() < longest_footer && may_be_footer(fields))
      return skipped_.push_back(kept(fields, line));
    if (!skipped_.empty()) {
      for (const Record& record : std::exchange(skipped_, {}))
        add_row(record.fields(), record.line);
    }
    add_row(fields, line);
  }

  Error misfit(Fields fields, size_t line) const {
    const size_t width = table.columns.size();
    const Place place{table.file, line, std::min(fields.size(), width) + 1};
    if (table.format == TableFormat::xlsx)
      return error_at(place, tr("this row has a cell beyond the table's last column"));
    return error_at(place, tr("this row has {0:field|fields} but the first has {1}. Fields are "
                              "split at {2}; if that is wrong, pass --delimiter. --skip N passes "
                              "over lines above the table",
                              fields.size(), width, quote({&table.delimiter, 1})));
  }

  void add_row(Fields fields, size_t line) {
    const size_t width = table.columns.size();
    if (fields.size() < least_fields_ || extent_of(fields) > width) throw misfit(fields, line);
    for (size_t c = 0; c < width; ++c) {
      const std::string_view cell = c < fields.size() ? fields[c] : "";
      if (cell.size() > limits::cell_mb << 20)
        throw error_at({table.file, line, c + 1},
                       tr("this cell is longer than {0} MB", limits::cell_mb));
      table.columns[c].add(cell);
    }
    table.add_line(line, width);
    if (table.rows == Column::spelt_rows - 1) settle_notation(table);
  }

  std::unique_ptr<RecordSource> records_;
  std::optional<DateOrder> known_date_order_;
  size_t least_fields_ = 0;
  std::deque<Record> waiting_;  // those of the sample
  std::vector<Record> skipped_;
};

}  // namespace

std::unique_ptr<RowSource> open_grid(std::unique_ptr<RecordSource> records, Table table,
                                     const ReadOptions& options) {
  return std::make_unique<GridRows>(std::move(records), std::move(table), options);
}

}  // namespace workings
