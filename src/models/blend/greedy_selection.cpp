#include "models/blend/greedy_selection.h"

#include <algorithm>
#include <cmath>

namespace workings {
namespace {

constexpr size_t selection_rounds = 24;
// A member is pruned if the loss rises by less than this fraction without it.
constexpr double min_member_gain = 0.0002;
// The limit on the size gives way to a member that is worth this much.
constexpr double indispensable_gain = 0.02;

// Each round adds one more vote, for the candidate that makes the average of all the votes best.
std::vector<double> greedy_weights(const BlendProblem& problem, const BlendSizes& sizes) {
  const size_t rows = problem.truth.size();
  std::vector<double> votes(problem.answers.size());
  std::vector<double> sum(rows);
  std::vector<double> blended(rows);
  for (size_t round = 1; round <= selection_rounds; ++round) {
    const double share = 1 / static_cast<double>(round);
    std::optional<size_t> best;
    double best_loss = HUGE_VAL;
    for (size_t c = 0; c < votes.size(); ++c) {
      if (std::isinf(sizes.of_candidates[c])) continue;
      const double* answers = problem.answers[c].data();
      for (size_t r = 0; r < rows; ++r) blended[r] = (sum[r] + answers[r]) * share;
      if (const double loss = problem.loss(blended); !best || loss < best_loss) {
        best = c;
        best_loss = loss;
      }
    }
    ++votes[best.value()];
    for (size_t r = 0; r < rows; ++r) sum[r] += problem.answers[*best][r];
  }
  for (double& own : votes) own /= selection_rounds;
  return votes;
}

std::vector<double> without_member(std::vector<double> weights, size_t member) {
  weights[member] = 0;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

// The member that adds least for its size, if it adds too little.
std::optional<size_t> member_to_prune(const BlendProblem& problem, const BlendSizes& sizes,
                                      const std::vector<double>& weights) {
  std::vector<size_t> members;
  double size = 0;
  for (size_t c = 0; c < weights.size(); ++c) {
    if (weights[c] == 0) continue;
    members.push_back(c);
    size += sizes.of_candidates[c];
  }
  if (members.size() == 1) return std::nullopt;
  const double loss = problem.loss(problem.blend(weights));
  const double min_gain = (size > sizes.limit ? indispensable_gain : min_member_gain) * loss;
  std::optional<size_t> weakest;
  double least = HUGE_VAL;
  for (const size_t c : members) {
    const double gain = problem.loss(problem.blend(without_member(weights, c))) - loss;
    if (gain > min_gain || gain / sizes.of_candidates[c] >= least) continue;
    weakest = c;
    least = gain / sizes.of_candidates[c];
  }
  return weakest;
}

}  // namespace

double BlendProblem::loss(std::span<const double> blended) const {
  constexpr float min_probability = 1e-15F;
  const Metric metric = scoring.metric;
  double sum = 0;
  if (metric == Metric::log_loss) {
    for (size_t r = 0; r < blended.size(); ++r)
      sum -= row_weights[r] * std::log(std::max(min_probability, static_cast<float>(blended[r])));
    return sum / static_cast<double>(blended.size());
  }
  if (metric == Metric::rmse) {
    for (size_t r = 0; r < blended.size(); ++r)
      sum += row_weights[r] * (blended[r] - truth[r]) * (blended[r] - truth[r]);
    return std::sqrt(sum / static_cast<double>(blended.size()));
  }
  Predictions own{.values = {blended.begin(), blended.end()}};
  if (is_about_ranking(metric)) {
    own.scores = Matrix(blended.size(), 1);
    for (size_t r = 0; r < blended.size(); ++r)
      own.scores(r, 0) = static_cast<float>(scoring.positive == 1 ? blended[r] : -blended[r]);
  }
  return as_loss(metric, Scorer(scoring, truth, own).score());
}

std::vector<double> BlendProblem::blend(std::span<const double> weights) const {
  std::vector<double> blended(truth.size());
  for (size_t c = 0; c < weights.size(); ++c) {
    for (size_t r = 0; weights[c] > 0 && r < blended.size(); ++r)
      blended[r] += weights[c] * answers[c][r];
  }
  return blended;
}

BlendProblem BlendProblem::with_rows(const Rows& rows) const {
  const auto pick = [&](const std::vector<double>& all) {
    std::vector<double> some(rows.size());
    for (size_t r = 0; r < rows.size(); ++r) some[r] = all[rows[r]];
    return some;
  };
  BlendProblem part{scoring};
  part.truth = pick(truth);
  part.row_weights = pick(row_weights);
  for (const std::vector<double>& own : answers) part.answers.push_back(pick(own));
  return part;
}

std::vector<double> select_blend(const BlendProblem& problem, const BlendSizes& sizes) {
  std::vector<double> weights = greedy_weights(problem, sizes);
  while (const auto member = member_to_prune(problem, sizes, weights))
    weights = without_member(weights, *member);
  return weights;
}

}  // namespace workings
