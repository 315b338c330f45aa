#include "explain/families/ensemble.h"

#include "base/strings.h"
#include "pipeline/members.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

class BlendDrawing {
 public:
  BlendDrawing(const Blend& blend, const RowSubject& subject)
      : blend_(blend),
        subject_(subject),
        target_(subject.source.schema.target),
        members_(whole_axis(blend.weights().size())),
        means_(member_answers(subject.pipeline, subject.source.table, subject.source.match,
                              subject.request.rows)
                   .values) {
    for (const Member& member : subject.pipeline.members)
      members_.names.push_back(
          tr("{0} {1}", members_.names.size() + 1, member.models[0].kind->name));
    if (!has_classes()) return;
    const float* first = subject.predictions.probabilities.view().row(0);
    outputs_ =
        name_classes(target_, window_on(std::vector<double>(first, first + blend.classes())));
    followed_ = static_cast<size_t>(subject.predictions.values[0]);
  }

  Worksheet draw() {
    const GridRef answers = add_answers(add_models());
    const GridRef weights =
        sheet_.add({"weights", tr("weight"), members_, {}, Tint::grey},
                   [&](size_t m, size_t) { return given(blend_.weights()[m]); });
    const GridRef blended =
        sheet_.add({"y_hat", "ŷ", outputs_, {}, Tint::blue}, [&](size_t c, size_t) {
          std::vector<Formula> terms;
          for (size_t m = 0; m < members_.size(); ++m) terms.push_back(weights(m) * answers(m, c));
          return recorded(answer_of(subject_.predictions, 0, outputs_[c]), sum_of(terms));
        });
    Band band{
        {.content = weights, .row_names = Side::left},
        {.content = answers, .sign = "×", .column_names = has_classes()},
        {.content = blended, .sign = "→", .row_names = has_classes() ? Side::right : Side::none}};
    if (has_classes()) band.push_back({bars_beside(blended, outputs_.size())});
    sheet_.steps.push_back(
        {tr("Blend the members"),
         tr("ŷ is the weighted average of the members' answers. The weights add up to 1. They were "
            "chosen by greedy selection, to make the blend as good as possible on rows that the "
            "members had not seen."),
         {weights, blended},
         {eq("blend")}});
    sheet_.sections.push_back({tr("The blend"), {band, {{add_prediction(blended)}}}});
    return checked(std::move(sheet_));
  }

 private:
  bool has_classes() const { return blend_.classes() > 0; }

  // Each fold model's answer, for one class. Empty if every member is a single model.
  std::optional<GridRef> add_models() {
    const std::vector<Member>& members = subject_.pipeline.members;
    std::vector<std::vector<double>> answers;
    size_t most = 0;
    for (const Member& member : members)
      most = std::max(most, answers.emplace_back(member.models.size()).size());
    if (most == 1) return std::nullopt;
    for_each_answer(subject_.pipeline, subject_.source.table, subject_.source.match,
                    subject_.request.rows, [&](size_t m, size_t k, const Predictions& own) {
                      answers[m][k] = answer_of(own, 0, followed_);
                    });
    Axis models = whole_axis(most);
    for (size_t k = 1; k <= most; ++k) models.names.push_back(tr("model {0}", k));
    const GridRef grid = sheet_.add(
        {"model_answers", tr("answer"), members_, models, Tint::yellow},
        [&](size_t m, size_t k) { return k < answers[m].size() ? given(answers[m][k]) : Cell{}; });
    const Text bagging = tr(
        "An ensemble asks several models. Each member is one setting, trained once for each fold "
        "of a cross-validation.");
    sheet_.steps.push_back({tr("Each model answers"),
                            has_classes()
                                ? tr("{0} These are their probabilities of {1}.", bagging,
                                     quote(target_.classes[followed_]))
                                : tr("{0} These are their predictions for this row.", bagging),
                            {grid}});
    const GridRef means =
        sheet_.add({"member_means", tr("mean"), members_, {}}, [&](size_t m, size_t) {
          std::vector<Formula> terms;
          for (size_t k = 0; k < answers[m].size(); ++k) terms.push_back(grid(m, k));
          return recorded(mean_of(m, followed_), sum_of(terms) / static_cast<double>(terms.size()));
        });
    sheet_.steps.push_back({tr("Average each member's models"),
                            tr("The models saw different rows, so their errors partly cancel in "
                               "the mean. This is a form of bagging."),
                            {means}});
    sheet_.sections.push_back({tr("The members"),
                               {{{.content = grid, .row_names = Side::left, .column_names = true},
                                 {.content = means, .sign = "→"}}}});
    return means;
  }

  GridRef add_answers(std::optional<GridRef> means) {
    const GridRef answers = sheet_.add({"members", has_classes() ? tr("probability") : tr("answer"),
                                        members_, outputs_, Tint::yellow},
                                       [&](size_t m, size_t c) {
                                         return means && outputs_[c] == followed_
                                                    ? derived((*means)(m))
                                                    : given(mean_of(m, outputs_[c]));
                                       });
    sheet_.steps.push_back({tr("The members' answers"),
                            has_classes()
                                ? tr("Each member gives a probability for each class.")
                                : tr("Each member predicts the target, in its own units."),
                            {answers}});
    return answers;
  }

  GridRef add_prediction(GridRef blended) {
    const double value = subject_.predictions.values[0];
    const Cell cell =
        has_classes()
            ? recorded(static_cast<double>(outputs_.find(followed_).value()),
                       {Op::arg_max, sheet_.column(blended)}, class_choices(target_, outputs_))
            : recorded(value, blended());
    const GridRef grid = sheet_.add_cell(
        {"prediction", has_classes() ? tr("prediction") : target_.name, {}, {}, Tint::green}, cell);
    sheet_.steps.push_back({tr("The answer"),
                            has_classes() ? tr("The prediction is the class with the largest ŷ.")
                                          : tr("This is the prediction, in the data's own units."),
                            {grid}});
    return grid;
  }

  double mean_of(size_t member, size_t output) const {
    return means_[member * blend_.outputs() + output];
  }

  const Blend& blend_;
  const RowSubject& subject_;
  const Target& target_;
  Axis members_;
  std::vector<double> means_;
  Axis outputs_;
  size_t followed_ = 0;  // the class whose probability is shown for every model
  Worksheet sheet_;
};

}  // namespace

Worksheet prediction_sheet(const Blend& model, const RowSubject& subject, Worksheet&&) {
  if (subject.request.rows.size() > 1)
    throw Error(tr("an ensemble is shown for one row at a time"));
  return BlendDrawing(model, subject).draw();
}

Listing member_listing(const Pipeline& ensemble) {
  Listing listing{{{"", tr("member"), tr("weight"), tr("options")}}, 2};
  listing.ends_in_words = true;
  const std::vector<double>& weights = ensemble.model.get<Blend>().weights();
  for (size_t m = 0; m < weights.size(); ++m) {
    OptionValues options = ensemble.members[m].options;
    options.erase("model");
    listing.rows.push_back({m + 1, ensemble.members[m].models[0].kind->name, percent(weights[m], 0),
                            options_line(options)});
  }
  return listing;
}

Insights insights_into(const Blend&, const Study& study, const Source&) {
  return {.inside = {{tr("The members"),
                      tr("The ensemble's answer is the average of its members' answers, with these "
                         "weights."),
                      member_listing(study.pipeline)}}};
}

}  // namespace workings
