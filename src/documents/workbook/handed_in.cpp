#include "documents/workbook/handed_in.h"

#include "base/error.h"
#include "base/files.h"
#include "xlsx/reader.h"

namespace workings {

HandedIn read_handed_in(const std::string& path) {
  constexpr size_t longest_side = 64;  // of any grid
  Workbook workbook(read_file(path), path);
  std::map<std::string, std::map<Address, std::string>> texts;  // by tab
  for (size_t tab = 0; tab < workbook.tabs.size(); ++tab) {
    const std::unique_ptr<CellSource> cells = workbook.cells_of(tab);
    while (auto cell = cells->next())
      texts[workbook.tabs[tab].name][cell->at] = std::move(cell->text);
  }
  HandedIn handed;
  std::string text;
  for (size_t row = 0; !(text = texts[metadata_tab][{row, 0}]).empty(); ++row)
    handed.metadata += text;
  if (handed.metadata.empty()) {
    throw error_at({path}, tr("this workbook is not from 'workings exercise', or its hidden tab "
                              "was deleted"));
  }
  for (size_t row = 0; !(text = texts[metadata_tab][{row, 1}]).empty(); ++row) {
    const auto found = workbook.names.find(answers_name(row));
    if (found == workbook.names.end()) continue;
    const auto& [tab, first, last] = found->second;
    if (last.row - first.row >= longest_side || last.col - first.col >= longest_side) continue;
    for (size_t r = first.row; r <= last.row; ++r) {
      for (size_t c = first.col; c <= last.col; ++c)
        handed.grids[text].push_back({{r, c}, texts[tab][{r, c}]});
    }
  }
  return handed;
}

}  // namespace workings
