#include "pipeline/study/plane.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.h"
#include "kernels/dot.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

constexpr size_t power_iterations = 100;

double dot(const Vector& a, const Vector& b) { return kernels::dot(a.data(), b.data(), a.size()); }

void add(Vector& to, double factor, const Vector& more) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += factor * more[i];
}

// The direction of most variance, by power iteration.
Vector main_direction(const std::vector<Vector>& rows) {
  Vector axis(rows[0].size());
  Random random(0, Stream::sample);
  for (double& value : axis) value = random.uniform();
  for (size_t i = 0; i < power_iterations; ++i) {
    Vector next(axis.size());
    for (const Vector& row : rows) add(next, dot(row, axis), row);
    const double length = std::sqrt(dot(next, next));
    std::ranges::fill(axis, 0);
    if (length > 0) add(axis, 1 / length, next);
  }
  return axis;
}

std::vector<Vector> group_means(const std::vector<Vector>& rows, std::span<const size_t> groups) {
  std::map<size_t, std::vector<size_t>> members;
  for (size_t r = 0; r < groups.size(); ++r) members[groups[r]].push_back(r);
  std::vector<Vector> means;
  for (const auto& [group, own] : members) {
    Vector& mean = means.emplace_back(rows[0].size());
    for (const size_t r : own) add(mean, 1 / static_cast<double>(own.size()), rows[r]);
  }
  return means;
}

}  // namespace

Plane::Plane(const Schema& schema, const RawFeatures& rows, std::span<const size_t> groups)
    : levels_(rows.levels) {
  const size_t width = rows.cols();
  if (width > 2 || !schema.is_all_numeric()) {
    for (size_t f = 0; f < width; ++f) {
      for (size_t level = 0; level < std::max<size_t>(1, levels_[f]); ++level) {
        Moments moments;
        for (size_t r = 0; r < rows.rows(); ++r) {
          const double x = rows.row(r)[f];
          if (!std::isnan(x))
            moments.add(levels_[f] > 0 ? static_cast<double>(x == static_cast<double>(level)) : x);
        }
        // Any other model's features are taken on the scale on which it sees them.
        const bool own_units = schema.raw && levels_[f] == 0 && !schema.numbered;
        scalings_.push_back(
            {moments.mean(), own_units ? moments.scaling(Scale::zscore).spread : 1});
      }
    }
    find_components(rows, groups);
    return;
  }
  for (size_t f = 0; f < width; ++f) transforms_.push_back(schema.numeric_transform(f));
}

void Plane::find_components(const RawFeatures& rows, std::span<const size_t> groups) {
  std::vector<Vector> cloud;
  for (size_t r = 0; r < rows.rows(); ++r) cloud.push_back(unfold(rows.row(r)));
  const auto variance = [&] {
    double sum = 0;
    for (const Vector& row : cloud) sum += dot(row, row);
    return sum;
  };
  const double before = variance();
  for (size_t a = 0; a < axes_.size(); ++a) {
    // The means of n groups span n − 1 directions. Any further axis follows the rows themselves.
    const std::vector<Vector> means = group_means(cloud, groups);
    axes_[a] = main_direction(means.size() > a + 1 ? means : cloud);
    for (Vector& row : cloud) add(row, -dot(row, axes_[a]), axes_[a]);
  }
  explained_ = before > 0 ? 1 - variance() / before : 1;
}

std::vector<double> Plane::unfold(const double* row) const {
  Vector cells;
  for (size_t f = 0; f < levels_.size(); ++f) {
    for (size_t level = 0; level < std::max<size_t>(1, levels_[f]); ++level) {
      const double x =
          levels_[f] > 0 ? static_cast<double>(row[f] == static_cast<double>(level)) : row[f];
      cells.push_back(std::isnan(row[f]) ? 0 : scalings_[cells.size()].apply(x));
    }
  }
  return cells;
}

Plane::Point Plane::project(const double* row) const {
  if (!is_principal()) {
    Point point{};
    for (size_t f = 0; f < transforms_.size(); ++f)
      point[f] = std::isnan(row[f]) ? transforms_[f].fill : transforms_[f].undo(row[f]);
    return point;
  }
  const Vector cells = unfold(row);
  return {dot(cells, axes_[0]), dot(cells, axes_[1])};
}

void Plane::lift(Point point, RawFeatures& rows) const {
  for (size_t f = 0; f < transforms_.size(); ++f)
    rows.values.push_back(transforms_[f].apply(point[f]));
  if (!is_principal()) return;
  Vector cells(scalings_.size());
  for (size_t i = 0; i < cells.size(); ++i)
    cells[i] = scalings_[i].undo(point[0] * axes_[0][i] + point[1] * axes_[1][i]);
  const double* own = cells.data();
  for (const size_t levels : levels_) {
    rows.values.push_back(
        levels > 0 ? static_cast<double>(std::max_element(own, own + levels) - own) : *own);
    own += std::max<size_t>(1, levels);
  }
}

}  // namespace workings
