#include "explain/final_steps.h"

#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

// The last section: a chain of grids, each made from the one before in a step of its own.
class FinalSection {
 public:
  FinalSection(Worksheet& sheet, const RowSubject& subject)
      : sheet_(sheet), samples_(whole_axis(subject.request.rows.size())) {
    for (size_t g = 0; g < sheet.grids.size(); ++g) {
      Grid& grid = sheet.grids[g];
      if (grid.id != "prediction" && grid.alias != "prediction") continue;
      (grid.id == "prediction" ? grid.id : grid.alias) = "model_prediction";
      own_prediction = GridRef{g, grid.cols.size()};
    }
  }

  GridRef add(const std::string& id, const Text& symbol, const Axis& rows,
              Worksheet::CellMaker make, const Text& sign = "→", Tint tint = Tint::plain) {
    const GridRef grid = sheet_.add({id, symbol, rows, samples_, tint}, make);
    const bool is_first = band_.empty();
    band_.push_back({.content = grid,
                     .sign = is_first ? Text() : sign,
                     .row_names = is_first ? Side::left : Side::none});
    grids_.push_back(grid);
    return grid;
  }

  // Of the grids that were added since the last step.
  void end_step(Text title, Text caption) {
    sheet_.steps.push_back({std::move(title), std::move(caption), std::exchange(grids_, {})});
  }

  void finish() { sheet_.sections.push_back({tr("From the model to the answer"), {band_}}); }

  std::optional<GridRef> own_prediction;

 private:
  Worksheet& sheet_;
  Axis samples_;
  Band band_;
  std::vector<GridRef> grids_;
};

void add_regression_steps(Worksheet& sheet, const RowSubject& subject, const Predictions& final) {
  const Source& source = subject.source;
  const Target& target = source.schema.target;
  FinalSection section(sheet, subject);
  const GridRef own =
      section.own_prediction ? *section.own_prediction : sheet.find("y_hat").value();
  GridRef value = section.add(
      "model_output", tr("model"), {}, [&](size_t, size_t s) { return derived(own(0, s)); }, {},
      Tint::echo);
  if (const auto& trend = target.trend) {
    const Column& column = source.table.columns[source.match.inputs[trend->input]];
    const auto time_of = [&](size_t s) { return column.number(subject.request.rows[s]); };
    const Bounds inliers = source.schema.numeric_transform(trend->input).inliers;
    const GridRef time = section.add(
        "trend_time", input_name(source, trend->input), {},
        [&](size_t, size_t s) {
          // It is not tied to the raw cell, so the sheet must not be edited.
          return inliers.contains(time_of(s)) ? outside(time_of(s)) : Cell{};
        },
        "");
    const GridRef offset = section.add("trend", tr("trend"), {}, [&](size_t, size_t s) {
      if (!inliers.contains(time_of(s))) return constant(0);
      const auto [knot, slope] = trend->segment_of(time_of(s));
      return derived(trend->levels[knot] + slope * (time(0, s) - trend->times[knot]));
    });
    value = section.add("with_trend", tr("model + trend"), {},
                        [&](size_t, size_t s) { return derived(value(0, s) + offset(0, s)); });
    section.end_step(tr("Add the trend"),
                     tr("The target's level moves in time, and the model learnt only what remains "
                        "without that trend. The trend runs in straight lines between the mean "
                        "levels of a few periods. After the last, it keeps its slope only if that "
                        "was steady."));
  }
  if (target.link == Link::log) {
    value = section.add("mean", "exp", {},
                        [&](size_t, size_t s) { return derived(apply(Op::exp, value(0, s))); });
    section.end_step(tr("Undo the log link"),
                     tr("The model predicts the logarithm of the mean, so e raised to its output "
                        "is the mean itself, which is always positive."));
  }
  section.add(
      "prediction", target.name, {},
      [&](size_t, size_t s) {
        return recorded(final.values[s],
                        target.is_nonnegative ? Formula(Op::max, {value(0, s), 0}) : value(0, s));
      },
      "→", Tint::green);
  section.end_step(
      tr("The final answer"),
      target.is_nonnegative
          ? tr("The target was never negative in training, so a negative value is raised to 0.")
          : tr("This is the prediction, in the data's own units."));
  section.finish();
}

class DecisionDrawing {
 public:
  DecisionDrawing(Worksheet& sheet, const RowSubject& subject, const Decision& decision,
                  const Predictions& final)
      : sheet_(sheet),
        own_(subject.predictions),
        target_(subject.source.schema.target),
        decision_(decision),
        final_(final),
        section_(sheet, subject) {
    const float* first = final.probabilities.view().row(0);
    std::vector<double> importance(first, first + target_.classes.size());
    for (const double answer : final.values) importance[static_cast<size_t>(answer)] = HUGE_VAL;
    classes_ = name_classes(target_, window_on(importance));
  }

  void draw() {
    GridRef probabilities = section_.add(
        "model_output", has_own_probabilities() ? tr("probability") : tr("score"), classes_,
        [&](size_t c, size_t s) { return model_output(classes_[c], s); }, {}, Tint::echo);
    if (decision_.calibration) probabilities = calibrate(probabilities, *decision_.calibration);
    decision_.threshold ? apply_threshold(probabilities) : take_largest(probabilities);
    section_.finish();
  }

 private:
  bool has_own_probabilities() const { return own_.probabilities.cols() > 0; }

