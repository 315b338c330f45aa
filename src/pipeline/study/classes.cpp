#include "pipeline/study/classes.h"

#include <algorithm>

namespace workings {
namespace {

constexpr size_t min_group_rows = 10;
constexpr double calibration_width = 0.1;

struct Claim {
  double strength;
  bool is_true;
};

void trace_roc(const Study& study, ClassScore& own) {
  const Predictions& answers = study.predictions;
  const size_t count = study.rows().size();
  const bool has_probabilities = answers.probabilities.cols() > 0;
  const bool one_score = answers.scores.cols() == 1;
  if ((!has_probabilities && !one_score &&
       !study.pipeline.model.score_traits().class_pairs.empty()) ||
      own.rows == 0 || own.rows == count)
    return;
  std::vector<Claim> claims;
  for (size_t r = 0; r < count; ++r) {
    const float strength = has_probabilities ? answers.probabilities(r, own.index)
                           : one_score ? answers.scores(r, 0) * (own.index == 1 ? 1.0F : -1.0F)
                                       : answers.scores(r, own.index);
    claims.push_back({strength, study.truth()[study.rows()[r]] == static_cast<double>(own.index)});
  }
  std::ranges::sort(claims, std::greater{}, &Claim::strength);
  own.roc.emplace_back(0, 0);
  for (size_t r = 0, found = 0; r < count; ++r) {
    found += claims[r].is_true ? 1 : 0;
    if (r + 1 < count && claims[r + 1].strength == claims[r].strength) continue;
    const auto [x, y] = own.roc.back();
    const auto [next_x, next_y] = own.roc.emplace_back(
        static_cast<double>(r + 1 - found) / static_cast<double>(count - own.rows),
        static_cast<double>(found) / static_cast<double>(own.rows));
    own.auc += (next_x - x) * (next_y + y) / 2;
  }
}

}  // namespace

std::vector<ClassScore> class_scores(const Study& study, size_t most) {
  std::vector<ClassScore> classes(study.pipeline.schema.target.classes.size());
  std::vector<double> right(classes.size());
  std::vector<double> answered(classes.size());
  for (size_t r = 0; r < study.rows().size(); ++r) {
    const double truth = study.truth()[study.rows()[r]];
    const auto answer = static_cast<size_t>(study.predictions.values[r]);
    ++answered[answer];
    if (truth == static_cast<double>(answer)) ++right[answer];
    if (truth != unknown_class) ++classes[static_cast<size_t>(truth)].rows;
  }
  for (size_t c = 0; c < classes.size(); ++c) {
    const auto rows = static_cast<double>(classes[c].rows);
    classes[c] = {c, classes[c].rows, right[c] / rows, right[c] / answered[c],
                  2 * right[c] / (rows + answered[c])};
  }
  std::ranges::stable_sort(classes, std::greater{}, &ClassScore::rows);
  classes.resize(std::min(most, classes.size()));
  std::ranges::sort(classes, {}, &ClassScore::index);
  for (ClassScore& own : classes) trace_roc(study, own);
  return classes;
}

std::vector<std::pair<double, double>> calibration(const Study& study) {
  const Predictions& answers = study.predictions;
  std::vector<Claim> claims;
  for (size_t r = 0; r < study.rows().size(); ++r) {
    const double claimed = answers.probabilities.cols() == 2
                               ? static_cast<double>(study.pipeline.schema.target.positive)
                               : answers.values[r];
    claims.push_back({answers.probabilities(r, static_cast<size_t>(claimed)),
                      study.truth()[study.rows()[r]] == claimed});
  }
  std::ranges::sort(claims, {}, &Claim::strength);
  std::vector<std::pair<double, double>> groups;
  Moments strength;
  Moments truth;
  for (size_t r = 0; r < claims.size(); ++r) {
    strength.add(claims[r].strength);
    truth.add(claims[r].is_true ? 1 : 0);
    const size_t left = claims.size() - r - 1;
    const bool is_full = strength.count() >= min_group_rows && left >= min_group_rows &&
                         claims[r + 1].strength > strength.lowest() + calibration_width;
    if (left > 0 && !is_full) continue;
    groups.emplace_back(std::exchange(strength, {}).mean(), std::exchange(truth, {}).mean());
  }
  return groups;
}

}  // namespace workings
