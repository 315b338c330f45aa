#pragma once

#include <span>

#include "sheet/grid.h"

// A window shows only the most important rows or columns of a grid that is too large to show.
namespace workings {

// An axis of up to `never_windowed` is shown whole. Of a longer one, `usual_window` are shown.
inline constexpr size_t never_windowed = 8;
inline constexpr size_t usual_window = 6;

Axis whole_axis(size_t total);

// Shows the `most` indices of highest importance. Ties go to the lower index.
Axis window_on(std::span<const double> importance, size_t most);
// All of a short axis, and the usual window on a long one.
Axis window_on(std::span<const double> importance);

// The terms of a sum that a window leaves out. They are added up one by one. Subtracting the shown
// terms from the engine's total would give a sheet that could never fail its check.
Cell other_terms(const Axis& window, FunctionRef<double(size_t)> term);

// The same, where each term is itself a sum: `add` appends its parts.
Cell other_sums(const Axis& window, FunctionRef<void(size_t, std::vector<double>&)> add);

// A grid for such cells, headed "other 771 terms".
Grid other_terms_grid(const std::string& id, const Axis& window, Axis rows, Axis cols);

}  // namespace workings
