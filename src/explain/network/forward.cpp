#include <fmt/core.h>

#include "explain/activations.h"
#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

std::string pytorch_module(Activation activation) {
  switch (activation) {
    case Activation::step: return "# step";
    case Activation::sigmoid: return "nn.Sigmoid()";
    case Activation::tanh: return "nn.Tanh()";
    case Activation::softplus: return "nn.Softplus()";
    case Activation::leaky_relu: return "nn.LeakyReLU()";
    case Activation::swish: return "nn.SiLU()";
    case Activation::identity: return "";
    default: return "nn." + activation_name(activation).in(Language::en) + "()";
  }
}

Label margin_label(const LayerDrawing& layer, bool pytorch) {
  const Dense& dense = layer.dense;
  if (pytorch) {
    return {{fmt::format("nn.Linear({}, {}, bias={})", dense.inputs, dense.outputs,
                         dense.has_bias ? "True" : "False"),
             pytorch_module(dense.activation)},
            true};
  }
  Label label{{tr("Layer {0}", layer.number), fmt::format("{} → {}", dense.inputs, dense.outputs)}};
  if (layer.neurons.omitted() > 0) label.lines.push_back(tr("{0} shown", layer.neurons.size()));
  return label;
}

Text sums_caption(const LayerDrawing& layer) {
  Text caption = layer.dense.has_bias
                     ? tr("Each neuron multiplies its row of weights by the column above, term by "
                          "term, and adds up. The 1 under the column brings in the bias.")
                     : tr("Each neuron multiplies its row of weights by the column above, term by "
                          "term, and adds up. This layer has no bias.");
  if (layer.inputs.omitted() == 0) return caption;
  return tr("{0} The {1} inputs that matter most are shown; one cell holds the sum of the rest.",
            caption, layer.inputs.size());
}

// z = Wx + b, at the crossing of W's rows and x's columns.
void draw_sums(Drawing& drawing, size_t l) {
  Worksheet& sheet = drawing.sheet;
  LayerDrawing& layer = drawing.layers[l];
  const Axis& samples = drawing.samples.axis;
  const std::string lane = drawing.input_buffer(l);
  Band& band = drawing.row_of(l);
  Step step{tr("Layer {0} · weighted sums", layer.number), sums_caption(layer)};
  band.push_back({margin_label(layer, drawing.style.pytorch)});
  layer.parameters.place_in(band, {.spacing = Spacing::apart, .row_names = Side::left});

  std::optional<GridRef> ones;
  if (layer.dense.has_bias) {
    ones = sheet.add({"one" + layer.number, tr("constant"), {}, samples, Tint::echo},
                     [](size_t, size_t) { return constant(1); });
    drawing.over(l).push_back({.content = *ones, .lane = lane, .headed = false});
  }
  std::optional<GridRef> others;
  if (layer.inputs.omitted() > 0) {
    const ConstView weights = layer.dense.weights(drawing.run.network.parameters().data());
    const ConstView x = drawing.run.recording[lane];
    others = sheet.add(
        other_terms_grid("z" + layer.number + "_other", layer.inputs, layer.neurons, samples),
        [&](size_t j, size_t s) {
          return other_terms(layer.inputs, [&](size_t i) {
            return static_cast<double>(weights(i, layer.neurons[j])) * x(samples[s], i);
          });
        });
    band.push_back({*others});
    step.grids.push_back(*others);
  }
  const std::string id = "z" + layer.number;
  layer.z =
      drawing.add_recorded(id, {id, "z" + layer.index, layer.neurons}, [&](size_t j, size_t s) {
        std::vector<Formula> terms;
        for (size_t i = 0; i < layer.inputs.size(); ++i) {
          terms.push_back(layer.parameters(j, i) * layer.x(i, s));
        }
        if (ones) terms.push_back((*layer.parameters.bias)(j) * (*ones)(0, s));
        if (others) terms.push_back((*others)(j, s));
        return sum_of(terms);
      });
  band.push_back({.content = layer.z, .lane = lane});
  step.grids.push_back(layer.z);
  sheet.steps.push_back(step);
}

// a = φ(z), beside z and over the next layer.
void draw_activation(Drawing& drawing, size_t l) {
  LayerDrawing& layer = drawing.layers[l];
  const Activation phi = layer.dense.activation;
  const bool is_last = l + 1 == drawing.layers.size();
  layer.a = layer.z;
  if (is_last && phi == Activation::identity) return;

  const std::string id = "a" + layer.number;
  Grid grid{.id = id, .symbol = "a" + layer.index, .rows = layer.neurons, .tint = Tint::green};
  if (is_last && !drawing.run.network.gives_probabilities()) {
    grid.alias = "y_hat";
    grid.symbol = "ŷ";
  }
  layer.a = drawing.add_recorded(id, grid, [&](size_t j, size_t s) {
    return activation_formula(phi, layer.z(j, s), drawing.sheet.evaluate(layer.z(j, s)).value);
  });
  drawing.row_of(l).push_back({.content = layer.a,
                               .sign = phi == Activation::identity ? "=" : activation_name(phi),
                               .lane = id});
  if (!drawing.run.rule && phi != Activation::identity && (!is_last || !grid.alias.empty())) {
    drawing.row_of(l).push_back(
        {activation_plot(drawing.sheet, phi, layer.z, layer.a), Spacing::apart});
  }
  drawing.sheet.steps.push_back({tr("Layer {0} · {1}", layer.number, activation_name(phi)),
                                 activation_caption(phi),
                                 {layer.a}});
}

}  // namespace

void draw_layers(Drawing& drawing) {
  const GridRef x = add_features(drawing.sheet, drawing.source, drawing.samples,
                                 drawing.layers[0].inputs, drawing.run.recording["x"]);
  drawing.main.bands[1].push_back(
      {.content = x, .lane = "x", .row_names = Side::left, .column_names = true});
  Step start{tr("Inputs and weights"),
             tr("The inputs x run down the page. Each row of a weight matrix W belongs to one "
                "neuron, and b is its bias. Training changes only the numbers outlined in red."),
             {x}};
  if (const Axis& samples = drawing.samples.axis; samples.omitted() > 0) {
    start.caption = tr("{0} Of the batch's {1} rows, the {2} with the largest loss are shown.",
                       start.caption, samples.total, samples.size());
  }
  for (LayerDrawing& layer : drawing.layers) {
    layer.parameters =
        drawing.add_augmented(layer, {"#", "#", Tint::plain, true}, [&](size_t j, size_t i) {
          return given(layer.entry(drawing.run.network.parameters().data(), j, i));
        });
    layer.parameters.list_in(start.grids);
  }
  drawing.sheet.steps.push_back(start);
  for (size_t l = 0; l < drawing.layers.size(); ++l) {
    drawing.layers[l].x = l == 0 ? x : drawing.layers[l - 1].a;
    draw_sums(drawing, l);
    draw_activation(drawing, l);
  }
}

}  // namespace workings
