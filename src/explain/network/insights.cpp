// What a report shows of a network: its health, a KAN's curves, the loads on a mixture's experts,
// and a Transformer's attention.
#include <numeric>

#include "base/strings.h"
#include "explain/families/network.h"
#include "explain/network/health.h"
#include "explain/network/sheet.h"
#include "explain/network/tokens.h"
#include "explain/report/chapters.h"
#include "models/network/edges.h"
#include "sheet/chart.h"
#include "sheet/layout.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_edge_plots = 6;  // in all the layers
constexpr size_t max_edges = 4;
constexpr size_t max_attention_tokens = 4096;  // of all the rows that are averaged
constexpr size_t max_attention_rows = 20;
constexpr size_t curve_points = 60;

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
  for (const size_t output : window_on(fan.strengths, max_edges).shown) {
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
  for (size_t layer = 0; layer < network.layers().size() && figures.size() < max_edge_plots;
       ++layer) {
    const auto* kan = network.layers()[layer].as<Kan>();
    if (kan == nullptr) continue;
    const auto fan = [&](size_t input) { return fan_of(*kan, network.parameters().data(), input); };
    std::vector<double> strengths;
    for (size_t input = 0; input < kan->ends.outputs; ++input) {
      // Between 0 and 1, a category's curve is never used.
      const bool is_curve = layer > 0 || source.schema.is_numeric(source.schema.source_of(input));
      strengths.push_back(is_curve ? std::ranges::max(fan(input).strengths) : 0);
    }
    for (const size_t input : window_on(strengths, max_edge_plots - figures.size()).shown) {
      if (strengths[input] > 0) figures.push_back(fan_figure(fan(input), layer, source));
    }
  }
  return figures;
}

Figure load_figure(const Study& study, const Network& network) {
  const Rows& rows = study.history.rows.train;
  std::vector<std::pair<Text, double>> bars;
  for (const size_t load : expert_loads(network, study.set.examples, rows))
    bars.emplace_back(tr("expert {0}", bars.size() + 1),
                      static_cast<double>(load) / static_cast<double>(rows.size()));
  Plot plot = bar_chart(tr("training rows routed to it"), bars);
  plot.x_axis = in_percent(plot.x_axis);
  return figure(tr("The load on each expert"),
                tr("An idle expert is wasted. A higher --balance spreads the rows more evenly."),
                plot);
}

// The last token's mean attention weights, with a row for each token and a column for each head of
// each block.
Matrix mean_attention(const Study& study, const Network& network) {
  const Transformer& transformer = *network.transformer();
  const size_t tokens = network.tokens();
  const Rows rows = spaced_rows(study.rows(), divide_up(max_attention_tokens, tokens));
  Matrix means(tokens, transformer.blocks.size() * transformer.heads);
  for (const Row row : rows) {
    Recorder recorder;
    network.predict(study.features(), {&row, 1}, &recorder);
    for (size_t c = 0; c < means.cols(); ++c) {
      const ConstView weights =
          recorder["attention" + std::to_string(c / transformer.heads + 1) + "b"];
      for (size_t t = 0; t < tokens; ++t)
        means(t, c) += weights(c % transformer.heads * tokens + t, tokens - 1) /
                       static_cast<float>(rows.size());
    }
  }
  return means;
}

Figure attention_figure(const Study& study, const Network& network, const Source& source) {
  const Matrix means = mean_attention(study, network);
  std::vector<double> totals;
  for (size_t t = 0; t < means.rows(); ++t)
    totals.push_back(std::reduce(means.view().row(t), means.view().row(t) + means.cols()));
  const Axis tokens = window_on(totals, max_attention_rows);
  const std::vector<Text> names = token_names(source, network.transformer()->tokenizer);
  std::vector<float> shown;
  for (const size_t t : tokens.shown)
    shown.insert(shown.end(), means.view().row(t), means.view().row(t) + means.cols());
  const float largest = std::ranges::max(shown);
  Plot plot{.x = {0, static_cast<double>(means.cols())},
            .y = {static_cast<double>(tokens.size()), 0},
            .height = 2 + 0.6 * static_cast<double>(tokens.size()),
            .axes_through_origin = false,
            .picture = Pixels(tokens.size())};
  for (size_t i = 0; i < shown.size(); ++i)
    plot.picture[i / means.cols()].push_back(static_cast<uint8_t>(255 * shown[i] / largest));
  for (size_t t = 0; t < tokens.size(); ++t)
    plot.y_axis.ticks.push_back({static_cast<double>(t) + 0.5, names[tokens[t]]});
  const auto heads = static_cast<double>(network.transformer()->heads);
  plot.x_axis.name = tr("block");
  for (size_t b = 0; b < network.transformer()->blocks.size(); ++b) {
    const double start = heads * static_cast<double>(b);
    plot.x_axis.ticks.push_back({start + heads / 2, std::to_string(b + 1)});
    if (b > 0) plot.series.push_back({Mark::line, {{start, plot.y.low}, {start, plot.y.high}}, 1});
  }
  plot.width = plot_area(plot).x / plot_unit + 9;
  return figure(
      tr("The attention map"),
      tr("How much the answer token attends to each token, on average. Each column is one "
         "head, and black is a weight of {0}. Attention shows where the model looks; the "
         "contributions show what changes its answer.",
         percent(largest, 0)),
      plot);
}

}  // namespace

Insights insights_into(const Network& model, const Study& study, const Source& source) {
  Insights insights{.has_worksheets = has_worksheet(model)};
  if (model.has<Transformer>()) insights.inside = {attention_figure(study, model, source)};
  if (study.history.stages.empty()) return insights;
  const std::vector<Health> health = network_health(study);
  const bool is_mixture = model.layers()[0].as<Mixture>() != nullptr;
  insights.training = health_figures(study, health);
  if (insights.inside.empty())
    insights.inside = is_mixture ? Figures{load_figure(study, model)} : kan_figures(model, source);
  insights.diagnoses = diagnose_health(study, health);
  return insights;
}

}  // namespace workings
