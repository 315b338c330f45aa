#include "models/trees/boosting.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/split.h"

namespace workings {
namespace {

constexpr double min_probability = 1e-12;

// A set of rows, their raw scores F(x) so far, and the loss on them: ½(F − y)² for regression, and
// for classification the cross-entropy with F as the logits.
class BoostingLoss {
 public:
  BoostingLoss(const Examples& examples, Rows own)
      : rows(std::move(own)), classes_(examples.classes) {
    for (const Row row : rows) {
      targets_.push_back(examples.targets[row]);
      weights_.push_back(examples.weights.empty() ? 1 : examples.weights[row]);
    }
  }

  // F₀, the constant that minimizes the loss: the mean target, or the logits of the class prior.
  std::vector<double> best_constant() const {
    const double total = std::reduce(weights_.begin(), weights_.end());
    std::vector<double> means(std::max<size_t>(1, classes_));
    for (size_t r = 0; r < rows.size(); ++r) {
      means[classes_ == 0 ? 0 : label(r)] += weights_[r] * (classes_ == 0 ? targets_[r] : 1);
    }
    for (double& mean : means)
      mean = classes_ == 0 ? mean / total : std::log(std::max(mean / total, min_probability));
    return classes_ == 2 ? std::vector{means[1] - means[0]} : means;
  }

  void start_from(const std::vector<double>& base_scores) {
    for (const double value : base_scores) scores.emplace_back(rows.size(), value);
  }

  // Squared error has g = F − y and h = 1. Cross-entropy has g = p − y and h = p(1 − p).
  void compute_gradients(Range range, std::vector<GradientPairs>& pairs) const {
    if (classes_ > 2) {
      return for_probabilities(range, [&](size_t r, std::span<const double> p) {
        for (size_t c = 0; c < classes_; ++c) pairs[c][r] = cross_entropy_pair(r, p[c], c);
      });
    }
    for (size_t r = range.begin; r < range.end; ++r) {
      pairs[0][r] = classes_ == 2
                        ? cross_entropy_pair(r, 1 / (1 + std::exp(-scores[0][r])), 1)
                        : GradientPair{weights_[r] * (scores[0][r] - targets_[r]), weights_[r]};
    }
  }

  double mean_loss() const {
    double sum = 0;
    if (classes_ == 0) {
      for (size_t r = 0; r < rows.size(); ++r)
        sum += weights_[r] * std::pow(scores[0][r] - targets_[r], 2) / 2;
    } else {
      for_probabilities({0, rows.size()}, [&](size_t r, std::span<const double> p) {
        sum -= weights_[r] * std::log(std::max(p[label(r)], min_probability));
      });
    }
    return sum / std::reduce(weights_.begin(), weights_.end());
  }

  Rows rows;
  std::vector<std::vector<double>> scores;  // by output, then row

 private:
  size_t label(size_t r) const { return static_cast<size_t>(targets_[r]); }

  // `p` is the row's predicted probability of class `c`.
  GradientPair cross_entropy_pair(size_t r, double p, size_t c) const {
    return {weights_[r] * (p - static_cast<double>(label(r) == c)), weights_[r] * p * (1 - p)};
  }

  void for_probabilities(Range range,
                         FunctionRef<void(size_t, std::span<const double>)> use) const {
    std::vector<double> logits(scores.size());
    std::vector<double> probabilities(classes_);
    for (size_t r = range.begin; r < range.end; ++r) {
      for (size_t s = 0; s < logits.size(); ++s) logits[s] = scores[s][r];
      to_probabilities(logits, probabilities);
      use(r, probabilities);
    }
  }

  size_t classes_;
  std::vector<double> targets_;
  std::vector<double> weights_;
};

class Booster {
 public:
  Booster(const BoostingTraining& training, const Split& split)
      : fitted(training.examples, split.train),
        validation(training.examples, split.held_out),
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
    const size_t first = parts.trees.size();
    parts.trees.resize(first + width, Tree(0));
    parallel_queue(width, [&](size_t s, size_t worker) {
      if (!growers_[worker])
        growers_[worker].emplace(bins_, training_.settings, width == 1 ? thread_count() : 1);
      const Tree& tree = parts.trees[first + s] =
          growers_[worker]->grow(gradients_[s], static_cast<uint32_t>(s), fitted.scores[s].data());
      find_leaves(tree, training_.examples.features, validation.rows, [&](size_t r, uint32_t leaf) {
        validation.scores[s][r] += tree.values(leaf)[0].value;
      });
      const auto fits_a_float = [](double score) {
        return std::abs(score) <= std::numeric_limits<float>::max();
      };
      if (std::ranges::all_of(fitted.scores[s], fits_a_float)) return;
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
    const double loss = booster.validation.mean_loss();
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
