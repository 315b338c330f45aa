#include "xlsx/table.h"

#include <algorithm>

#include "base/strings.h"
#include "files/grid.h"
#include "files/layout.h"
#include "table/limits.h"

namespace workings {
namespace {

// What must be known before a tab's first row can be given. It takes a pass over all the cells,
// since a file lists its merged cells last.
struct TabOutline {
  size_t tab = 0;
  size_t first_column = SIZE_MAX;
  size_t last_column = 0;
  std::vector<Area> merged;  // the lowest first

  bool is_empty() const { return first_column == SIZE_MAX; }
};

TabOutline outline_of(Spreadsheet& book, size_t tab, const std::string& file) {
  const auto uncomputed = [&](Address at) {
    return error_at({file}, tr("the formula in {0} has no saved value; open the workbook in a "
                               "spreadsheet and save it",
                               at.name()));
  };
  TabOutline outline{tab};
  std::optional<Address> formula;
  bool are_all_zero = true;
  const std::unique_ptr<CellSource> cells = book.cells_of(tab);
  while (const std::optional<TabCell> cell = cells->next()) {
    if (cell->kind == TabCell::Kind::uncomputed) throw uncomputed(cell->at);
    outline.first_column = std::min(outline.first_column, cell->at.col);
    outline.last_column = std::max(outline.last_column, cell->at.col);
    if (cell->is_formula && !formula) formula = cell->at;
    are_all_zero &= !cell->is_formula || cell->text == "0";
  }
  // Libraries that cannot calculate save a 0 with each formula.
  if (formula && are_all_zero && book.awaits_calculation) throw uncomputed(*formula);
  outline.merged = std::move(cells->merged);
  std::ranges::sort(outline.merged, std::greater{}, &Area::first);
  return outline;
}

// From the first column that has a cell to the last.
class TabRecords final : public RecordSource {
 public:
  TabRecords(std::unique_ptr<Spreadsheet> book, TabOutline outline, Decimal decimal)
      : book_(std::move(book)), outline_(std::move(outline)), decimal_(decimal) {
    if (outline_.is_empty()) return;
    row_cells_.resize(std::min(outline_.last_column - outline_.first_column, limits::columns) + 1);
    cells_ = book_->cells_of(outline_.tab);
    cell_ = cells_->next();
  }

  std::optional<Fields> next() override {
    if (!cell_) return std::nullopt;
    row_ = cell_->at.row;
    for (std::string& text : row_cells_) text.clear();
    for (; cell_ && cell_->at.row == row_; cell_ = cells_->next()) {
      if (cell_->kind == TabCell::Kind::number && decimal_ == Decimal::comma)
        std::ranges::replace(cell_->text, '.', ',');
      row_cells_[place_of(cell_->at.col)] = trimmed_cell(cell_->text);
    }
    fill_merged();
    return joined_.emplace(row_cells_).fields;
  }
  size_t line() const override { return row_ + 1; }

 private:
  size_t place_of(size_t column) const {
    return std::min(std::max(column, outline_.first_column) - outline_.first_column,
                    row_cells_.size() - 1);
  }

  // A file holds a merged range's value only in its first cell.
  void fill_merged() {
    std::erase_if(open_, [&](const auto& own) { return own.first.last.row < row_; });
    for (auto& merged = outline_.merged; !merged.empty() && merged.back().first.row <= row_;
         merged.pop_back()) {
      const Area& area = merged.back();
      if (area.first.row == row_ && area.first.col >= outline_.first_column &&
          area.first.col <= outline_.last_column && open_.size() < row_cells_.size())
        open_.emplace_back(area, row_cells_[place_of(area.first.col)]);
    }
    if (open_.empty()) return;
    // Titles, remarks and group names are merged across too, but have no number beside them.
    const auto is_number = [](const std::string& text) {
      return is_number_or_date(read_cell(text).kind);
    };
    const bool is_data = std::ranges::count(row_cells_, "") + 1 < std::ssize(row_cells_) &&
                         std::ranges::any_of(row_cells_, is_number);
    for (const auto& [area, text] : open_) {
      for (size_t c = place_of(area.first.col);
           c <= place_of(is_data ? area.last.col : area.first.col); ++c) {
        if (row_cells_[c].empty()) row_cells_[c] = text;
      }
    }
  }

  std::unique_ptr<Spreadsheet> book_;
  TabOutline outline_;
  Decimal decimal_;
  std::unique_ptr<CellSource> cells_;
  std::optional<TabCell> cell_;                     // the next
  std::vector<std::pair<Area, std::string>> open_;  // merged ranges that reach this row
  Cells row_cells_;
  std::optional<JoinedFields> joined_;
  size_t row_ = 0;
};

TabOutline chosen_tab(Spreadsheet& book, const std::optional<std::string>& wanted, Table& table) {
  std::vector<size_t> shown;
  std::vector<std::string> names;
  for (size_t t = 0; t < book.tabs.size(); ++t) {
    const auto& [name, hidden] = book.tabs[t];
    if (wanted && case_folded(name) == case_folded(*wanted)) {
      table.sheet = name;
      return outline_of(book, t, table.file);
    }
    if (hidden) continue;
    shown.push_back(t);
    names.push_back(name);
  }
  for (size_t t = 0; t < shown.size(); ++t) {
    if (wanted && wanted != std::to_string(t + 1)) continue;
    TabOutline outline = outline_of(book, shown[t], table.file);
    if (!wanted && outline.is_empty()) continue;
    table.sheet = names[t];
    if (!wanted && shown.size() > 1) {
      table.notes.emplace_back(NoteCode::reading,
                               tr("{0}: read the tab {1}; --sheet picks another of {2}", table.file,
                                  quote(names[t]), quote_list(names)));
    }
    return outline;
  }
  if (!wanted) return {};
  throw error_at({table.file}, tr("there is no tab {0}. The tabs are {1}", quote(*wanted),
                                  quote_list(names, 20)));
}

}  // namespace

std::unique_ptr<RowSource> open_tab(std::unique_ptr<Spreadsheet> book, Table table,
                                    const ReadOptions& options) {
  TabOutline outline = chosen_tab(*book, options.sheet, table);
  // The option is for numbers that were typed as text. Real ones are written to match.
  ReadOptions settled = options;
  settled.decimal = options.decimal.value_or(Decimal::point);
  return open_grid(
      std::make_unique<TabRecords>(std::move(book), std::move(outline), *settled.decimal),
      std::move(table), settled);
}

}  // namespace workings
