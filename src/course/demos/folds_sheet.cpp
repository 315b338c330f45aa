#include "course/demos/demos.h"
#include "explain/source.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {

Worksheet folds_sheet(const Table& table, OptionValues options, size_t count) {
  constexpr size_t most_samples = 16;
  options["metric"] = "accuracy";
  const auto study = study_of(table, options);
  const Target& target = study->pipeline.schema.target;
  if (table.rows > most_samples || count < 2 || count > table.rows / 2) {
    throw Error(
        tr("cross-validation by hand needs at most {0} rows, and two folds or more of two rows or "
           "more",
           most_samples));
  }
  const Folds folds(table, study->set, study->options, count, false);
  const Trial trial = folds.run(study->options);
  const Rows& rows = folds.rows();
  Axis samples = whole_axis(rows.size());
  for (const Row row : rows) samples.names.emplace_back("#" + std::to_string(row + 1));
  Axis rounds = whole_axis(folds.splits().size());
  for (const size_t k : rounds.shown) rounds.names.push_back(tr("round {0}", k + 1));
  const auto is_held_out = [&](size_t k, size_t s) {
    return std::ranges::count(folds.splits()[k].held_out, rows[s]) > 0;
  };

  Worksheet sheet;
  const Choices classes = class_choices(target);
  const GridRef y = sheet.add(
      {"y", "y", {{0}, 1, {tr("label y")}}, samples, Tint::yellow}, [&](size_t, size_t s) {
        return Cell{
            .origin = Origin::constant, .value = study->set.truth[rows[s]], .choices = classes};
      });
  const GridRef mask =
      sheet.add({.id = "held_out",
                 .symbol = tr("held out"),
                 .rows = rounds,
                 .cols = samples,
                 .is_picture = true},
                [&](size_t k, size_t s) { return constant(is_held_out(k, s) ? 1 : 0); });
  const GridRef y_hat =
      sheet.add({"y_hat",
                 "ŷ",
                 {{0}, 1, {tr("prediction ŷ")}},
                 samples,
                 Tint::plain,
                 false,
                 tr("by the model that was trained without this sample")},
                [&](size_t, size_t s) { return given(trial.predictions.values[s], classes); });
  const GridRef correct =
      sheet.add({"correct", tr("correct"), {{0}, 1, {tr("correct")}}, samples, Tint::green},
                [&](size_t, size_t s) {
                  return derived({Op::if_equal, {y_hat(0, s), y(0, s), 1, 0}});
                });
  const GridRef scores =
      sheet.add({"fold_scores", tr("accuracy"), rounds, {}, Tint::blue}, [&](size_t k, size_t) {
        std::vector<Formula> terms;
        for (const size_t s : samples.shown) {
          if (is_held_out(k, s)) terms.push_back(correct(0, s));
        }
        return derived(sum_of(terms) / static_cast<double>(terms.size()));
      });
  const GridRef mean =
      sheet.add_cell({"score", tr("mean"), {}, {}, Tint::green},
                     recorded(trial.score.mean,
                              sum_of(sheet.column(scores)) / static_cast<double>(rounds.size())));
  const auto across = [](GridRef grid, bool names = false) {
    return Item{.content = grid,
                .lane = "samples",
                .row_names = Side::left,
                .column_names = names,
                .headed = false};
  };
  sheet.sections.push_back(
      {tr("Cross-validation"),
       {{across(y, true)},
        {across(mask), {.content = scores, .sign = "→"}, {.content = mean, .sign = "→"}},
        {across(y_hat)},
        {across(correct)}}});
  sheet.steps = {
      {tr("The folds"),
       tr("The samples are shuffled and divided into {0} folds. In each round, one fold, marked "
          "with 1, is the validation set, and the others are the training set.",
          rounds.size()),
       {y, mask}},
      {tr("Predict what was held out"),
       tr("Each round trains a new model, which predicts only its validation set. So every sample "
          "is predicted once, by a model that has not seen it."),
       {y_hat, correct},
       {eq("fold_accuracy")}},
      {tr("Score each round"),
       tr("A round's accuracy is the fraction of its validation set that it got right. With so few "
          "samples, it varies by luck."),
       {scores},
       {eq("fold_accuracy")}},
      {tr("The mean"),
       tr("The mean over the rounds is the cross-validation score. It uses every sample, so it is "
          "steadier than the score of a single validation set."),
       {mean},
       {eq("cross_validation")}}};
  return checked(std::move(sheet));
}

}  // namespace workings
