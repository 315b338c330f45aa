#include "models/trees/boosting.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/split.h"

namespace workings {
namespace {

constexpr double least_chance = 1e-12;

// Rows, and their scores so far.
class Scored {
 public:
  Scored(const Examples& examples, Rows own) : rows(std::move(own)), classes_(examples.classes) {
    for (const Row row : rows) {
      targets_.push_back(examples.targets[row]);
      weights_.push_back(examples.weights.empty() ? 1 : examples.weights[row]);
    }
  }

  // The best constant: the mean, or the classes' log-odds.
  std::vector<double> prior() const {
    const double total = std::reduce(weights_.begin(), weights_.end());
    std::vector<double> means(std::max<size_t>(1, classes_));
    for (size_t r = 0; r < rows.size(); ++r) {
      means[classes_ == 0 ? 0 : label(r)] += weights_[r] * (classes_ == 0 ? targets_[r] : 1);
    }
    for (double& mean : means)
      mean = classes_ == 0 ? mean / total : std::log(std::max(mean / total, least_chance));
    return classes_ == 2 ? std::vector{means[1] - means[0]} : means;
  }

  void start_from(const std::vector<double>& start) {
    for (const double value : start) scores.emplace_back(rows.size(), value);
  }

  void find_slopes(Range range, std::vector<Slopes>& slopes) const {
    if (classes_ > 2) {
      return for_chances(range, [&](size_t r, std::span<const double> chances) {
        for (size_t c = 0; c < classes_; ++c) set_slopes(slopes[c], r, chances[c], label(r) == c);
      });
    }
    for (size_t r = range.begin; r < range.end; ++r) {
      if (classes_ == 2) {
        set_slopes(slopes[0], r, 1 / (1 + std::exp(-scores[0][r])), targets_[r] == 1);
      } else {
        slopes[0].g[r] = weights_[r] * (scores[0][r] - targets_[r]);
        slopes[0].h[r] = weights_[r];
      }
    }
  }

  double mean_loss() const {
    double sum = 0;
    if (classes_ == 0) {
      for (size_t r = 0; r < rows.size(); ++r)
        sum += weights_[r] * std::pow(scores[0][r] - targets_[r], 2) / 2;
    } else {
      for_chances({0, rows.size()}, [&](size_t r, std::span<const double> own) {
        sum -= weights_[r] * std::log(std::max(own[label(r)], least_chance));
      });
    }
    return sum / std::reduce(weights_.begin(), weights_.end());
  }

  Rows rows;
  std::vector<std::vector<double>> scores;  // by output, then row

 private:
  size_t label(size_t r) const { return static_cast<size_t>(targets_[r]); }

  void set_slopes(Slopes& slopes, size_t r, double chance, bool is_label) const {
    slopes.g[r] = weights_[r] * (chance - static_cast<double>(is_label));
    slopes.h[r] = weights_[r] * chance * (1 - chance);
  }

  void for_chances(Range range, FunctionRef<void(size_t, std::span<const double>)> use) const {
    std::vector<double> own(scores.size());
    std::vector<double> chances(classes_);
    for (size_t r = range.begin; r < range.end; ++r) {
      for (size_t s = 0; s < own.size(); ++s) own[s] = scores[s][r];
      to_probabilities(own, chances);
      use(r, chances);
    }
  }

  size_t classes_;
  std::vector<double> targets_;
  std::vector<double> weights_;
};

class Booster {
 public:
  Booster(const BoostingTraining& training, const Split& split)
      : fitted(training.examples, split.kept),
        validation(training.examples, split.set_aside),
        parts{feature_count(training.examples.features), training.examples.classes, fitted.prior()},
        training_(training),
        bins_(training.examples.features, split.kept),
        slopes_(parts.scores(), {std::vector<double>(bins_.rows), std::vector<double>(bins_.rows)}),
        growers_(thread_count()) {
    fitted.start_from(parts.start);
    validation.start_from(parts.start);
  }

  // Threads share the classes' trees or, if there is one tree, its features.
  void add_round() {
    const size_t width = parts.scores();
    const size_t threads = std::min(thread_count(), divide_up(bins_.rows * width, 4096));
    parallel_for(threads, [&](size_t part) {
      fitted.find_slopes(shard_range(bins_.rows, part, threads), slopes_);
    });
    const size_t first = parts.trees.size();
    parts.trees.resize(first + width, Tree(0));
    parallel_queue(width, [&](size_t s, size_t worker) {
      if (!growers_[worker])
        growers_[worker].emplace(bins_, training_.settings, width == 1 ? thread_count() : 1);
      const Tree& tree = parts.trees[first + s] =
          growers_[worker]->grow(slopes_[s], static_cast<uint32_t>(s), fitted.scores[s].data());
      drop_rows(tree, training_.examples.features, validation.rows, [&](size_t r, uint32_t leaf) {
        validation.scores[s][r] += tree.values(leaf)[0].value;
      });
      const auto is_sane = [](double score) {
        return std::abs(score) <= std::numeric_limits<float>::max();
      };
      if (std::ranges::all_of(fitted.scores[s], is_sane)) return;
      throw Error(tr("boosting diverged in round {0}. Try a lower --lr", first / width + 1));
    });
  }

  Scored fitted;
  Scored validation;
  Ensemble::Parts parts;

 private:
  const BoostingTraining& training_;
  Bins bins_;
  std::vector<Slopes> slopes_;
  std::vector<std::optional<LeafwiseGrower>> growers_;
};

}  // namespace

BoostingFit fit_boosting(const BoostingTraining& training) {
  const Examples& examples = training.examples;
  Split split{with_weight(examples, training.rows)};
  if (training.early_stopping) {
    split = split_rows(split.kept, RowLabels::of(examples), training.validation_share,
                       Random(training.seed, Stream::validation));
  }
  Booster booster(training, split);
  BoostingFit fit{.rows = split};
  const auto validate = [&] {
    if (split.set_aside.empty()) return -HUGE_VAL;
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
        loss < best_loss - training.least_gain || split.set_aside.empty()) {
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
