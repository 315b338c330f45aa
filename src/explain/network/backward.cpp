#include "explain/activations.h"
#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

// ∂L/∂a = Wᵀδ, from the layer after.
GridRef draw_activation_gradient(Drawing& drawing, size_t l, GridRef next_delta) {
  const LayerDrawing& layer = drawing.layers[l];
  const LayerDrawing& next = drawing.layers[l + 1];
  const Axis& samples = drawing.samples.axis;
  const std::string id = "da" + layer.number;
  Step step{tr("Layer {0} · error passed back", layer.number),
            tr("Each neuron fed every neuron of the next layer. Its share of the blame is their "
               "errors, each times the weight that joined them: a column of W{0} times δ{0}.",
               next.index)};
  std::optional<GridRef> others;
  if (next.neurons.omitted() > 0) {
    const ConstView weights = next.dense.weights(drawing.run.network.parameters().data());
    const ConstView delta = drawing.run.recording["delta" + next.number];
    others = drawing.sheet.add(
        other_terms_grid(id + "_other", next.neurons, layer.neurons, samples),
        [&](size_t i, size_t s) {
          return other_terms(next.neurons, [&](size_t j) {
            return static_cast<double>(weights(layer.neurons[i], j)) * delta(samples[s], j);
          });
        });
    drawing.row_of(l).push_back({*others});
    step.grids.push_back(*others);
  }
  const GridRef da =
      drawing.add_recorded(id, {id, "∂L/∂a" + layer.index, layer.neurons}, [&](size_t i, size_t s) {
        std::vector<Formula> terms;
        for (size_t j = 0; j < next.neurons.size(); ++j)
          terms.push_back(next.parameters(j, i) * next_delta(j, s));
        if (others) terms.push_back((*others)(i, s));
        return sum_of(terms);
      });
  drawing.row_of(l).push_back({.content = da, .lane = "da"});
  step.grids.push_back(da);
  drawing.sheet.steps.push_back(step);
  return da;
}

// δ = ∂L/∂a × φ′(z)
GridRef draw_delta(Drawing& drawing, size_t l, GridRef da) {
  const LayerDrawing& layer = drawing.layers[l];
  const Activation phi = layer.dense.activation;
  const Grid grid{"dz" + layer.number, "δ" + layer.index, layer.neurons, {}, Tint::blue};
  const GridRef delta = drawing.add_recorded("delta" + layer.number, grid, [&](size_t j, size_t s) {
    return da(j, s) * slope_formula(phi, layer.z(j, s), layer.a(j, s),
                                    drawing.sheet.evaluate(layer.z(j, s)).value);
  });
  drawing.row_of(l).push_back(
      {.content = delta, .sign = tr("× {0}′", activation_name(phi)), .lane = "delta"});
  drawing.sheet.steps.push_back(
      {tr("Layer {0} · back through {1}", layer.number, activation_name(phi)),
       phi == Activation::relu
           ? tr("Multiply by ReLU's slope: 1 where the sum z was positive, and otherwise 0. A "
                "silent neuron takes no blame. The result δ is the neuron's error.")
           : tr("Multiply by the activation's slope at the sum z. The result δ is the neuron's "
                "error."),
       {delta}});
  return delta;
}

// ∂L/∂W = δxᵀ, at the crossing of δ's rows and the columns of the input, laid on its side.
void draw_weight_gradient(Drawing& drawing, size_t l, GridRef delta) {
  Worksheet& sheet = drawing.sheet;
  LayerDrawing& layer = drawing.layers[l];
  const Axis& samples = drawing.samples.axis;
  Step step{tr("Layer {0} · weight gradients", layer.number),
            tr("A weight's gradient is its neuron's error times the input that it carried.")};
  if (layer.dense.has_bias) step.caption = tr("{0} The bias carried a 1.", step.caption);
  if (samples.total > 1) step.caption = tr("{0} The rows of the batch add up.", step.caption);

  Augmented carried{sheet.add_echo(layer.x, "input" + layer.number, true)};
  if (layer.dense.has_bias) {
    carried.bias =
        sheet.add({"input" + layer.number + "_one", tr("constant"), samples, {}, Tint::echo},
                  [](size_t, size_t) { return constant(1); });
  }
  const std::string lane = "dW" + layer.number;
  carried.place_in(drawing.over(l), {.lane = lane, .headed = false});
  const std::string input = l == 0 ? "x" : "a" + drawing.layers[l - 1].index;
  drawing.over(l).push_back({Label{{carried.bias ? "[ " + input + " | 1 ]" : input}}});
  carried.list_in(step.grids);

  std::optional<Augmented> others;
  if (samples.omitted() > 0) {
    const ConstView x = drawing.run.recording[drawing.input_buffer(l)];
    const ConstView errors = drawing.run.recording["delta" + layer.number];
    others = drawing.add_augmented(layer, {"d#_other", ""}, [&](size_t j, size_t i) {
      return other_terms(samples, [&](size_t s) {
        return errors(s, layer.neurons[j]) *
               (i < layer.inputs.size() ? x(s, layer.inputs[i]) : 1.0);
      });
    });
    for (const GridRef grid : {others->weights, others->bias.value_or(others->weights)}) {
      const Grid look = other_terms_grid("", samples, {}, {});
      sheet.grids[grid.index].symbol = look.symbol;
      sheet.grids[grid.index].note = look.note;
    }
    others->list_in(step.grids);
  }
  layer.gradients =
      drawing.add_augmented(layer, {"d#", "∂L/∂#", Tint::orange}, [&](size_t j, size_t i) {
        std::vector<Formula> terms;
        for (size_t s = 0; s < samples.size(); ++s) terms.push_back(delta(j, s) * carried(s, i));
        if (others) terms.push_back((*others)(j, i));
        return recorded(layer.entry(drawing.run.recording["gradients"].data, j, i), sum_of(terms));
      });
  layer.gradients.place_in(drawing.row_of(l), {.lane = lane});
  if (others) others->place_in(drawing.row_of(l), {.spacing = Spacing::apart});
  layer.gradients.list_in(step.grids);
  sheet.steps.push_back(step);
}

}  // namespace

void draw_backward(Drawing& drawing) {
  drawing.headings().push_back({.content = Label{{tr("FORWARD ↓")}}});
  for (Band& band : drawing.main.bands) band.push_back({Divider{}, Spacing::apart});
  drawing.headings().push_back({Label{{tr("BACKWARD ↑")}}});

  GridRef gradient = draw_loss_and_error(drawing);
  for (size_t l = drawing.layers.size(); l-- > 0;) {
    const bool is_last = l + 1 == drawing.layers.size();
    if (!is_last) gradient = draw_activation_gradient(drawing, l, gradient);
    if (!is_last || drawing.layers[l].dense.activation != Activation::identity) {
      gradient = draw_delta(drawing, l, gradient);
    }
    draw_weight_gradient(drawing, l, gradient);
  }
}

}  // namespace workings
