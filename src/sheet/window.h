#pragma once

#include <span>

#include "sheet/grid.h"

namespace workings {

// An axis of up to this many is shown whole, and a longer one by its usual window.
inline constexpr size_t never_windowed = 8;
inline constexpr size_t usual_window = 6;

Axis whole_axis(size_t total);

// The `most` that matter most; of equals, the first.
Axis window_on(std::span<const double> importance, size_t most);
// All of a short axis, and the usual window on a long one.
Axis window_on(std::span<const double> importance);

// The terms of a sum that a window leaves out. They are added up, never taken from the total,
// since a difference could not fail the check.
Cell other_terms(const Axis& window, FunctionRef<double(size_t)> term);

// The same, where each term is itself a sum: `add` appends its parts.
Cell other_sums(const Axis& window, FunctionRef<void(size_t, std::vector<double>&)> add);

// A grid for such cells, headed "other 771 terms".
Grid other_terms_grid(const std::string& id, const Axis& window, Axis rows, Axis cols);

}  // namespace workings
