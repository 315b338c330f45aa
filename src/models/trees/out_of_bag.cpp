#include "models/trees/out_of_bag.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace workings {
namespace {

size_t block_for(size_t rows) { return std::min<size_t>(8192, divide_up(rows, thread_count())); }

}  // namespace

std::vector<double> predict_out_of_bag(const Examples& examples, const Rows& rows,
                                       const TreeEnsemble::Parts& parts, std::vector<Bag>& bags,
                                       std::span<double> mean_scores) {
  const size_t count = rows.size();
  const size_t width = parts.scores();
  const size_t block = block_for(count);
  std::vector<double> predictions(count, NAN);
  parallel_queue(divide_up(count, block), [&](size_t task, size_t) {
    const Range own{task * block, std::min(count, (task + 1) * block)};
    std::vector<double> sums(own.size() * width);
    std::vector<size_t> voters(own.size());
    Rows places(own.size());
    Rows unseen_rows(own.size());
    std::vector<uint32_t> leaves(own.size());
    for (size_t t = 0; t < parts.trees.size(); ++t) {
      size_t unseen = 0;
      for (Row i = 0; i < own.size(); ++i) {
        places[unseen] = i;
        unseen_rows[unseen] = rows[own.begin + i];
        unseen += bags[t].is_drawn[own.begin + i] ? 0 : 1;
      }
      find_leaves(parts.trees[t], examples.features, {unseen_rows.data(), unseen}, leaves);
      for (size_t r = 0; r < unseen; ++r) {
        ++voters[places[r]];
        parts.trees[t].add_values(leaves[r], &sums[places[r] * width]);
        if (!bags[t].leaves.empty()) bags[t].leaves[own.begin + places[r]] = leaves[r];
      }
    }
    for (size_t i = 0; i < own.size(); ++i) {
      if (voters[i] == 0) continue;
      const double* scores = &sums[i * width];
      for (size_t s = 0; s < width && !mean_scores.empty(); ++s)
        mean_scores[rows[own.begin + i] * width + s] = scores[s] / static_cast<double>(voters[i]);
      predictions[own.begin + i] =
          parts.classes == 0
              ? scores[0] / static_cast<double>(voters[i])
              : static_cast<double>(std::max_element(scores, scores + width) - scores);
    }
  });
  return predictions;
}

Predictions predict_from_leaves(const TreeEnsemble& forest, const std::vector<Bag>& bags) {
  const size_t count = bags[0].leaves.size();
  const size_t width = forest.parts().scores();
  const size_t block = block_for(count);
  Predictions predictions = forest.empty_predictions(count);
  parallel_queue(divide_up(count, block), [&](size_t task, size_t) {
    const Range own{task * block, std::min(count, (task + 1) * block)};
    std::vector<double> sums(own.size() * width);
    for (size_t t = 0; t < bags.size(); ++t) {
      const Tree& tree = forest.parts().trees[t];
      for (size_t i = 0; i < own.size(); ++i)
        tree.add_values(bags[t].leaves[own.begin + i], &sums[i * width]);
    }
    forest.write_predictions(sums, own.begin, predictions);
  });
  return predictions;
}

std::optional<double> score_predictions(const Examples& examples, const Rows& rows,
                                        const std::vector<double>& predictions) {
  double count_predicted = 0;
  double mean = 0;
  double total_squares = 0;
  double errors = 0;
  for (size_t i = 0; i < predictions.size(); ++i) {
    if (std::isnan(predictions[i])) continue;
    const double target = examples.targets[rows[i]];
    const double error = predictions[i] - target;
    errors += examples.classes == 0 ? error * error : static_cast<double>(error != 0);
    const double deviation = target - mean;
    mean += deviation / ++count_predicted;
    total_squares += deviation * (target - mean);
  }
  const double baseline = examples.classes == 0 ? total_squares : count_predicted;
  return baseline > 0 ? std::optional(1 - errors / baseline) : std::nullopt;
}

}  // namespace workings
