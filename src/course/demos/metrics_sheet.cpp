#include "base/strings.h"
#include "course/demos/demos.h"
#include "sheet/chart.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

ClassMetrics measured(const std::vector<ScoredSample>& samples, double threshold) {
  Target target;
  target.task = Task::classification;
  target.classes = {"0", "1"};
  target.positive = 1;
  Predictions predictions{.scores = Matrix(samples.size(), 1)};
  std::vector<double> truth;
  for (const auto [score, is_positive] : samples) {
    predictions.scores(truth.size(), 0) = static_cast<float>(score);
    predictions.values.push_back(score >= threshold ? 1 : 0);
    truth.push_back(is_positive ? 1 : 0);
  }
  return std::get<ClassMetrics>(
      measure(target, truth, all_rows(truth.size()), predictions).figures);
}

Formula ratio_or_zero(const Formula& over, const Formula& under) {
  return {Op::if_positive, {under, over / under, 0}};
}

class MetricsDrawing {
 public:
  MetricsDrawing(const std::vector<ScoredSample>& samples, double threshold)
      : samples_(samples), engines_(measured(samples, threshold)) {
    draw_ratios(draw_confusion(threshold));
    draw_roc();
  }

  Worksheet sheet;

 private:
  GridRef add_row(const std::string& id, const Text& symbol, const Text& name, Tint tint,
                  FunctionRef<Cell(size_t)> make) {
    const GridRef grid =
        sheet.add({id, symbol, {{0}, 1, {name}}, whole_axis(samples_.size()), tint},
                  [&](size_t, size_t s) { return make(s); });
    bands_.push_back(
        {{.content = grid, .lane = "samples", .row_names = Side::left, .headed = false}});
    return grid;
  }

  GridRef draw_confusion(double threshold) {
    p_ = add_row("p", "p", tr("probability p"), Tint::yellow,
                 [&](size_t s) { return constant(samples_[s].score); });
    y_ = add_row("y", "y", tr("label y"), Tint::yellow,
                 [&](size_t s) { return given(samples_[s].is_positive ? 1 : 0); });
    const GridRef t =
        sheet.add_cell({"threshold", tr("threshold t"), {}, {}, Tint::yellow}, given(threshold));
    bands_.insert(bands_.begin(), {{.content = t, .lane = "t"}});
    const GridRef y_hat = add_row("y_hat", "ŷ", tr("prediction ŷ"), Tint::green, [&](size_t s) {
      return derived({Op::if_positive, {t() - p_(0, s), 0, 1}});
    });
    const Axis actual{{0, 1}, 2, {"y = 1", "y = 0"}};
    const Axis predicted{{0, 1}, 2, {"ŷ = 1", "ŷ = 0"}};
    const auto counts = engines_.confusion_matrix(2);
    const GridRef confusion = sheet.add(
        {"confusion", tr("count"), actual, predicted, Tint::blue}, [&](size_t r, size_t c) {
          std::vector<Formula> terms;
          for (size_t s = 0; s < samples_.size(); ++s)
            terms.push_back((r == 0 ? y_(0, s) : 1 - y_(0, s)) *
                            (c == 0 ? y_hat(0, s) : 1 - y_hat(0, s)));
          return recorded(static_cast<double>(counts[1 - r][1 - c]), sum_of(terms));
        });
    const Choices names = choices_of({"TP", "FN", "FP", "TN"});
    const GridRef key =
        sheet.add({"names", tr("name"), actual, predicted, Tint::grey}, [&](size_t r, size_t c) {
          return Cell{.origin = Origin::constant,
                      .value = static_cast<double>(2 * r + c),
                      .choices = names};
        });
    bands_.push_back({{.content = key, .row_names = Side::left, .column_names = true},
                      {.content = confusion, .sign = "=", .column_names = true}});
    sheet.steps = {{tr("From probability to class"),
                    tr("A classifier gave each sample a probability p of being positive, y = 1. It "
                       "answers 1 wherever p reaches the threshold t."),
                    {t, p_, y_, y_hat},
                    {eq("threshold_rule")}},
                   {tr("The confusion matrix"),
                    tr("The confusion matrix counts the four outcomes: true positives (TP), false "
                       "negatives (FN), which are missed, false positives (FP), which are false "
                       "alarms, and true negatives (TN)."),
                    {key, confusion},
                    {eq("confusion_count")}}};
    sheet.steps.back().example = confusion(0, 0).cell;
    return confusion;
  }

