#pragma once

#include <memory>

#include "models/model.h"
#include "models/shapley/query.h"
#include "models/trees/tree.h"

namespace workings {

// A decision tree, a random forest, or gradient-boosted trees.
class TreeEnsemble {
 public:
  struct Parts {
    size_t inputs = 0;
    size_t classes = 0;  // 0 for regression
    // Boosting adds the leaves that a row reaches to these initial scores; for classification the
    // sums are logits. Empty for a tree or a forest, which averages its leaves' values or class
    // proportions.
    std::vector<double> base_scores;
    std::vector<Tree> trees;

    bool is_boosted() const { return !base_scores.empty(); }
    // Binary boosting has a single logit.
    size_t scores() const {
      return is_boosted() ? base_scores.size() : std::max<size_t>(1, classes);
    }
  };

  explicit TreeEnsemble(Parts parts);

  const Parts& parts() const { return parts_; }
  size_t inputs() const { return parts_.inputs; }
  size_t outputs() const { return std::max<size_t>(1, parts_.classes); }
  bool gives_probabilities() const { return parts_.classes > 0; }
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows) const;
  // By TreeSHAP. The nodes' counts of training rows take the place of a background.
  ShapleyValues shapley_values(const ShapleyQuery& query) const;

  // Scores one row, without threads or allocation. Boosting can be limited to its first `trees`.
  void score(const double* row, std::span<double> scores, size_t trees = SIZE_MAX) const;

  // For a caller that has added up the leaves' values itself: `sums` holds those of some rows, from
  // position `first` on, and is turned into their scores.
  Predictions empty_predictions(size_t rows) const;
  void write_predictions(std::span<double> sums, size_t first, Predictions& out) const;

 private:
  class Layouts;

  void add_leaves(const double* row, double* sums, size_t trees) const;
  void begin(std::span<double> scores) const;
  void finish(std::span<double> scores) const;

  Parts parts_;
  std::shared_ptr<Layouts> layouts_;  // made on first use
};

// The sigmoid of a single logit, or the softmax of several.
void to_probabilities(std::span<const double> logits, std::span<double> probabilities);

}  // namespace workings
