#include "course/demos/demos.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr Interval terrain_across{-4, 4};
constexpr Interval terrain_up{-2.5, 2.5};

double loss_at(Terrain terrain, double x, double y) {
  switch (terrain) {
    case Terrain::ravine: return x * x / 20 + 2 * y * y;
    case Terrain::saddle: return x * x / 8 + std::pow(y * y - 3, 2) / 12;
    case Terrain::plateau: return -2 * std::exp(-((x - 2) * (x - 2) + y * y) / 5);
    case Terrain::minima: break;
  }
  return x * x / 8 + y * y / 2 - 0.5 * std::cos(2.5 * x);
}

// A filled contour plot, in which darker is lower.
std::vector<std::vector<uint8_t>> contours_of(Terrain terrain) {
  constexpr size_t width = 160;
  constexpr size_t lines = 100;
  constexpr double bands = 11;
  std::vector<double> heights;
  for (size_t line = 0; line < lines; ++line) {
    for (size_t column = 0; column < width; ++column) {
      heights.push_back(loss_at(
          terrain,
          std::lerp(terrain_across.low, terrain_across.high,
                    (static_cast<double>(column) + 0.5) / width),
          std::lerp(terrain_up.high, terrain_up.low, (static_cast<double>(line) + 0.5) / lines)));
    }
  }
  const auto [low, high] = std::ranges::minmax(heights);
  std::vector<std::vector<uint8_t>> contours(lines);
  for (size_t i = 0; i < heights.size(); ++i) {
    const double band = std::floor(bands * std::sqrt((heights[i] - low) / (high - low)));
    contours[i / width].push_back(static_cast<uint8_t>(8 * (bands - band)));
  }
  return contours;
}

// The kernel that trains networks takes each step. The path ends if it leaves the plot.
void descend(Terrain terrain, const NetworkOptions& options, size_t steps, Series& path) {
  constexpr double h = 1e-5;
  Matrix state(4, 2);
  const View rows = state.view();
  const kernels::UpdateBuffers buffers{rows.slice({0, 1}).storage(), rows.row(1), rows.row(2),
                                       rows.row(3)};
  double x = state(0, 0) = static_cast<float>(path.points[0].first.number);
  double y = state(0, 1) = static_cast<float>(path.points[0].second.number);
  UpdateRule rule{.optimizer = options.optimizer,
                  .learning_rate = options.rate.value(),
                  .epsilon_in_root = options.epsilon_in_root};
  for (size_t step = 1; step <= steps; ++step) {
    const auto derivative = [&](double dx, double dy) {
      return static_cast<float>(
          (loss_at(terrain, x + dx, y + dy) - loss_at(terrain, x - dx, y - dy)) / (2 * h));
    };
    state(1, 0) = derivative(h, 0);
    state(1, 1) = derivative(0, h);
    rule.set_step(step);
    kernels::update(rule, buffers);
    x = state(0, 0);
    y = state(0, 1);
    if (!(std::abs(x) <= terrain_across.high && std::abs(y) <= terrain_up.high)) return;
    add_point(path, x, y);
  }
}

}  // namespace

std::vector<Band> descent_demo(Terrain terrain, std::array<double, 2> start, size_t steps,
                               const DemoRuns& runs) {
  const Series first{Mark::rings, {{start[0], start[1]}}, 0, tr("start")};
  const Plot map{.x = terrain_across,
                 .y = terrain_up,
                 .width = 8,
                 .height = 5,
                 .axes_through_origin = false,
                 .picture = contours_of(terrain)};
  std::vector<Plot> plots;
  for (const auto& [name, values] : runs) {
    const TrainOptions parsed = parse_options(values);
    if (!parsed.traits().is_gradient_trained) throw Error(tr("this figure needs a network"));
    const NetworkOptions options = with_defaults(std::get<NetworkOptions>(parsed.family), 1);
    if (options.optimizer == Optimizer::lbfgs)
      throw Error(tr("{0} cannot go with {1}", "lbfgs", "descent"));
    Series path{Mark::line, first.points, 1};
    descend(terrain, options, steps, path);
    Plot& plot = plots.emplace_back(map);
    plot.title = tr("{0}, α = {1}", name, options.rate.value());
    plot.series = {
        path, first, {Mark::discs, {path.points.back()}, 2, tr("after {0:step|steps}", steps)}};
  }
  return gallery(std::move(plots), 3);
}

}  // namespace workings
