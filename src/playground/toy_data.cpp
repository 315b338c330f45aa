#include "playground/toy_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "base/random.h"
#include "files/delimited.h"

namespace workings {
namespace {

constexpr double turn = 2 * std::numbers::pi;

ToyPoint polar(double radius, double angle, size_t label) {
  return {radius * std::cos(angle), radius * std::sin(angle), label};
}

ToyPoint noiseless_point(const ToyRecipe& recipe, size_t index, Random& random) {
  const size_t label = index % recipe.classes;
  const double place = static_cast<double>(label) / static_cast<double>(recipe.classes);
  const double u = random.uniform();
  const double v = random.uniform();
  switch (recipe.shape) {
    case ToyShape::circles:
      return polar(3.2 * (place + 0.6 * std::sqrt(u) / static_cast<double>(recipe.classes)),
                   turn * v, label);
    case ToyShape::exclusive_or: {
      const double x = (index / 2 % 2 == 0 ? 1 : -1) * std::lerp(0.15, 2.6, u);
      return {x, std::copysign(std::lerp(0.15, 2.6, v), index % 2 == 0 ? x : -x), index % 2};
    }
    case ToyShape::spirals: {
      const double along = std::sqrt(std::lerp(0.01, 1, u));
      return polar(2.7 * along, turn * (2.5 * along / static_cast<double>(recipe.classes) + place),
                   label);
    }
    case ToyShape::moons: {
      const ToyPoint arc = polar(1.7, turn * u / 2, 0);
      const double side = index % 2 == 0 ? 1 : -1;
      return {side * (arc.x - 0.85), side * (arc.y - 0.4), index % 2};
    }
    case ToyShape::blobs: {
      const ToyPoint centre = polar(1.7, turn * (place + 0.1), label);
      const ToyPoint offset = polar(1.1 * std::pow(u, 0.7), turn * v, label);
      return {centre.x + offset.x, centre.y + offset.y, label};
    }
    case ToyShape::curve: break;
  }
  const double x = std::lerp(-2.8, 2.8, u);
  return {x, 1.3 * std::sin(1.7 * x) + 0.35 * x};
}

}  // namespace

std::vector<ToyPoint> toy_points(const ToyRecipe& recipe) {
  const auto written = [](double value) {
    return std::round(100 * std::clamp(value, -toy_extent, toy_extent)) / 100;
  };
  std::vector<ToyPoint> points;
  for (size_t index = 0; index < recipe.count; ++index) {
    Random random(recipe.seed, Stream::sample, index);
    const auto [x, y, label] = noiseless_point(recipe, index, random);
    const double across = recipe.shape == ToyShape::curve ? 0 : recipe.noise * random.normal();
    const double up = recipe.noise * random.normal();
    points.push_back({written(x + across), written(y + up), label});
  }
  return points;
}

Table toy_table(const std::vector<ToyPoint>& points, bool is_regression) {
  std::vector<std::string> rows{is_regression ? "x,y" : "x₁,x₂,class"};
  for (const auto& [x, y, label] : points) {
    rows.push_back(fmt::format("{},{}", x, y));
    if (!is_regression) rows.back() += {',', static_cast<char>('A' + label)};
  }
  return read_typed_rows(rows, "points", true);
}

std::vector<ToyPoint> toy_pixels(size_t side, bool is_regression) {
  const auto at = [&](size_t i) {
    return toy_extent * (static_cast<double>(2 * i + 1) / static_cast<double>(side) - 1);
  };
  std::vector<ToyPoint> pixels;
  for (size_t row = 0; row < (is_regression ? 1 : side); ++row) {
    for (size_t column = 0; column < side; ++column) pixels.push_back({at(column), -at(row)});
  }
  return pixels;
}

}  // namespace workings
