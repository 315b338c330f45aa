#pragma once

#include <vector>

#include "base/names.h"
#include "table/table.h"

namespace workings {

enum class ToyShape { circles, exclusive_or, spirals, moons, blobs, curve };
constexpr auto names_of(ToyShape) {
  return name_list("circles", "xor", "spirals", "moons", "blobs", "curve");
}

// Both coordinates of a point lie within this distance of 0.
inline constexpr double toy_extent = 3;

// In a regression, y is the target and there is no class.
struct ToyPoint {
  double x = 0;
  double y = 0;
  size_t label = 0;
};

struct ToyRecipe {
  ToyShape shape = ToyShape::circles;
  size_t count = 300;
  size_t classes = 2;  // XOR and the moons always have two
  double noise = 0;    // its standard deviation
  uint64_t seed = 0;
};

// The coordinates have two decimals, so that a worksheet can be followed by hand.
std::vector<ToyPoint> toy_points(const ToyRecipe& recipe);

// The columns are x₁, x₂ and a class from A on; or, for a regression, x and y.
Table toy_table(const std::vector<ToyPoint>& points, bool is_regression);
// The reverse of that naming.
inline size_t toy_label(const std::string& name) { return static_cast<size_t>(name[0] - 'A'); }

// The centres of the pixels of a square picture, from the top left. A regression has only one row.
std::vector<ToyPoint> toy_pixels(size_t side, bool is_regression);

}  // namespace workings
