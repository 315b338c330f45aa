#include <algorithm>
#include <cmath>

#include "explain/activations.h"
#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

// The target y: one-hot, or scaled like the network's output.
GridRef draw_target(Drawing& drawing, Step& step) {
  const Target& target = drawing.source.schema.target;
  const Axis& outputs = drawing.layers.back().neurons;
  const Axis& samples = drawing.samples.axis;
  const bool classifies = target.task == Task::classification;
  const Choices classes = classifies ? drawing.class_names() : nullptr;
  const GridRef label = drawing.sheet.add(
      {"label", tr("label"), {}, samples, Tint::yellow},
      [&](size_t, size_t s) { return given(drawing.run.answers[samples[s]], classes); });
  const GridRef y =
      drawing.add_recorded("y", {"y", "y", outputs, {}, Tint::yellow}, [&](size_t c, size_t s) {
        if (classifies)
          return Formula(Op::if_equal, {label(0, s), static_cast<double>(outputs[c]), 1, 0});
        if (target.scaling == Scaling{}) return label(0, s);
        return (label(0, s) - target.scaling.centre) / target.scaling.spread;
      });
  drawing.foot().push_back({.content = label, .lane = "y"});
  drawing.row_of(drawing.layers.size() - 1).push_back({.content = y, .lane = "y"});
  step.grids = {label, y};
  return y;
}

Formula cross_entropy(const Drawing& drawing, GridRef y, size_t s) {
  const Worksheet& sheet = drawing.sheet;
  const LayerDrawing& last = drawing.layers.back();
  // Picks the labelled class's cell of a grid.
  const auto labelled = [&](GridRef grid) {
    std::vector<Formula> terms;
    for (size_t c = 0; c < last.neurons.size(); ++c) terms.push_back(y(c, s) * grid(c, s));
    return sum_of(terms);
  };
  constexpr double least_exact_probability = 1e-30;
  if (sheet.evaluate(labelled(drawing.y_hat)).value > least_exact_probability) {
    return -apply(Op::ln, labelled(drawing.y_hat));
  }
  // ŷ has rounded to zero, so its logarithm must come from the scores.
  Formula normaliser = apply(Op::ln, sheet.find("exp_sum").value()(0, s));
  if (const auto largest = sheet.find("largest")) normaliser = normaliser + (*largest)(0, s);
  return normaliser - labelled(last.a);
}

Formula squared_error(const Drawing& drawing, GridRef y, std::optional<GridRef> others, size_t s) {
  std::vector<Formula> terms;
  for (size_t c = 0; c < drawing.layers.back().neurons.size(); ++c) {
    terms.push_back(squared(drawing.y_hat(c, s) - y(c, s)));
  }
  if (others) terms.push_back((*others)(0, s));
  return sum_of(terms) / 2;
}

GridRef draw_loss(Drawing& drawing) {
  const bool entropy = drawing.run.network.loss() == Loss::cross_entropy;
  Step step{tr("The loss"),
            entropy ? tr("The label becomes a one-hot target y, which picks out the probability of "
                         "the right class. The loss is −ln of it: 0 if the network is sure and "
                         "right, and larger the more it doubts.")
                    : tr("The label becomes the target y. The loss is half the squared distance "
                         "between ŷ and y.")};
  const GridRef y = draw_target(drawing, step);
  const Axis& outputs = drawing.layers.back().neurons;
  const Axis& samples = drawing.samples.axis;
  std::optional<GridRef> others;
  if (!entropy && outputs.omitted() > 0) {
    const ConstView y_hat = drawing.run.recording["y_hat"];
    others = drawing.sheet.add(
        other_terms_grid("loss_other", outputs, {}, samples), [&](size_t, size_t s) {
          return other_terms(outputs, [&](size_t c) { return std::pow(y_hat(samples[s], c), 2); });
        });
    drawing.foot().push_back({*others});
    step.grids.push_back(*others);
  }
  const GridRef loss =
      drawing.add_recorded("losses", {"loss", tr("loss L")}, [&](size_t, size_t s) {
        return entropy ? cross_entropy(drawing, y, s) : squared_error(drawing, y, others, s);
      });
  drawing.foot().push_back({loss});
  step.grids.push_back(loss);
  drawing.sheet.steps.push_back(step);
  return y;
}

// ŷ − y: the gradient for the last layer's output.
GridRef draw_output_error(Drawing& drawing, GridRef y) {
  const LayerDrawing& last = drawing.layers.back();
  const bool is_delta = last.dense.activation == Activation::identity;
  Step step{tr("Layer {0} · error", last.number),
            drawing.run.network.gives_probabilities()
                ? tr("Softmax and its loss have a simple gradient together: the prediction minus "
                     "the target.")
                : tr("The gradient of this loss is the prediction minus the target.")};
  std::optional<GridRef> share;
  if (drawing.run.rows.size() > 1 || drawing.run.recording["shares"](0, 0) != 1) {
    share = drawing.sheet.add(
        {"share", tr("share"), {}, drawing.samples.axis},
        [&](size_t, size_t s) { return constant(drawing.value("shares", {}, 0, s)); });
    drawing.foot().push_back({*share});
    step.caption =
        tr("{0} The batch's loss is a mean, so each row's is multiplied by its share: "
           "its weight, usually 1, over {1}.",
           step.caption, drawing.run.rows.size());
  }
  const Grid grid = is_delta
                        ? Grid{"dz" + last.number, "δ" + last.index, last.neurons, {}, Tint::blue}
                        : Grid{"da" + last.number, "∂L/∂a" + last.index, last.neurons};
  const GridRef y_hat = drawing.y_hat_rounded.value_or(drawing.y_hat);
  const GridRef error = drawing.add_recorded("da" + last.number, grid, [&](size_t c, size_t s) {
    return share ? (*share)(0, s) * (y_hat(c, s) - y(c, s)) : y_hat(c, s) - y(c, s);
  });
  drawing.row_of(drawing.layers.size() - 1)
      .push_back({.content = error, .sign = "ŷ − y", .lane = is_delta ? "delta" : ""});
  step.grids = {error};
  drawing.sheet.steps.push_back(step);
  return error;
}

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

  GridRef gradient = draw_output_error(drawing, draw_loss(drawing));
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
