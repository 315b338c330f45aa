#pragma once

#include <array>

#include "features/schema.h"

namespace workings {

// A flat slice through a model's inputs. One or two numeric inputs are its axes, in their own
// units. Of more, the axes are the principal components of the groups' means, along which the
// groups lie furthest apart, or without groups those of the rows.
class Plane {
 public:
  using Point = std::array<double, 2>;

  Plane(const Schema& schema, const RawFeatures& rows, std::span<const size_t> groups = {});

  bool is_principal() const { return explained_.has_value(); }
  double explained() const { return explained_.value(); }  // the fraction of the variance

  Point project(const double* row) const;
  // Adds the row that lies at this point.
  void lift(Point point, RawFeatures& rows) const;

 private:
  // With a tree's categories as one-hot, everything centred, and 0 for a missing cell.
  std::vector<double> unfold(const double* row) const;
  void find_components(const RawFeatures& rows, std::span<const size_t> groups);

  std::vector<size_t> levels_;
  std::vector<NumericTransform> transforms_;  // if the inputs themselves are the axes
  std::vector<Scaling> scalings_;             // of the unfolded features
  std::array<std::vector<double>, 2> axes_;
  std::optional<double> explained_;
};

}  // namespace workings
