#include "explain/network/health.h"

#include <fmt/core.h>

#include <cmath>

#include "base/strings.h"
#include "explain/report/chapters.h"
#include "models/network/backprop.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t max_health_rows = 256;
constexpr size_t max_layer_lines = 6;
constexpr double vanishing_ratio = 1e-4;  // of the first layer's gradient to the last's
constexpr double huge_gradient = 1000;    // on scaled data, a healthy one stays under 100
constexpr double max_stuck = 0.6;

using Found = std::vector<Diagnosis>;

// A stuck unit of these is saturated; of any other, dead.
constexpr bool saturates(Activation activation) {
  return activation == Activation::sigmoid || activation == Activation::tanh;
}

// A unit is stuck if its mean derivative is at most this.
double min_derivative(Activation activation) {
  if (saturates(activation)) return activation == Activation::sigmoid ? 0.05 / 4 : 0.05;
  return activation == Activation::relu ? 0 : 0.001;
}

// A convolution's unit is a filter, at all its positions.
double stuck_fraction(ConstView derivatives, size_t units, Activation activation) {
  std::vector<double> sums(units);
  for (size_t r = 0; r < derivatives.rows; ++r) {
    for (size_t c = 0; c < derivatives.cols; ++c) sums[c % units] += std::abs(derivatives(r, c));
  }
  const size_t values = derivatives.rows * (derivatives.cols / units);
  const double least = min_derivative(activation) * static_cast<double>(values);
  return static_cast<double>(
             std::ranges::count_if(sums, [&](double sum) { return sum <= least; })) /
         static_cast<double>(units);
}

Health health_of(const Network& network, const Examples& examples, const Rows& rows) {
  Backprop backprop(network, examples, rows.size());
  Recorder recorder;
  backprop.run(
      rows, 0, [](const Slice&) {}, &recorder);
  Health health;
  for (const Layer& layer : network.layers()) {
    if (layer.as<LayerNorm>() != nullptr) {
      health.push_back({NAN});
      continue;
    }
    double squares = 0;
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      if (role != Role::weights) return;
      for (const double g : block.weights(backprop.gradients().data()).storage()) squares += g * g;
    });
    health.push_back({std::sqrt(squares)});
    const std::string derivatives =
        "derivative" + std::to_string(health.size()) + (layer.without_skip().norm ? "n" : "");
    if (!recorder.has(derivatives) || layer.as<Mixture>() != nullptr) continue;
    const auto* convolution = layer.as<Convolution>();
    health.back().stuck =
        stuck_fraction(recorder[derivatives],
                       convolution != nullptr ? convolution->filters.outputs : layer.outputs(),
                       layer.activation());
  }
  return health;
}

// A line for each of a few layers, from the first to the last. NaN leaves a layer out.
std::vector<Series> layer_lines(const Study& study, const std::vector<Health>& health,
                                FunctionRef<double(const LayerHealth&)> value) {
  std::vector<Series> all;
  for (size_t layer = 0; layer < health[0].size(); ++layer) {
    Series line{.name = tr("layer {0}", layer + 1)};
    for (size_t s = 0; s < health.size(); ++s)
      add_point(line, static_cast<double>(study.history.stages[s].count), value(health[s][layer]));
    if (!line.points.empty()) all.push_back(line);
  }
  std::vector<Series> some(std::min(all.size(), max_layer_lines));
  for (size_t i = 0; i < some.size(); ++i) {
    some[i] = all[i * (all.size() - 1) / std::max<size_t>(1, some.size() - 1)];
    some[i].colour = i + 1;
  }
  return some;
}

