#include "models/trees/boosting.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "models/trees/boosting_loss.h"

namespace workings {
namespace {

class Booster {
 public:
  Booster(const BoostingTraining& training, const Split& split)
      : fitted(training.examples, split.train, training.loss),
        validation(training.examples, split.held_out, training.loss),
        parts{feature_count(training.examples.features), training.examples.classes,
              fitted.best_constant()},
        training_(training),
        bins_(training.examples.features, split.train),
        gradients_(parts.scores(), GradientPairs(bins_.rows)),
        growers_(thread_count()) {
    fitted.start_from(parts.base_scores);
    validation.start_from(parts.base_scores);
  }

  // One round fits a tree for each score. The trees are grown in parallel; if there is only one,
  // the threads divide its features.
  void add_round() {
    const size_t width = parts.scores();
    const size_t threads = std::min(thread_count(), divide_up(bins_.rows * width, 4096));
    parallel_for(threads, [&](size_t part) {
      fitted.compute_gradients(shard_range(bins_.rows, part, threads), gradients_);
    });
    LeafStep leaf_step;
    if (training_.loss.is_piecewise_linear())
      leaf_step = [&](std::span<const Row> positions) { return fitted.best_step(positions); };
    // Under the log link, the prediction is e raised to the score.
    const double max_score =
        training_.loss.link() == Link::log ? 700 : std::numeric_limits<float>::max();
    const size_t first = parts.trees.size();
    parts.trees.resize(first + width, Tree(0));
    parallel_queue(width, [&](size_t s, size_t worker) {
      if (!growers_[worker])
        growers_[worker].emplace(bins_, training_.settings, width == 1 ? thread_count() : 1);
      const Tree& tree = parts.trees[first + s] = growers_[worker]->grow(
          gradients_[s], static_cast<uint32_t>(s), fitted.scores[s].data(), leaf_step);
      find_leaves(tree, training_.examples.features, validation.rows, [&](size_t r, uint32_t leaf) {
        validation.scores[s][r] += tree.values(leaf)[0].value;
      });
      const auto is_in_range = [&](double score) { return std::abs(score) <= max_score; };
      if (std::ranges::all_of(fitted.scores[s], is_in_range)) return;
      throw Error(tr("boosting diverged in round {0}. Try a lower --lr", first / width + 1));
    });
  }

  BoostingLoss fitted;
  BoostingLoss validation;
  TreeEnsemble::Parts parts;

 private:
  const BoostingTraining& training_;
  Bins bins_;
  std::vector<GradientPairs> gradients_;
  std::vector<std::optional<LeafwiseGrower>> growers_;
};

}  // namespace

BoostingFit fit_boosting(const BoostingTraining& training) {
  const Examples& examples = training.examples;
  Split split{rows_with_weight(examples, training.rows)};
  if (training.early_stopping) {
    split = split_rows(split.train, RowLabels::of(examples), training.validation_fraction,
                       Random(training.seed, Stream::validation));
  }
  Booster booster(training, split);
  BoostingFit fit{.rows = split};
  const auto validate = [&] {
    if (split.held_out.empty()) return -HUGE_VAL;
    double loss = NAN;
    if (training.validation_loss)
      loss = training.validation_loss(booster.validation.predictions(), split.held_out);
    if (std::isnan(loss)) loss = booster.validation.mean_loss();
    if (!training.keeps_losses) return loss;
    fit.training_losses.push_back(booster.fitted.mean_loss());
    return fit.validation_losses.emplace_back(loss);
  };
  validate();
  double best_loss = HUGE_VAL;
  while (fit.rounds < training.rounds && fit.rounds - fit.best_round < training.patience) {
    booster.add_round();
    ++fit.rounds;
    if (const double loss = validate();
        loss < best_loss - training.min_improvement || split.held_out.empty()) {
      best_loss = loss;
      fit.best_round = fit.rounds;
    }
    const double fraction = static_cast<double>(fit.rounds) / static_cast<double>(training.rounds);
    if (!goes_on(training.listener, {.fraction = fraction})) break;
  }
  fit.parts = std::move(booster.parts);
  return fit;
}

}  // namespace workings
