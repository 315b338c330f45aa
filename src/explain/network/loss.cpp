#include <cmath>

#include "explain/losses.h"
#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

// The target y: one-hot, or scaled like the network's output.
GridRef draw_target(Drawing& drawing, Step& step) {
  const Target& target = drawing.source.schema.target;
  const Axis& outputs = drawing.output.units;
  const Axis& samples = drawing.samples.axis;
  const bool classifies = target.task == Task::classification;
  const Choices classes = classifies ? class_choices(target) : nullptr;
  const GridRef label = drawing.sheet.add(
      {"label", tr("label"), {}, samples, Tint::yellow},
      [&](size_t, size_t s) { return given(drawing.run.answers[samples[s]], classes); });
  const GridRef y =
      drawing.add_recorded("y", {"y", "y", outputs, {}, Tint::yellow}, [&](size_t c, size_t s) {
        if (classifies)
          return Formula(Op::if_equal, {label(0, s), static_cast<double>(outputs[c]), 1, 0});
        if (target.scaling == Scaling{}) return label(0, s);
        if (target.link == Link::log) return label(0, s) / apply(Op::exp, target.scaling.centre);
        return (label(0, s) - target.scaling.centre) / target.scaling.spread;
      });
  drawing.foot().push_back({.content = label, .lane = "y"});
  drawing.output.row->push_back({.content = y, .lane = "y"});
  step.grids = {label, y};
  if (target.trend)
    step.caption =
        tr("{0} The target's trend in time has been taken out of the label.", step.caption);
  if (!classifies && target.scaling != Scaling{}) {
    step.caption =
        target.link == Link::log
            ? tr("{0} Here y is the label over the mean of the training labels.", step.caption)
            : tr("{0} Here y is the label's z-score, since that is what the network learns.",
                 step.caption);
  }
  return y;
}

Formula cross_entropy(const Drawing& drawing, GridRef y, size_t s) {
  const Worksheet& sheet = drawing.sheet;
  const Port& last = drawing.output;
  // Picks the labelled class's cell of a grid.
  const auto labelled = [&](GridRef grid) {
    std::vector<Formula> terms;
    for (size_t c = 0; c < last.units.size(); ++c) terms.push_back(y(c, s) * grid(c, s));
    return sum_of(terms);
  };
  constexpr double least_exact_probability = 1e-30;
  if (sheet.evaluate(labelled(drawing.y_hat)).value > least_exact_probability) {
    return -apply(Op::ln, labelled(drawing.y_hat));
  }
  // ŷ has rounded to zero, so its logarithm must come from the logits.
  Formula normaliser = apply(Op::ln, sheet.find("exp_sum").value()(0, s));
  if (const auto largest = sheet.find("largest")) normaliser = normaliser + (*largest)(0, s);
  return normaliser - labelled(last.grid);
}

Formula squared_error(const Drawing& drawing, GridRef y, std::optional<GridRef> others, size_t s) {
  std::vector<Formula> terms;
  for (size_t c = 0; c < drawing.output.units.size(); ++c) {
    terms.push_back(squared(drawing.y_hat(c, s) - y(c, s)));
  }
  if (others) terms.push_back((*others)(0, s));
  return sum_of(terms) / 2;
}

GridRef draw_loss(Drawing& drawing) {
  const LossFunction function = drawing.run.network.loss();
  const bool entropy = function.kind == Loss::cross_entropy;
  Step step{tr("The loss"), loss_caption(function), {}, {loss_equation(function)}};
  const GridRef y = draw_target(drawing, step);
  const Axis& outputs = drawing.output.units;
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
        if (function.kind > Loss::squared)
          return loss_formula(function, drawing.y_hat(0, s), y(0, s));
        return entropy ? cross_entropy(drawing, y, s) : squared_error(drawing, y, others, s);
      });
  drawing.foot().push_back({loss});
  step.grids.push_back(loss);
  drawing.sheet.steps.push_back(step);
  return y;
}

// The gradient for the last layer's output.
GridRef draw_output_error(Drawing& drawing, GridRef y) {
  Step step{tr("{0} · {1}", drawing.output_title, tr("error")),
            gradient_caption(drawing.run.network.loss())};
  std::optional<GridRef> weight;
  if (drawing.run.rows.size() > 1 || drawing.run.recording["loss_weights"](0, 0) != 1) {
    weight = drawing.sheet.add(
        {"share", tr("loss weight"), {}, drawing.samples.axis}, [&](size_t, size_t s) {
          return constant(as_written(drawing.buffer("loss_weights")(drawing.samples.axis[s], 0)));
        });
    drawing.foot().push_back({*weight});
    step.caption =
        tr("{0} The batch's loss is a mean, so each sample's gradient is multiplied by its loss "
           "weight: its sample weight, usually 1, over {1}.",
           step.caption, drawing.run.rows.size());
  }
  const GridRef y_hat = drawing.y_hat_rounded.value_or(drawing.y_hat);
  Port last = drawing.output;
  if (last.delta.empty()) last.error_lane = "";
  const LossFunction loss = drawing.run.network.loss();
  const Text sign = loss.kind <= Loss::squared ? "ŷ − y" : "∂L/∂ŷ";
  const GridRef error = drawing.add_error(last, {.sign = sign}, [&](size_t c, size_t s) {
    const Formula gradient = gradient_formula(loss, y_hat(c, s), y(c, s));
    return weight ? (*weight)(0, s) * gradient : gradient;
  });
  step.grids = {error};
  step.formulas = {loss.kind > Loss::squared ? eq("output_gradient")
                   : weight                  ? eq("mean_output_error")
                                             : eq("output_error")};
  drawing.sheet.steps.push_back(step);
  return error;
}

}  // namespace

GridRef draw_loss_and_error(Drawing& drawing) {
  return draw_output_error(drawing, draw_loss(drawing));
}

}  // namespace workings