void check_gradients(const Study& study, const std::vector<Health>& stages, size_t kept,
                     Found& found) {
  const auto fades = [](const Health& layers) {
    return layers.front().gradient < vanishing_ratio * layers.back().gradient;
  };
  // One that dies on the way has another cause, and one that recovers needs no advice.
  if (fades(stages.front()) && fades(stages[kept]) &&
      std::get<NetworkOptions>(study.options.family).activation != Activation::step) {
    found.push_back(
        {"vanishing_gradients",
         tr("Gradients vanish: the first layer's is under a ten-thousandth of the last's, so "
            "it barely learns. --residual or --batch-norm carries them through.")});
  }
  for (size_t s = 0; s < stages.size(); ++s) {
    const double largest = std::ranges::max(stages[s], {}, &LayerHealth::gradient).gradient;
    if (largest < huge_gradient) continue;
    const std::string size = fmt::format("{:.2g}", largest);
    found.push_back({"exploding_gradients",
                     s == 0
                         ? tr("Gradients explode: they start at a norm of {0}. --scale robust or "
                              "--batch-norm keeps them small.",
                              size)
                         : tr("Gradients explode: by epoch {0} they reach a norm of {1}. A lower "
                              "--lr, or --batch-norm, keeps them small.",
                              study.history.stages[s].count, size)});
    return;
  }
}

void check_units(const Study& study, const Health& layers, Found& found) {
  const auto worst = std::ranges::max_element(layers, {}, &LayerHealth::stuck);
  if (worst->stuck.value_or(0) < max_stuck) return;
  const size_t layer = worst - layers.begin();
  const Activation activation = study.pipeline.model.get<Network>().layers()[layer].activation();
  const std::string share = percent(*worst->stuck, 0);
  if (saturates(activation)) {
    found.push_back(
        {"saturated_units",
         tr("Units saturate: {0} of layer {1} sit on the flat ends of their activation. "
            "--batch-norm, --scale robust or a lower --lr keeps them off.",
            share, layer + 1)});
  } else if (activation != Activation::step) {
    found.push_back(
        {"dead_units",
         tr("Units die: {0} of layer {1} give 0 for every row, and can no longer learn. "
            "Lower --lr, or use --activation leaky_relu.",
            share, layer + 1)});
  }
}

}  // namespace

std::vector<Health> network_health(const Study& study) {
  const auto* last = study.pipeline.model.find<Network>();
  const size_t most = divide_up(max_health_rows, last != nullptr ? last->tokens() : 1);
  const Rows rows = spaced_rows(study.history.rows.train, most);
  std::vector<Health> stages;
  for (const auto& [count, model] : study.history.stages) {
    if (const auto* network = model.find<Network>())
      stages.push_back(health_of(*network, study.set.examples, rows));
  }
  return stages;
}

Figures health_figures(const Study& study, const std::vector<Health>& health) {
  Figures figures;
  if (health.size() < 2) return figures;
  constexpr double min_gradient = 1e-30;
  std::vector<Series> lines = layer_lines(study, health, [&](const LayerHealth& layer) {
    return std::log10(std::max(layer.gradient, min_gradient));
  });
  // Whole powers of ten at either end, so that the axis has ticks.
  const Interval powers = chart({}, {}, lines).y;
  lines.push_back({Mark::line, {{0, std::floor(powers.low)}}});
  lines.push_back({Mark::line, {{0, std::ceil(powers.high)}}});
  Plot gradients = over_time(study, {}, lines);
  gradients.y_axis = log_axis(tr("gradient norm"), gradients.y);
  figures.push_back(
      figure(tr("Gradients, layer by layer"),
             tr("In a healthy network, the layers stay within a few powers of ten of each other."),
             gradients));

  lines = layer_lines(study, health,
                      [](const LayerHealth& layer) { return layer.stuck.value_or(NAN); });
  if (lines.empty()) return figures;
  for (const double end : {0, 1}) lines.push_back({Mark::line, {{0, end}}});
  Plot stuck = over_time(study, tr("fraction of the units"), lines);
  stuck.y_axis = in_percent(stuck.y_axis);
  const auto& layers = study.pipeline.model.get<Network>().layers();
  figures.push_back(figure(
      saturates(layers[0].activation()) ? tr("Saturated units") : tr("Dead units"),
      tr("These pass almost no gradient for any row, so they no longer learn. A few do no harm."),
      stuck));
  return figures;
}

std::vector<Diagnosis> diagnose_health(const Study& study, const std::vector<Health>& health) {
  Found found;
  const size_t kept = study.history.kept_stage();
  check_gradients(study, health, kept, found);
  check_units(study, health[kept], found);
  return found;
}

}  // namespace workings
