#pragma once

#include <string>
#include <vector>

namespace workings {

// Lines of aligned columns, for a terminal. `alignment` has an 'l' or 'r' for each column; its
// last letter goes for the rest. Cells are made printable.
std::string text_table(const std::vector<std::vector<std::string>>& rows,
                       std::string_view alignment, std::string_view indent = "");

}  // namespace workings
