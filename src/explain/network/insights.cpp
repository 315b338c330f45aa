// What only one kind of model has: a KAN's curves, a mixture's loads, an SVM's margin.
#include "base/strings.h"
#include "explain/report/chapters.h"
#include "models/network/edges.h"
#include "sheet/chart.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t most_edge_plots = 6;  // in all the layers
constexpr size_t most_edges = 4;
constexpr size_t curve_points = 60;
constexpr size_t most_margin_rows = 5000;

struct Fan {
  size_t input;
  std::vector<double> xs;
  std::vector<std::vector<double>> curves;  // by output
  std::vector<double> strengths;            // likewise
};

Fan fan_of(const Kan& kan, const float* parameters, size_t input) {
  Fan fan{input};
  const ConstView ends = kan.ends.weights(parameters);
  for (size_t i = 0; i < curve_points; ++i)
    fan.xs.push_back(std::lerp<double>(ends(0, input), ends(1, input),
                                       static_cast<double>(i) / (curve_points - 1)));
  for (size_t output = 0; output < kan.edges.outputs; ++output) {
    const auto [low, high] = std::ranges::minmax(
        fan.curves.emplace_back(edge_values(kan, parameters, input, output, fan.xs)));
    fan.strengths.push_back(high - low);
  }
  return fan;
}

Figure fan_figure(const Fan& fan, size_t layer, const Source& source) {
  NumericTransform units;
  Text name = tr("node {0} of layer {1}", fan.input + 1, layer);
  if (layer == 0) {
    const size_t input = source.schema.source_of(fan.input).input;
    units = source.schema.numeric_transform(input);
    name = input_name(source, input);
  }
  std::vector<Series> lines;
  for (const size_t output : window_on(fan.strengths, most_edges).shown) {
    Series& line =
        lines.emplace_back(Series{Mark::line, {}, lines.size() + 1, tr("to {0}", output + 1)});
    for (size_t i = 0; i < fan.xs.size(); ++i)
      add_point(line, units.undo(fan.xs[i]), fan.curves[output][i]);
  }
  return figure(tr("The curves on {0}", name),
                tr("Its strongest edges, {0} of {1}. A node of the next layer adds up one curve "
                   "from each input.",
                   lines.size(), fan.curves.size()),
                chart(name, tr("what the edge adds"), lines));
}

Figures kan_figures(const Network& network, const Source& source) {
  Figures figures;
  for (size_t layer = 0; layer < network.layers().size() && figures.size() < most_edge_plots;
       ++layer) {
    const auto* kan = network.layers()[layer].as<Kan>();
    if (kan == nullptr) continue;
    const auto fan = [&](size_t input) { return fan_of(*kan, network.parameters().data(), input); };
    std::vector<double> strengths;
    for (size_t input = 0; input < kan->ends.outputs; ++input) {
      // Between 0 and 1, a category's curve is never used.
      const bool is_curve =
          layer > 0 || source.schema.is_numeric(source.schema.source_of(input).input);
      strengths.push_back(is_curve ? std::ranges::max(fan(input).strengths) : 0);
    }
    for (const size_t input : window_on(strengths, most_edge_plots - figures.size()).shown) {
      if (strengths[input] > 0) figures.push_back(fan_figure(fan(input), layer, source));
    }
  }
  return figures;
}

Figure load_figure(const Study& study, const Network& network) {
  const Rows& rows = study.history.rows.train;
  std::vector<std::pair<Text, double>> bars;
  for (const size_t load : expert_loads(network, study.set.examples.features, rows))
    bars.emplace_back(tr("expert {0}", bars.size() + 1),
                      static_cast<double>(load) / static_cast<double>(rows.size()));
  Plot plot = bar_chart(tr("training rows that wake it"), bars);
  plot.x_axis = in_percent(plot.x_axis);
  return figure(tr("The load on each expert"),
                tr("An idle expert is wasted. A higher --balance spreads the rows more evenly."),
                plot);
}

// For a class, the row's score in the closest of its own pairs; for a value, its scaled error.
std::vector<double> margins_of(const Study& study, const Svm& svm) {
  const Examples& examples = study.set.examples;
  const Rows rows = spaced_rows(study.set.rows.train, most_margin_rows);
  const std::vector<size_t>& sides = svm.parts().classes;
  const std::vector<ClassPair> pairs = one_vs_one_pairs(sides.size());
  std::vector<double> margins(rows.size(), HUGE_VAL);
  svm.decide(examples.features, rows, [&](size_t r, std::span<const double> decisions) {
    const double target = examples.targets[rows[r]];
    if (sides.empty()) margins[r] = target - decisions[0];
    for (size_t d = 0; d < pairs.size(); ++d) {
      if (static_cast<double>(sides[pairs[d].first]) == target)
        margins[r] = std::min(margins[r], decisions[d]);
      if (static_cast<double>(sides[pairs[d].second]) == target)
        margins[r] = std::min(margins[r], -decisions[d]);
    }
  });
  return margins;
}

Figure margin_figure(const Study& study, const Svm& svm) {
  const bool regression = svm.parts().classes.empty();
  const Series rows = histogram(margins_of(study, svm));
  const double top = chart({}, {}, {rows}).y.high;
  const auto upright = [&](double x, size_t colour, const Text& name) {
    return Series{Mark::dashes, {{x, 0}, {x, top}}, colour, name};
  };
  std::vector<Series> series{rows};
  if (!regression)
    series.insert(series.end(),
                  {upright(0, 4, tr("the boundary")), upright(1, 0, tr("the margin"))});
  if (const auto epsilon = study.options.svm.epsilon)
    series.insert(series.end(), {upright(-*epsilon, 0, "±ε"), upright(*epsilon, 0, {})});
  const Text count = tr("Support vectors: {0} of the {1} training rows.",
                        study.history.support.size(), study.set.rows.train.size());
  return figure(
      tr("The margin"),
      regression
          ? tr("{0} They are the rows on or outside the tube of ±ε.", count)
          : tr("{0} They lie on the margin or left of it; left of the boundary, a row is wrong.",
               count),
      chart(regression ? tr("scaled error") : tr("score for the row's own class"), tr("rows"),
            series));
}

}  // namespace

Figures inside_figures(const Study& study, const Source& source) {
  const Model* model = study.pipeline.model.get();
  if (const auto* svm = dynamic_cast<const Svm*>(model)) return {margin_figure(study, *svm)};
  const auto* network = dynamic_cast<const Network*>(model);
  if (network == nullptr) return {};
  if (network->layers()[0].as<Mixture>() != nullptr) return {load_figure(study, *network)};
  return kan_figures(*network, source);
}

}  // namespace workings
