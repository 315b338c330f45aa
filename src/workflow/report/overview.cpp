#include "workflow/report/overview.h"

#include <algorithm>

#include "base/strings.h"
#include "explain/source.h"
#include "pipeline/study/classes.h"
#include "workflow/summary.h"

namespace workings {
namespace {

Text describe_question(const Study& study) {
  const Schema& schema = study.pipeline.schema;
  const Target& target = schema.target;
  const Text columns = tr("{0:column|columns}", schema.input_count());
  if (target.task == Task::clustering)
    return tr("The model sorts the rows into {0} clusters, by {1}.", target.classes.size(),
              columns);
  if (study.options.traits().inputs.one_class)
    return tr("The model tells whether a row is normal or an outlier, from {0}.", columns);
  if (target.quantile) {
    return tr(
        "The model predicts a value that {0} should stay below in {1} of the rows (a quantile), "
        "from {2}.",
        target_title(target), percent(*target.quantile, 0), columns);
  }
  if (target.task == Task::regression)
    return tr("The model predicts the number {0}, from {1}.", target_title(target), columns);
  return tr("The model predicts {0}, from {1}. Its possible answers are {2}.", target_title(target),
            columns, quote_list(target.classes, 6));
}

void add_class_scores(const Study& study, const ClassMetrics& metrics, const Text& measured,
                      Facts& facts) {
  const Target& target = study.pipeline.schema.target;
  Text score = tr("It is right {0} of the time. {1}", percent(metrics.accuracy), measured);
  if (target.classes.size() == 2) {
    const auto counts = metrics.confusion_matrix(2);
    const size_t yes = target.positive;
    score = tr("{0} It finds {1} of the {2} rows of {3}, with {4:false alarm|false alarms}.", score,
               counts[yes][yes], counts[yes][0] + counts[yes][1], quote(target.classes[yes]),
               counts[1 - yes][yes]);
  }
  if (metrics.auc) {
    score =
        tr("{0} Given one such row and one other, it tells which is which {1} of the time (the "
           "AUC), where guessing gets 50%.",
           score, percent(*metrics.auc, 0));
  }
  facts.emplace_back(tr("How well"), score);
  if (!metrics.baseline_accuracy || !study.metrics.baseline) return;
  facts.emplace_back(tr("Baseline"), tr("Always answering {0} would be right {1} of the time.",
                                        quote(format_prediction(target, *study.metrics.baseline)),
                                        percent(*metrics.baseline_accuracy)));
}

void add_regression_scores(const Study& study, const RegressionMetrics& metrics,
                           const Text& measured, Facts& facts) {
  if (metrics.pinball_loss) {
    facts.emplace_back(tr("How well"),
                       tr("The true value was at most the prediction in {0} of the rows. {1}",
                          percent(metrics.fraction_below), measured));
    return;
  }
  const Text error = tr("Its predictions are off by {0} on average.", format_metric(metrics.mae));
  facts.emplace_back(tr("How well"), metrics.r2 > 0
                                         ? tr("{0} It accounts for {1} of the variance (R²). {2}",
                                              error, percent(metrics.r2), measured)
                                         : tr("{0} {1}", error, measured));
  if (!study.metrics.baseline) return;
  Moments errors;
  for (const Row row : study.rows())
    errors.add(std::abs(study.truth()[row] - *study.metrics.baseline));
  facts.emplace_back(tr("Baseline"),
                     tr("Always answering the mean, {0}, would be off by {1} on average.",
                        format_metric(*study.metrics.baseline), format_metric(errors.mean())));
}

void add_class_cautions(const Study& study, const ClassMetrics& metrics,
                        std::vector<Text>& cautions) {
  const Target& target = study.pipeline.schema.target;
  // Wilson's 95% interval.
  constexpr double z = 1.96;
  const auto n = static_cast<double>(study.metrics.rows);
  const double p = metrics.accuracy;
  const double centre = (p + z * z / (2 * n)) / (1 + z * z / n);
  const double margin = z * std::sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n);
  if (margin > 0.03) {
    cautions.push_back(
        tr("With {0} scored rows, the true accuracy could be anywhere from {1} to {2}.",
           study.metrics.rows, percent(centre - margin, 0), percent(centre + margin, 0)));
  }
  std::vector<std::string> missed;
  for (const ClassScore& own : class_scores(study, 30)) {
    if (own.recall < 0.5) missed.push_back(target.classes[own.index]);
  }
  if (missed.empty()) return;
  cautions.push_back(tr("It misses most of the rows of {0}.", quote_list(missed, 4)));
  if (target.classes.size() == 2 && study.predictions.probabilities.cols() > 0)
    cautions.push_back(tr("Another threshold would find more of them, with more false alarms."));
}

Text describe_cautions(const Study& study, const Notes& notes) {
  constexpr size_t few_rows = 100;
  std::vector<Text> cautions;
  for (const Note& note : notes) {
    if (note.code == NoteCode::leak) cautions.push_back(tr("{0}.", note.text));
  }
  if (study.scored_on == ScoredOn::training)
    cautions.push_back(tr("The model has seen the scored rows, so it will do worse on new ones."));
  if (const auto* classes = std::get_if<ClassMetrics>(&study.metrics.figures)) {
    add_class_cautions(study, *classes, cautions);
  } else if (study.metrics.rows < few_rows) {
    cautions.push_back(
        tr("Only {0} rows were scored, so the score is uncertain.", study.metrics.rows));
  }
  cautions.push_back(study.set.split.kind == SplitKind::time
                         ? tr("The score holds only while the future resembles the past.")
                         : tr("The score holds only for rows like these."));
  Text all = tr("The model finds associations, which need not be causes.");
  for (size_t c = cautions.size(); c-- > 0;) all = tr("{0} {1}", cautions[c], all);
  return all;
}

}  // namespace

Facts overview_of(const Study& study, const std::vector<Text>& important_columns,
                  const Notes& notes) {
  Facts facts{{tr("What it does"), describe_question(study)}};
  if (!study.options.traits().inputs.has_target()) return facts;
  const Text measured =
      tr("That was measured on {0}.",
         describe_scored_rows(study.scored_on, study.metrics.rows, study.set.split));
  if (const auto* classes = std::get_if<ClassMetrics>(&study.metrics.figures))
    add_class_scores(study, *classes, measured, facts);
  if (const auto* values = std::get_if<RegressionMetrics>(&study.metrics.figures))
    add_regression_scores(study, *values, measured, facts);
  if (!important_columns.empty())
    facts.emplace_back(tr("Columns"), tr("It relies most on {0}.", list_of(important_columns)));
  facts.emplace_back(tr("Beware"), describe_cautions(study, notes));
  return facts;
}

}  // namespace workings
