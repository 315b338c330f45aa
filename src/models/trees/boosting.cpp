#include "models/trees/boosting.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "models/trees/boosting_loss.h"
#include "models/trees/ranked_column.h"

namespace workings {
namespace {

// From this many cells for each thread, all the threads work on one tree at a time.
constexpr size_t min_thread_cells = 1'000'000;

class Booster {
 public:
  Booster(const BoostingTraining& training, const Bins& bins)
      : fitted(training.examples, bins.rows.train, training.loss),
        validation(training.examples, bins.rows.held_out, training.loss),
        parts{bins.columns.size(), training.examples.classes, fitted.best_constant()},
        training_(training),
        bins_(bins),
        growers_(thread_count()) {
    fitted.start_from(parts.base_scores);
    validation.start_from(parts.base_scores);
    for (const double base : parts.base_scores) score_bounds_.push_back(std::abs(base));
  }

  // One round fits a tree for each score. Small trees are grown side by side, one on each thread.
  void add_round() {
    const size_t width = parts.scores();
    parts.trees.resize(parts.trees.size() + width, Tree(0));
    if (width == 1 || bins_.cells.size() >= min_thread_cells * thread_count()) {
      for (size_t s = 0; s < width; ++s) add_tree(s, growers_[0], thread_count());
    } else {
      parallel_queue(width, [&](size_t s, size_t worker) { add_tree(s, growers_[worker], 1); });
    }
    fitted.normalize();
    validation.normalize();
  }

  // A round on one thread, which records each of its trees.
  std::vector<WatchedTree> watch_round() {
    const size_t width = parts.scores();
    const std::vector<std::vector<double>> before = fitted.scores;
    parts.trees.resize(parts.trees.size() + width, Tree(0));
    std::vector<WatchedTree> watched(width,
                                     {.scores_before = std::vector<std::vector<double>>(width)});
    kernels::GradientBlock block;
    for (size_t s = 0; s < width; ++s) {
      std::vector<double> gradients;
      std::vector<double> hessians;
      for (size_t first = 0; first < fitted.rows.size(); first += block.gradients.size()) {
        const Range rows{first, std::min(fitted.rows.size(), first + block.gradients.size())};
        fitted.compute_gradients(s, rows, block);
        std::copy_n(block.gradients.begin(), rows.size(), std::back_inserter(gradients));
        std::copy_n(block.hessians.begin(), rows.size(), std::back_inserter(hessians));
      }
      add_tree(s, growers_[0], 1);
      WatchedTree& own = watched[s];
      own.tree = parts.trees[parts.trees.size() - width + s];
      Rows positions = growers_[0]->sampled_rows();
      std::ranges::sort(positions, {}, [&](Row r) { return fitted.rows[r]; });
      for (const Row r : positions) {
        own.rows.push_back(fitted.rows[r]);
        for (size_t k = 0; k < width; ++k) own.scores_before[k].push_back(before[k][r]);
        own.gradients.push_back(gradients[r]);
        own.hessians.push_back(hessians[r]);
        own.scores_after.push_back(fitted.scores[s][r]);
      }
    }
    fitted.normalize();
    return watched;
  }

  BoostingLoss fitted;
  BoostingLoss validation;
  TreeEnsemble::Parts parts;

 private:
  void add_tree(size_t output, std::optional<LeafwiseGrower>& grower, size_t threads) {
    if (!grower) grower.emplace(bins_, training_.settings, threads);
    LeafStep leaf_step;
    if (training_.loss.is_piecewise_linear())
      leaf_step = [&](std::span<const Row> positions) { return fitted.best_step(positions); };
    const size_t number = parts.trees.size() - parts.scores() + output;
    Tree& tree = parts.trees[number];
    tree = grower->grow(
        [&](Range rows, kernels::GradientBlock& block) {
          fitted.compute_gradients(output, rows, block);
        },
        static_cast<uint32_t>(output), Random(training_.seed, Stream::trees, number).bits(),
        {fitted.scores[output].data(), validation.scores[output].data()}, leaf_step);
    require_scores_in_range(output, tree);
  }

