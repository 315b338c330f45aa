#include <cmath>

#include "models/cholesky.h"
#include "models/network/arena.h"
#include "models/network/edges.h"

namespace workings {
namespace {

constexpr size_t points_per_interval = 8;
constexpr double ridge = 1e-10;
// Knots are at least this far apart, absolutely and relative to their size: a float must be
// able to tell them apart, and a constant input has no range at all.
constexpr double least_gap = 1e-4;
// Hidden values start small and grow, so their grids leave them this much room to either side.
constexpr double least_hidden_radius = 3;
// A grid suits an input whose ends are within this fraction of the grid's width of the grid's.
constexpr double slack = 0.15;

struct Ends {
  float low = HUGE_VALF;
  float high = -HUGE_VALF;

  Ends with_room_for(size_t intervals, double least_radius) const {
    const double middle = low / 2.0 + high / 2.0;
    const double radius =
        least_gap * std::max(1.0, std::abs(middle)) * static_cast<double>(intervals) / 2;
    // With no range to go by, an ordinary one keeps the splines' derivatives small.
    const double wanted = std::max({radius, least_radius, low == high ? 1.0 : 0});
    if (high - low >= 2 * wanted) return *this;
    return {static_cast<float>(middle - wanted), static_cast<float>(middle + wanted)};
  }
  bool suits(Ends seen) const {
    return std::max(std::abs(seen.low - low), std::abs(seen.high - high)) <= slack * (high - low);
  }
};

std::vector<std::vector<Ends>> ranges_of_inputs(const Network& network, const Features& features,
                                                const Rows& rows,
                                                const Communicator& communicator) {
  std::vector<std::vector<Ends>> ranges;
  for (const Layer& layer : network.layers()) ranges.emplace_back(layer.inputs());
  const auto widen = [&](const Arena& arena, Range block) {
    for (size_t l = 0; l < ranges.size(); ++l) {
      const ConstView x = arena.layers().input_of(l);
      for (size_t r = 0; r < block.size(); ++r) {
        for (size_t i = 0; i < x.cols; ++i)
          ranges[l][i] = {std::min(ranges[l][i].low, x(r, i)),
                          std::max(ranges[l][i].high, x(r, i))};
      }
    }
  };
  for_predicted_blocks(network, features, communicator.shard().local_rows(rows), false, widen);
  for (std::vector<Ends>& layer : ranges) {
    std::vector<double> reaches;
    for (const Ends ends : layer) reaches.insert(reaches.end(), {-ends.low, ends.high});
    communicator.max(reaches);
    for (size_t i = 0; i < layer.size(); ++i)
      layer[i] = {static_cast<float>(-reaches[2 * i]), static_cast<float>(reaches[2 * i + 1])};
  }
  return ranges;
}

Ends ends_of(const Kan& kan, const float* parameters, size_t input) {
  return {kan.ends.weights(parameters)(0, input), kan.ends.weights(parameters)(1, input)};
}

// A ridge solve at evenly spread points, so that it is well posed wherever the data lies.
void refit(const Kan& old, const float* before, const Kan& kan, float* after, size_t input) {
  const Ends ends = ends_of(kan, after, input);
  const size_t points = points_per_interval * std::max(old.shape.intervals, kan.shape.intervals);
  std::vector<double> xs;
  for (size_t p = 0; p <= points; ++p)
    xs.push_back(
        std::lerp(ends.low, ends.high, static_cast<double>(p) / static_cast<double>(points)));
  const auto old_terms = terms_at(old, before, input, xs);
  auto terms = terms_at(kan, after, input, xs);
  const size_t splines = kan.shape.splines();
  LowerTriangle system(splines + 1, std::vector<double>(splines));
  for (std::vector<double>& row : terms) {
    row.pop_back();  // silu keeps its weight
    add_outer_product(system, 1, row);
  }
  for (size_t k = 0; k < splines; ++k) system[k][k] *= 1 + ridge;

  const ConstView old_weights = old.edges.weights(before);
  const View weights = kan.edges.weights(after);
  std::vector<double> column(old.shape.splines());
  for (size_t j = 0; j < weights.cols; ++j) {
    for (size_t k = 0; k < column.size(); ++k) column[k] = old_weights(old.row_of(input, k), j);
    std::ranges::fill(system.back(), 0);
    for (size_t p = 0; p <= points; ++p) {
      kernels::add_scaled(system.back().data(),
                          kernels::dot(old_terms[p].data(), column.data(), column.size()),
                          terms[p]);
    }
    const std::vector<double> solved = solve_by_cholesky(system);
    for (size_t k = 0; k < splines; ++k)
      weights(kan.row_of(input, k), j) = static_cast<float>(solved[k]);
    weights(kan.row_of(input, splines), j) = old_weights(old.row_of(input, column.size()), j);
  }
}

}  // namespace

std::vector<std::vector<double>> terms_at(const Kan& kan, const float* parameters, size_t input,
                                          std::span<const double> xs) {
  const SplineShape shape = kan.shape;
  Matrix grid(2, 1);
  for (const size_t end : {0, 1}) grid(end, 0) = kan.ends.weights(parameters)(end, input);
  Matrix x(xs.size(), 1);
  for (size_t r = 0; r < xs.size(); ++r) x(r, 0) = static_cast<float>(xs[r]);
  Matrix intervals(xs.size(), 1);
  Matrix values(xs.size(), shape.terms() * line_floats);
  kernels::spline_terms(shape, grid.view(), x.view(),
                        {.intervals = intervals.view(), .values = values.view()});
  std::vector<std::vector<double>> terms(xs.size(), std::vector<double>(shape.per_input()));
  for (size_t r = 0; r < xs.size(); ++r) {
    for (size_t k = 0; k < shape.terms(); ++k)
      terms[r][shape.weight_of(k, intervals(r, 0))] = values(r, k * line_floats);
  }
  return terms;
}

std::vector<double> edge_values(const Kan& kan, const float* parameters, size_t input,
                                size_t output, std::span<const double> xs) {
  std::vector<double> values;
  for (const std::vector<double>& terms : terms_at(kan, parameters, input, xs)) {
    double& value = values.emplace_back();
    for (size_t k = 0; k < terms.size(); ++k)
      value += terms[k] * kan.edges.weights(parameters)(kan.row_of(input, k), output);
  }
  return values;
}

Network regrid(const Network& network, const Features& features, const Rows& rows, size_t intervals,
               const Communicator& communicator) {
  std::vector<Layer> layers = network.layers();
  for (Layer& layer : layers) {
    if (intervals > 0)
      layer.core = Kan(layer.inputs(), layer.outputs(), {intervals, layer.as<Kan>()->shape.order});
  }
  Network result = intervals > 0 ? Network(layers, network.loss()) : network;
  const float* before = network.parameters().data();
  float* after = result.parameters().data();
  const auto ranges = ranges_of_inputs(network, features, rows, communicator);
  for (size_t l = 0; l < layers.size(); ++l) {
    const Kan& old = *network.layers()[l].as<Kan>();
    const Kan& kan = *result.layers()[l].as<Kan>();
    for (size_t i = 0; i < ranges[l].size(); ++i) {
      const Ends seen =
          ranges[l][i].with_room_for(kan.shape.intervals, l > 0 ? least_hidden_radius : 0);
      if (intervals == 0 && ends_of(old, before, i).suits(seen)) continue;
      kan.ends.weights(after)(0, i) = seen.low;
      kan.ends.weights(after)(1, i) = seen.high;
      refit(old, before, kan, after, i);
    }
  }
  return result;
}

}  // namespace workings
