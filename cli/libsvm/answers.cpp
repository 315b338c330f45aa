#include "libsvm/answers.h"

#include <algorithm>
#include <cmath>

#include "features/scaling.h"
#include "models/svm/probability.h"

namespace workings::cli::libsvm {
namespace {

Answer answer_of(const Predictor& model, std::span<const double> decisions,
                 bool with_probabilities) {
  const auto is_finite = [](double decision) { return std::isfinite(decision); };
  if (!std::ranges::all_of(decisions, is_finite)) return {NAN};
  const Svm& svm = *model.svm;
  if (is_regression(svm.parts().type)) return {decisions[0]};
  if (svm.parts().type == SvmType::one_class) {
    const double label = decisions[0] > 0 ? 1 : -1;
    if (!with_probabilities) return {label};
    const double normal = inlier_probability(svm.parts().density_marks, decisions[0]);
    return {label, {normal, 1 - normal}};
  }
  const auto leader = [&](const auto& merits) {
    return model.labels[std::ranges::max_element(merits) - merits.begin()];
  };
  if (!with_probabilities) return {leader(svm.votes(decisions))};
  std::vector<double> chances = svm.probabilities(decisions);
  return {leader(chances), std::move(chances)};
}

}  // namespace

std::vector<Answer> answer(const Predictor& model, const Data& data, const Features& features,
                           const Rows& rows, bool with_probabilities) {
  std::vector<Answer> answers(rows.size());
  if (!model.svm) {
    std::ranges::fill(answers,
                      Answer{model.labels[0], std::vector(with_probabilities ? 1 : 0, 1.0)});
    return answers;
  }
  model.svm->decide(features, rows, [&](size_t r, std::span<const double> decisions) {
    answers[r] = answer_of(model, decisions, with_probabilities);
  });
  for (size_t r = 0; r < rows.size(); ++r) {
    if (!std::isnan(answers[r].value)) continue;
    throw error_at(data.place(rows[r]),
                   tr("the numbers in this row are so large that the model overflows"));
  }
  return answers;
}

Scores score(const std::vector<Answer>& answers, const std::vector<double>& labels) {
  Scores scores;
  Moments given;
  Moments wanted;
  for (size_t r = 0; r < labels.size(); ++r) {
    scores.correct += answers[r].value == labels[r] ? 1 : 0;
    given.add(answers[r].value);
    wanted.add(labels[r]);
  }
  const auto count = static_cast<double>(labels.size());
  double squares = 0;
  double products = 0;
  for (size_t r = 0; r < labels.size(); ++r) {
    squares += std::pow(answers[r].value - labels[r], 2);
    products += (answers[r].value - given.mean()) * (labels[r] - wanted.mean());
  }
  scores.percent = 100 * static_cast<double>(scores.correct) / count;
  scores.mean_squared_error = squares / count;
  scores.squared_correlation =
      std::pow(products / count / given.deviation() / wanted.deviation(), 2);
  return scores;
}

}  // namespace workings::cli::libsvm