  // The rows are looked at only once the trees' values add up to enough to be out of range.
  void require_scores_in_range(size_t output, const Tree& tree) {
    // Under the log link, the prediction is e raised to the score.
    const double max_score =
        training_.loss.link() == Link::log ? 700 : std::numeric_limits<float>::max();
    const auto is_in_range = [&](double score) { return std::abs(score) <= max_score; };
    for (uint32_t node = 0; node < tree.size(); ++node) {
      for (const LeafValue& own : tree.values(node)) score_bounds_[output] += std::abs(own.value);
    }
    if (is_in_range(score_bounds_[output]) ||
        std::ranges::all_of(fitted.scores[output], is_in_range))
      return;
    throw Error(tr("boosting diverged in round {0}. Try a lower --lr",
                   parts.trees.size() / parts.scores()));
  }

  const BoostingTraining& training_;
  const Bins& bins_;
  std::vector<std::optional<LeafwiseGrower>> growers_;
  std::vector<double> score_bounds_;
};

Split boosting_rows(const BoostingTraining& training) {
  const Examples& examples = training.examples;
  const Rows rows = rows_with_weight(examples, training.rows);
  if (training.validation != nullptr)
    return {rows, rows_with_weight(examples, *training.validation)};
  if (!training.early_stopping) return {rows};
  return split_rows(rows, RowLabels::of(examples), training.validation_fraction,
                    Random(training.seed, Stream::validation));
}

const Bins& bins_for(const BoostingTraining& training, const Split& split,
                     std::optional<Bins>& own) {
  const Features& features = training.examples.features;
  if (training.max_bins) return own.emplace(features, split, *training.max_bins);
  return prepared(training.cache, own, features, split);
}

}  // namespace

std::vector<WatchedTree> watch_trees(const BoostingTraining& training, Range trees) {
  const Split split = boosting_rows(training);
  std::optional<Bins> own_bins;
  Booster booster(training, bins_for(training, split, own_bins));
  const size_t width = booster.parts.scores();
  while (booster.parts.trees.size() + width <= trees.begin) booster.add_round();
  std::vector<WatchedTree> watched;
  while (booster.parts.trees.size() < trees.end) {
    for (size_t number = booster.parts.trees.size(); WatchedTree & own : booster.watch_round()) {
      if (number >= trees.begin && number < trees.end) watched.push_back(std::move(own));
      ++number;
    }
  }
  return watched;
}

BoostingFit fit_boosting(const BoostingTraining& training) {
  BoostingFit fit{.rows = boosting_rows(training)};
  const Split& split = fit.rows;
  std::optional<Bins> own_bins;
  Booster booster(training, bins_for(training, split, own_bins));
  const auto loss_on = [&](const BoostingLoss& scored) {
    const double loss = training.validation_loss
                            ? training.validation_loss(scored.predictions(), scored.rows)
                            : NAN;
    return std::isnan(loss) ? scored.mean_loss() : loss;
  };
  const auto validate = [&] {
    if (split.held_out.empty()) return -HUGE_VAL;
    const double loss = loss_on(booster.validation);
    if (!training.keeps_losses) return loss;
    fit.training_losses.push_back(loss_on(booster.fitted));
    return fit.validation_losses.emplace_back(loss);
  };
  validate();
  double best_loss = HUGE_VAL;
  const auto has_patience = [&] {
    return static_cast<double>(fit.rounds - fit.best_round) <
           static_cast<double>(training.patience) +
               training.patience_per_round * static_cast<double>(fit.best_round);
  };
  while (fit.rounds < training.rounds && has_patience()) {
    booster.add_round();
    ++fit.rounds;
    if (const double loss = validate();
        loss < best_loss - training.min_improvement || split.held_out.empty()) {
      best_loss = loss;
      fit.best_round = fit.rounds;
    }
    const double fraction = static_cast<double>(fit.rounds) / static_cast<double>(training.rounds);
    if (!goes_on(training.listener, {.fraction = fraction})) break;
    if (training.is_time_up && training.is_time_up()) break;
  }
  fit.parts = std::move(booster.parts);
  return fit;
}

}  // namespace workings
