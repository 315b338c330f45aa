#include "base/text_table.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {

std::string text_table(const std::vector<std::vector<std::string>>& rows,
                       std::string_view alignment, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t c = 0; c < row.size(); ++c) {
      widths[c] = std::max(widths[c], display_width(printable(row[c])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (size_t c = 0; c < row.size(); ++c) {
      const std::string cell = printable(row[c]);
      const std::string padding(widths[c] - display_width(cell), ' ');
      const bool left = alignment[std::min(c, alignment.size() - 1)] == 'l';
      line += (left ? cell + padding : padding + cell) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace workings
