#include "course/demos/demos.h"
#include "kernels/maths/regression_loss.h"
#include "models/network/trainer.h"
#include "sheet/chart.h"
#include "sheet/formatting.h"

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

// A contour plot, in which darker is lower.
Plot surface_plot(Interval across, Interval up, FunctionRef<double(double, double)> loss) {
  constexpr size_t width = 64;
  constexpr size_t lines = 40;
  constexpr int levels = 9;
  Plot plot{.x = across,
            .y = up,
            .width = 9,
            .height = 5.6,
            .axes_through_origin = false,
            .picture = Pixels(lines),
            .picture_colours = Pixels(lines, std::vector<uint8_t>(width, 6))};
  std::vector<double> heights;
  for (size_t line = 0; line < lines; ++line) {
    for (size_t column = 0; column < width; ++column) {
      heights.push_back(
          loss(std::lerp(across.low, across.high, (static_cast<double>(column) + 0.5) / width),
               std::lerp(up.high, up.low, (static_cast<double>(line) + 0.5) / lines)));
    }
  }
  // The root spreads the contours evenly over a bowl.
  const auto [low, high] = std::ranges::minmax(heights);
  for (size_t i = 0; i < heights.size(); ++i) {
    heights[i] = high > low ? std::sqrt((heights[i] - low) / (high - low)) : 0;
    plot.picture[i / width].push_back(static_cast<uint8_t>(190 * (1 - heights[i])));
  }
  for (int level = 1; level < levels; ++level)
    std::ranges::copy(contour_lines(plot, heights, width, 1.0 * level / levels, {Mark::contour}),
                      std::back_inserter(plot.series));
  return plot;
}

NetworkOptions descent_options(const OptionValues& values, size_t rows) {
  const TrainOptions parsed = parse_options(values);
  if (!parsed.traits().is_gradient_trained) throw Error(tr("this figure needs a network"));
  NetworkOptions options = with_defaults(std::get<NetworkOptions>(parsed.family), rows);
  if (options.optimizer == Optimizer::lbfgs)
    throw Error(tr("{0} cannot go with {1}", "lbfgs", "descent"));
  return options;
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

// A line's weight and bias after each step of the trainer.
Series fit_line(const Examples& examples, std::array<double, 2> start, size_t epochs,
                OptionValues values) {
  values.insert({{"optimizer", "sgd"}, {"epochs", std::to_string(epochs)}});
  const Rows rows = all_rows(examples.targets.size());
  Network line({{Dense{1, 1}}}, Loss::squared);
  const Dense layer = *line.layers()[0].as<Dense>();
  layer.weights(line.parameters().data())(0, 0) = static_cast<float>(start[0]);
  *layer.bias(line.parameters().data()) = static_cast<float>(start[1]);
  Trainer trainer(line, examples, rows, descent_options(values, rows.size()),
                  parse_options(values).seed);
  Series path{
      .points = {{start[0], start[1]}}, .colour = 4, .points_per_frame = trainer.steps_per_epoch()};
  while (!trainer.stopped()) {
    trainer.step();
    const float* parameters = trainer.network().parameters().data();
    add_point(path, layer.weights(parameters)(0, 0), *layer.bias(parameters));
  }
  return path;
}

}  // namespace

Section descent_demo(Terrain terrain, std::array<double, 2> start, size_t steps,
                     const DemoRuns& runs) {
  const Series first{Mark::rings, {{start[0], start[1]}}, 0, tr("start")};
  const Plot map = surface_plot(terrain_across, terrain_up,
                                [&](double x, double y) { return loss_at(terrain, x, y); });
  std::vector<Plot> plots;
  for (const auto& [name, values] : runs) {
    const NetworkOptions options = descent_options(values, 1);
    Series path{.points = first.points, .colour = 4, .name = tr("path"), .points_per_frame = 1};
    descend(terrain, options, steps, path);
    Plot& plot = plots.emplace_back(map);
    plot.title = tr("{0}, α = {1}", name, options.rate.value());
    plot.series.insert(plot.series.end(), {path, first});
  }
  Slider slider{.first_shown = steps};
  for (size_t step = 0; step <= steps; ++step)
    slider.stops.push_back(tr("after {0:step|steps}", step));
  return gallery(std::move(plots), 3, slider);
}

Section line_fit_demo(const Table& table, std::array<double, 2> start, size_t epochs,
                      const DemoRuns& runs) {
  const auto is_numeric = [&](const Column& column) {
    return column.count(CellKind::number) == table.rows;
  };
  if (table.columns.size() != 2 || !std::ranges::all_of(table.columns, is_numeric))
    throw Error(tr("this figure needs two columns of numbers"));
  Matrix x(table.rows, 1);
  std::vector<double> y;
  Series samples{Mark::dots, {}, 1};
  for (Row r = 0; r < table.rows; ++r) {
    x(r, 0) = static_cast<float>(table.columns[0].number(r));
    add_point(samples, x(r, 0), y.emplace_back(table.columns[1].number(r)));
  }
  const Examples examples{x, Task::regression, 0, y};
  const auto risk = [&](double w, double b) {
    double sum = 0;
    for (Row r = 0; r < table.rows; ++r)
      sum += kernels::regression_loss(Loss::squared, w * x(r, 0) + b, y[r]).value;
    return sum / static_cast<double>(table.rows);
  };
  std::vector<Series> paths;
  for (const DemoRun& run : runs) paths.push_back(fit_line(examples, start, epochs, run.options));
  const Plot axes = widened(chart(tr("weight w"), tr("bias b"), paths), 0.35);
  Plot map = surface_plot(axes.x, axes.y, risk);
  map.x_axis = axes.x_axis;
  map.y_axis = axes.y_axis;
  map.width = runs.size() == 1 ? 11 : 9;
  map.height = 8.5;
  std::vector<Plot> plots;
  Plot lines = widened(chart(table.columns[0].name(), table.columns[1].name(), {samples}), 0.15);
  for (size_t r = 0; r < runs.size(); ++r) {
    Plot& plot = plots.emplace_back(map);
    const Series& path = paths[r];
    plot.title = runs[r].name;
    plot.series.insert(plot.series.end(), {path, {Mark::rings, {path.points[0]}}});
    for (size_t epoch = 0; epoch <= epochs; ++epoch) {
      const auto& [w, b] =
          path.points[std::min(epoch * path.points_per_frame, path.points.size() - 1)];
      const Text loss = tr("mean loss {0}", short_number(risk(w.number, b.number)));
      if (runs.size() > 1) plot.frames.push_back({tr("{0}: {1}", runs[r].name, loss)});
      if (runs.size() > 1) continue;
      Series line{Mark::latest_line};
      for (const double end : {lines.x.low, lines.x.high})
        add_point(line, end, w.number * end + b.number);
      lines.frames.push_back({lines.title = loss, {line}});
    }
  }
  if (runs.size() == 1) plots.insert(plots.begin(), lines);
  Slider slider{.first_shown = epochs};
  for (size_t epoch = 0; epoch <= epochs; ++epoch)
    slider.stops.push_back(tr("after {0:epoch|epochs}", epoch));
  return gallery(std::move(plots), 3, slider);
}

}  // namespace workings