  // A copy of the family's own cell, where the sheet has that.
  Cell model_output(size_t c, size_t s) const {
    const std::optional<GridRef> y_hat = sheet_.find("y_hat");
    if (!has_own_probabilities()) {
      if (own_.scores.cols() == 1 && c == 0) return constant(0);
      return outside(own_.scores(s, own_.scores.cols() == 1 ? 0 : c));
    }
    const double value = own_.probabilities(s, c);
    if (y_hat && sheet_[*y_hat].rows.total == 1)
      return recorded(value, c == 1 ? (*y_hat)(0, s) : 1 - (*y_hat)(0, s));
    if (const auto row = y_hat ? sheet_[*y_hat].rows.find(c) : std::nullopt)
      return recorded(value, (*y_hat)(*row, s));
    return decision_.threshold && c != target_.positive ? constant(value) : outside(value);
  }

  GridRef calibrate(GridRef outputs, const Calibration& calibration) {
    const auto logits_of = [&](size_t s) {
      std::vector<double> logits(classes_.total);
      calibration.logits(own_, s, logits);
      return logits;
    };
    const GridRef logits =
        section_.add("calibrated_logit", tr("logit"), classes_, [&](size_t c, size_t s) {
          const Formula z = has_own_probabilities()
                                ? apply(Op::ln, outputs(c, s) + calibration.smoothing)
                                : outputs(c, s);
          const Formula scaled = calibration.slope * z;
          return derived(classes_[c] == 1 && calibration.bias != 0 ? scaled + calibration.bias
                                                                   : scaled);
        });
    const GridRef probabilities = section_.add(
        "calibrated", tr("calibrated"), classes_,
        [&](size_t c, size_t s) {
          const std::vector<double> all = logits_of(s);
          const double top = std::ranges::max(all);
          const double shift = std::abs(top) > 30 ? top : 0;  // keeps the powers in range
          const auto power = [&](size_t k) {
            return apply(Op::exp, shift == 0 ? logits(k, s) : logits(k, s) - shift);
          };
          std::vector<Formula> terms;
          for (size_t k = 0; k < classes_.size(); ++k) terms.push_back(power(k));
          if (classes_.omitted() > 0)
            terms.emplace_back(
                other_terms(classes_, [&](size_t k) { return std::exp(all[k] - shift); }).value);
          return recorded(final_.probabilities(s, classes_[c]), power(c) / sum_of(terms));
        },
        tr("softmax"), Tint::blue);
    section_.end_step(
        tr("Calibrate"),
        tr("The model's output is rescaled into logits, so that their softmax matches "
           "how often each class was right on rows that the model had not seen."));
    return probabilities;
  }

  void apply_threshold(GridRef probabilities) {
    const GridRef threshold = section_.add(
        "threshold", tr("threshold"), {},
        [&](size_t, size_t) { return given(static_cast<float>(*decision_.threshold)); }, "≥",
        Tint::grey);
    const auto positive = static_cast<double>(target_.positive);
    add_answer([&](size_t s) -> Formula {
      return {Op::if_positive,
              {threshold(0, s) - probabilities(target_.positive, s), 1 - positive, positive}};
    });
    section_.end_step(tr("The final answer"),
                      tr("The answer is {0} if its probability reaches the threshold.",
                         quote(target_.classes[target_.positive])));
  }

  void take_largest(GridRef values) {
    if (!decision_.priors.empty()) {
      const GridRef priors = section_.add(
          "priors", tr("prior"), classes_,
          [&](size_t c, size_t) { return given(decision_.priors[classes_[c]]); }, "÷", Tint::grey);
      values = section_.add(
          "over_prior", tr("ratio"), classes_,
          [&](size_t c, size_t s) { return derived(values(c, s) / priors(c, s)); }, "=");
    }
    add_answer([&](size_t s) -> Formula { return {Op::arg_max, sheet_.column(values, s)}; });
    section_.end_step(
        tr("The final answer"),
        decision_.priors.empty()
            ? tr("The prediction is the likeliest class.")
            : tr("So that every class counts the same, each probability is divided by "
                 "its class's prior, which is its fraction of the training rows. The "
                 "largest ratio wins."));
  }

  void add_answer(FunctionRef<Formula(size_t)> formula) {
    const Choices names = class_choices(target_, classes_);
    section_.add(
        "prediction", tr("prediction"), {},
        [&](size_t, size_t s) {
          const size_t position = classes_.find(static_cast<size_t>(final_.values[s])).value();
          return recorded(static_cast<double>(position), formula(s), names);
        },
        "→", Tint::green);
  }

  Worksheet& sheet_;
  const Predictions& own_;
  const Target& target_;
  const Decision& decision_;
  const Predictions& final_;
  FinalSection section_;
  Axis classes_;
};

}  // namespace

void add_final_steps(Worksheet& sheet, const RowSubject& subject, const Decision& decision,
                     const Predictions& final) {
  const Target& target = subject.source.schema.target;
  if (target.task == Task::regression && !subject.pipeline.is_ensemble() &&
      (target.trend || final.values != subject.predictions.values)) {
    add_regression_steps(sheet, subject, final);
  } else if (!decision.is_plain()) {
    DecisionDrawing(sheet, subject, decision, final).draw();
  } else {
    return;
  }
  sheet = checked(std::move(sheet));
}

}  // namespace workings
