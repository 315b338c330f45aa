#include <algorithm>
#include <cmath>

#include "explain/network/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

// Outside this range eᶻ is awkward to read, and further out it overflows.
constexpr Interval plain_logits{-4, 9};

void draw_softmax(Drawing& drawing) {
  Worksheet& sheet = drawing.sheet;
  const Port& last = drawing.output;
  const Axis& samples = drawing.samples.axis;
  Band& band = *drawing.output.row;
  Step step{tr("Softmax"),
            tr("Raise e to each logit, add up, and divide each by the sum. The "
               "results ŷ are probabilities: all positive, with a total of 1."),
            {},
            {eq("softmax")}};

  const auto largest = [&](size_t s) { return Formula(Op::max, sheet.column(last.grid, s)); };
  std::optional<GridRef> shift;
  for (size_t s = 0; s < samples.size() && !shift; ++s) {
    const double top = sheet.evaluate(largest(s)).value;
    if (top >= plain_logits.low && top <= plain_logits.high) continue;
    shift = sheet.add({"largest", tr("largest"), {}, samples},
                      [&](size_t, size_t sample) { return derived(largest(sample)); });
    drawing.foot().push_back({.content = *shift, .lane = band.back().lane});
    step.grids.push_back(*shift);
    step.caption =
        tr("{0} Subtracting the largest logit from each first keeps the powers small, and changes "
           "nothing.",
           step.caption);
  }
  const GridRef powers = sheet.add({"exp", "exp", last.units, samples}, [&](size_t c, size_t s) {
    return derived(apply(Op::exp, shift ? last(c, s) - (*shift)(0, s) : last(c, s)));
  });
  step.grids.push_back(powers);

  std::optional<GridRef> others;
  if (last.units.omitted() > 0) {
    const ConstView logits = drawing.buffer(last.buffer);
    others =
        sheet.add(other_terms_grid("exp_other", last.units, {}, samples), [&](size_t, size_t s) {
          const double top = shift ? sheet.evaluate((*shift)(0, s)).value : 0;
          Cell cell = other_terms(last.units,
                                  [&](size_t c) { return std::exp(logits(samples[s], c) - top); });
          cell.error_bound *= 1 + std::abs(top);  // an exponent's rounding grows with its size
          return cell;
        });
    step.grids.push_back(*others);
  }
  const GridRef total = sheet.add({"exp_sum", tr("sum"), {}, samples}, [&](size_t, size_t s) {
    std::vector<Formula> terms = sheet.column(powers, s);
    if (others) terms.push_back((*others)(0, s));
    return derived(sum_of(terms));
  });
  drawing.y_hat =
      drawing.add_recorded("y_hat", {"y_hat", "ŷ", last.units, {}, Tint::green},
                           [&](size_t c, size_t s) { return powers(c, s) / total(0, s); });
  if (others) drawing.foot().push_back({*others});
  drawing.foot().push_back({.content = total, .lane = "exp"});
  band.push_back({.content = powers, .sign = "→", .lane = "exp"});
  band.push_back({.content = drawing.y_hat, .sign = tr("÷ sum"), .lane = "y_hat"});
  step.grids.insert(step.grids.end(), {total, drawing.y_hat});
  sheet.steps.push_back(step);
}

void draw_plain_output(Drawing& drawing) {
  const Port& last = drawing.output;
  drawing.y_hat = last.grid;
  if (drawing.last_activation != Activation::identity) return;
  drawing.y_hat = drawing.add_recorded("y_hat", {"y_hat", "ŷ", last.units, {}, Tint::green}, last);
  drawing.output.row->push_back({.content = drawing.y_hat, .sign = "=", .lane = "y_hat"});
  drawing.sheet.steps.back().grids.push_back(drawing.y_hat);
}

