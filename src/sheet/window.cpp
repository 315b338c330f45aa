#include "sheet/window.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace workings {

Axis whole_axis(size_t total) {
  Axis axis{std::vector<size_t>(total), total};
  std::iota(axis.shown.begin(), axis.shown.end(), 0);
  return axis;
}

Axis window_on(std::span<const double> importance, size_t most) {
  Axis axis = whole_axis(importance.size());
  std::ranges::stable_sort(axis.shown, std::greater(), [&](size_t i) { return importance[i]; });
  axis.shown.resize(std::min(most, axis.total));
  std::ranges::sort(axis.shown);
  return axis;
}

Axis window_on(std::span<const double> importance) {
  return window_on(importance, importance.size() <= never_windowed ? never_windowed : usual_window);
}

Cell other_terms(const Axis& window, FunctionRef<double(size_t)> term) {
  Cell cell{Origin::outside};
  for (size_t i = 0; i < window.total; ++i) {
    if (window.find(i)) continue;
    const double value = term(i);
    cell.value += value;
    cell.error_bound += std::abs(value);
  }
  // The roundings of a long sum grow like a random walk.
  cell.error_bound *= 3 + std::sqrt(window.omitted()) / 16;
  return cell;
}

Cell other_sums(const Axis& window, FunctionRef<void(size_t, std::vector<double>&)> add) {
  std::vector<double> parts;
  for (size_t i = 0; i < window.total; ++i) {
    if (!window.find(i)) add(i, parts);
  }
  return other_terms({{}, parts.size()}, [&](size_t k) { return parts[k]; });
}

Grid other_terms_grid(const std::string& id, const Axis& window, Axis rows, Axis cols) {
  return {
      .id = id,
      .symbol = tr("other\n{0:term|terms}", window.omitted()),
      .rows = std::move(rows),
      .cols = std::move(cols),
      .note = tr("the sum of the {0:term|terms} that the sheet has no room for", window.omitted())};
}

}  // namespace workings
