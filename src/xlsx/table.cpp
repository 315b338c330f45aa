#include "xlsx/table.h"

#include <algorithm>

#include "base/strings.h"
#include "data/grid.h"
#include "data/limits.h"
#include "data/source.h"
#include "xlsx/reader.h"

namespace workings {
namespace {

// From the first column that has a cell to the last.
class TabRecords final : public RecordSource {
 public:
  explicit TabRecords(std::vector<TabCell> cells) : cells_(std::move(cells)) {
    if (cells_.empty()) return;
    const auto [left, right] =
        std::ranges::minmax_element(cells_, {}, [](const TabCell& cell) { return cell.at.col; });
    first_column_ = left->at.col;
    fields_.resize(std::min(right->at.col - first_column_, limits::columns) + 1);
  }

  std::optional<Fields> next() override {
    if (next_ == cells_.size()) return std::nullopt;
    row_ = cells_[next_].at.row;
    std::ranges::fill(fields_, "");
    for (; next_ < cells_.size() && cells_[next_].at.row == row_; ++next_)
      fields_[std::min(cells_[next_].at.col - first_column_, fields_.size() - 1)] =
          trimmed_cell(cells_[next_].text);
    return joined_.emplace(fields_).fields;
  }
  size_t line() const override { return row_ + 1; }

 private:
  std::vector<TabCell> cells_;
  std::vector<std::string_view> fields_;
  std::optional<JoinedFields> joined_;
  size_t first_column_ = 0;
  size_t next_ = 0;
  size_t row_ = 0;
};

std::vector<TabCell> chosen_cells(Workbook& workbook, const std::optional<std::string>& wanted,
                                  Table& table) {
  std::vector<const Workbook::Tab*> shown;
  std::vector<std::string> names;
  for (const Workbook::Tab& tab : workbook.tabs) {
    if (wanted && folded(tab.name) == folded(*wanted)) {
      table.sheet = tab.name;
      return workbook.cells_of(tab);
    }
    if (tab.hidden) continue;
    shown.push_back(&tab);
    names.push_back(tab.name);
  }
  for (size_t t = 0; t < shown.size(); ++t) {
    if (wanted && wanted != std::to_string(t + 1)) continue;
    std::vector<TabCell> cells = workbook.cells_of(*shown[t]);
    if (!wanted && cells.empty()) continue;
    table.sheet = names[t];
    if (!wanted && shown.size() > 1) {
      table.notes.push_back(tr("{0}: read the tab {1}; --sheet picks another of {2}", table.file,
                               quote(names[t]), quote_list(names)));
    }
    return cells;
  }
  if (!wanted) return {};
  throw error_at({table.file}, tr("there is no tab {0}. The tabs are {1}", quote(*wanted),
                                  quote_list(names, 20)));
}

}  // namespace

std::unique_ptr<RowSource> open_workbook(ByteSource& bytes, const ReadOptions& options) {
  Table table{.file = bytes.name(), .format = TableFormat::xlsx};
  Workbook workbook(bytes.read_rest(), table.file);
  std::vector<TabCell> cells = chosen_cells(workbook, options.sheet, table);
  // The option is for numbers that were typed as text. Real ones are written to match.
  ReadOptions settled = options;
  settled.decimal = options.decimal.value_or(Decimal::point);
  for (TabCell& cell : cells) {
    if (cell.kind == TabCell::Kind::uncomputed) {
      throw error_at({table.file}, tr("the formula in {0} has no saved value; open the workbook in "
                                      "a spreadsheet and save it",
                                      cell.at.name()));
    }
    if (cell.kind == TabCell::Kind::number && settled.decimal == Decimal::comma)
      std::ranges::replace(cell.text, '.', ',');
  }
  return open_grid(std::make_unique<TabRecords>(std::move(cells)), std::move(table), settled);
}

}  // namespace workings
