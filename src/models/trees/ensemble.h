#pragma once

#include "models/model.h"
#include "models/trees/tree.h"

namespace workings {

// A lone tree, a forest, or boosted trees. A row's scores are the sum of the leaves that it
// reaches.
class Ensemble final : public Model {
 public:
  struct Parts {
    size_t inputs = 0;
    size_t classes = 0;  // 0 for regression
    // Boosting's scores start from these, and are log-odds. Without them, the scores are a mean
    // over the trees, of values or of the classes' shares.
    std::vector<double> start;
    std::vector<Tree> trees;

    bool is_boosted() const { return !start.empty(); }
    // In boosting, two classes share one.
    size_t scores() const { return is_boosted() ? start.size() : std::max<size_t>(1, classes); }
  };

  explicit Ensemble(Parts parts) : parts_(std::move(parts)) {}

  const Parts& parts() const { return parts_; }
  size_t inputs() const override { return parts_.inputs; }
  size_t outputs() const override { return std::max<size_t>(1, parts_.classes); }
  bool gives_probabilities() const override { return parts_.classes > 0; }
  std::string weights_hash() const override;
  Predictions predict(const Features& features, std::span<const Row> rows) const override;

  // The scores of one row, with no threads or allocation. Boosting may stop after some `trees`.
  void score(const double* row, std::span<double> scores, size_t trees = SIZE_MAX) const;

 private:
  void begin(std::span<double> scores) const;
  void finish(std::span<double> scores) const;
  void answer(std::span<const double> scores, size_t position, Predictions& out) const;

  Parts parts_;
};

// From boosting's scores to a probability for each class.
void to_probabilities(std::span<const double> scores, std::span<double> probabilities);

}  // namespace workings
