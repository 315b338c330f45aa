#pragma once

#include <map>

#include "features/inputs.h"
#include "features/match.h"

// The transforms that learn from the target. If a training row's features came from its own target,
// the model would trust them more than they deserve on new rows. So each training row gets its
// features from a transform that was fitted on the other folds, or under a split in time on earlier
// rows where there are any. All other rows get theirs from the saved transform, which was fitted on
// every training row.
namespace workings {

// See transform.h.
class EncodedTargets {
 public:
  // Of the commonest classes; two classes need only one.
  EncodedTargets(const FittingRows& fitting, size_t max_classes);

  const std::vector<size_t>& classes() const { return classes_; }
  size_t size() const { return classes_.size(); }
  double value(Row row, size_t t) const { return scalings_[t].apply(unscaled(row, t)); }

 private:
  double unscaled(Row row, size_t t) const;

  const FittingRows& fitting_;
  std::vector<size_t> classes_;
  std::vector<Scaling> scalings_;
};

// For each input that has such a transform, its features for every row of the table.
using OutOfFold = std::map<size_t, Matrix>;

// Finishes fitting those transforms.
OutOfFold fit_out_of_fold(Schema& schema, const Table& table, const ColumnMatch& match,
                          const FittingRows& fitting);
// For a schema that is fitted already. It is empty unless these are the rows that it learnt from.
OutOfFold repeat_out_of_fold(const Schema& schema, const Table& table, const ColumnMatch& match,
                             const FittingRows& fitting);

// Adds one row's TextScores to `scores`.
void add_text_scores(const SparseRows<float>& terms, size_t row, std::span<const float> weights,
                     std::span<float> scores);

}  // namespace workings