  void draw_ratios(GridRef confusion) {
    const Formula tp = confusion(0, 0);
    const Formula fn = confusion(0, 1);
    const Formula fp = confusion(1, 0);
    const Formula tn = confusion(1, 1);
    const auto add = [&](const char* id, const Text& name, const Cell& cell, const Text& caption,
                         const Equation& formula) {
      const GridRef grid = sheet.add_cell({id, name, {}, {}, Tint::green}, cell);
      bands_.back().push_back({grid, Spacing::apart});
      sheet.steps.push_back({name, caption, {grid}, {formula}});
      return grid();
    };
    add("accuracy", tr("Accuracy"), recorded(engines_.accuracy, (tp + tn) / (tp + fn + fp + tn)),
        tr("The accuracy is the fraction of all answers that are right. It misleads if one class "
           "is rare: answering 0 every time may then score 99%."),
        eq("accuracy"));
    const Formula precision = add("precision", tr("Precision"), derived(ratio_or_zero(tp, tp + fp)),
                                  tr("The precision is the fraction of the predicted positives "
                                     "that really are positive. False alarms lower it."),
                                  eq("precision"));
    const Formula recall = add(
        "recall", tr("Recall"), derived(tp / (tp + fn)),
        tr("The recall is the fraction of the real positives that were found. Misses lower it."),
        eq("recall"));
    add("f1", "F1",
        recorded(engines_.f1, ratio_or_zero(2 * precision * recall, precision + recall)),
        tr("The F1 score is the harmonic mean of precision and recall. It is high only if both "
           "are."),
        eq("f1"));
    sheet.sections.push_back({tr("At one threshold"), bands_});
    chosen_ = {fp / (fp + tn), recall};
  }

  void draw_roc() {
    const size_t count = samples_.size();
    const GridRef p = sheet.add_echo(p_, "p_sorted", true);
    const GridRef y = sheet.add_echo(y_, "y_sorted", true);
    const Formula positives = sum_of(sheet.column(y));
    const GridRef totals = sheet.add(
        {"totals", tr("total"), {}, {{0, 1}, 2, {"y = 0", "y = 1"}}}, [&](size_t, size_t c) {
          return derived(c == 1 ? positives : static_cast<double>(count) - positives);
        });
    const GridRef rates =
        sheet.add({"rates", tr("rate"), whole_axis(count), {{0, 1}, 2, {"FPR", "TPR"}}, Tint::blue},
                  [&](size_t r, size_t c) {
                    std::vector<Formula> labels;
                    for (size_t s = 0; s < count && samples_[s].score >= samples_[r].score; ++s)
                      labels.push_back(y(s));
                    const Formula found = sum_of(labels);
                    return derived((c == 1 ? found : static_cast<double>(labels.size()) - found) /
                                   totals(0, c));
                  });
    const GridRef strips =
        sheet.add({"strips", tr("area"), whole_axis(count)}, [&](size_t r, size_t) {
          return derived(r == 0 ? rates(r, 0) * rates(r, 1) / 2
                                : (rates(r, 0) - rates(r - 1, 0)) *
                                      (rates(r, 1) + rates(r - 1, 1)) / 2);
        });
    const GridRef auc =
        sheet.add_cell({"auc", "AUC", {}, {}, Tint::green},
                       recorded(engines_.auc.value(), sum_of(sheet.column(strips))));
    Plot plot = chart(tr("false positive rate"), tr("true positive rate"),
                      {{Mark::dashes, {{0, 0}, {1, 1}}}, {Mark::line, {{0, 0}}, 1}});
    for (size_t r = 0; r < count; ++r) {
      plot.series[1].points.emplace_back(rates(r, 0), rates(r, 1));
      plot.series.push_back({.mark = Mark::dots,
                             .points = {plot.series[1].points.back()},
                             .colour = 1,
                             .links = {rates(r, 1).cell, rates(r, 0).cell, strips(r).cell}});
    }
    plot.series.push_back({Mark::halos, {chosen_}, 4});
    plot.title = tr("ROC curve; the ring is the threshold t");
    plot.width = plot.height = 10;
    sheet.sections.push_back({tr("At every threshold"),
                              {{{.content = totals, .column_names = true},
                                {p, Spacing::apart},
                                {y},
                                {.content = rates, .sign = "→", .column_names = true},
                                {.content = strips, .sign = "→"},
                                {.content = auc, .sign = "Σ"},
                                {plot, Spacing::apart}}}});
    sheet.steps.push_back(
        {tr("The ROC curve"),
         tr("Take each p in turn as the threshold, from the highest down. The ROC curve plots the "
            "true positive rate, which is the recall, against the false positive rate. A positive "
            "sample moves it up, and a negative one to the right."),
         {p, y, totals, rates},
         {eq("true_positive_rate"), eq("false_positive_rate")}});
    sheet.steps.push_back({tr("The area under it"),
                           tr("The area under the curve, the AUC, needs no threshold. It is the "
                              "probability that a random positive sample outranks a random "
                              "negative one: 1 is perfect, and guessing gives 0.5."),
                           {strips, auc},
                           {eq("auc")}});
  }

  const std::vector<ScoredSample>& samples_;
  ClassMetrics engines_;
  std::vector<Band> bands_;
  GridRef p_, y_;
  std::pair<Formula, Formula> chosen_;  // the threshold's point on the curve
};

}  // namespace

Worksheet metrics_sheet(std::vector<ScoredSample> samples, double threshold) {
  std::ranges::stable_sort(samples, std::greater{}, &ScoredSample::score);
  return checked(MetricsDrawing(samples, threshold).sheet);
}

}  // namespace workings