// It stays an exact copy until the sheet has been checked.
void draw_rounding(Drawing& drawing) {
  const Port& last = drawing.output;
  drawing.y_hat_rounded =
      drawing.sheet.add({"y_hat_rounded", "ŷ", last.units, drawing.samples.axis, Tint::green},
                        [&](size_t c, size_t s) { return derived(drawing.y_hat(c, s)); });
  drawing.output.row->push_back({.content = *drawing.y_hat_rounded, .sign = "≈"});
  drawing.sheet.steps.push_back(
      {tr("Round"), tr("Round the prediction, and go on from there."), {*drawing.y_hat_rounded}});
}

// Two classes with a single output, whose sign decides.
void draw_sign(Drawing& drawing) {
  const GridRef z = drawing.last_sums;
  const Choices names = class_choices(drawing.source.schema.target);
  const GridRef answer = drawing.sheet.add(
      {"prediction", tr("prediction"), {}, drawing.samples.axis, Tint::green},
      [&](size_t, size_t s) {
        return recorded(drawing.run.answers[s], {Op::if_positive, {z(0, s), 1, 0}}, names);
      });
  drawing.foot().push_back({.content = answer, .lane = drawing.sheet[drawing.y_hat].id});
  Text caption = sign_caption(drawing.source.schema.target);
  if (drawing.last_activation == Activation::sigmoid) {
    caption = tr("{0} ŷ is the probability of {1}.", caption,
                 quote(drawing.source.schema.target.classes[1]));
  }
  drawing.sheet.steps.push_back({tr("The answer"), caption, {answer}, {eq("sign")}});
}

void draw_class(Drawing& drawing) {
  const Axis& classes = drawing.output.units;
  if (classes.total == 1) return draw_sign(drawing);
  const Choices names = class_choices(drawing.source.schema.target, classes);
  const GridRef answer = drawing.sheet.add(
      {"prediction", tr("prediction"), {}, drawing.samples.axis, Tint::green},
      [&](size_t, size_t s) {
        const auto predicted =
            std::ranges::find(classes.shown, static_cast<size_t>(drawing.run.answers[s]));
        return recorded(static_cast<double>(predicted - classes.shown.begin()),
                        {Op::arg_max, drawing.sheet.column(drawing.y_hat, s)}, names);
      });
  const bool probable = drawing.run.network.gives_probabilities() && drawing.run.rows.size() == 1;
  drawing.foot().push_back({.content = answer, .lane = drawing.sheet[drawing.y_hat].id});
  if (probable) {
    Band& band = *drawing.output.row;
    band.back().row_names = Side::right;
    band.push_back({bars_beside(drawing.y_hat, drawing.output.units.size())});
  }
  drawing.sheet.steps.push_back({tr("The answer"),
                                 tr("The prediction is the class with the largest ŷ."),
                                 {answer},
                                 {eq("argmax")}});
}

void draw_regression_output(Drawing& drawing) {
  const Scaling scaling = drawing.source.schema.target.scaling;
  if (scaling == Scaling{}) return;
  const GridRef answer = drawing.sheet.add(
      {"prediction", drawing.source.schema.target.name, {}, drawing.samples.axis, Tint::green},
      [&](size_t, size_t s) {
        return recorded(drawing.run.answers[s],
                        drawing.y_hat(0, s) * scaling.spread + scaling.centre);
      });
  drawing.output.row->push_back({.content = answer, .sign = "→"});
  drawing.sheet.steps.push_back(
      {tr("The answer"),
       drawing.source.schema.target.link == Link::log
           ? tr("The network learnt the target relative to its mean, so the logarithm of that mean "
                "is added.")
           : tr("The network learnt the target as a z-score. Multiplying by its standard deviation "
                "and "
                "adding its mean gives the answer in the data's own units."),
       {answer},
       {eq("unscale")}});
}

}  // namespace

void draw_output(Drawing& drawing) {
  if (drawing.run.network.gives_probabilities()) {
    draw_softmax(drawing);
  } else {
    draw_plain_output(drawing);
  }
  if (drawing.run.rule) {
    if (drawing.goes_backward() && drawing.style.prediction_decimals) draw_rounding(drawing);
  } else if (drawing.source.schema.target.task == Task::classification) {
    if (drawing.style.answer) draw_class(drawing);
  } else {
    draw_regression_output(drawing);
  }
}

}  // namespace workings
