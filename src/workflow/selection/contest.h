#pragma once

#include "workflow/compare_options.h"

namespace workings {

// What the candidates of a comparison share: the table, the common options and the folds. A large
// table's folds are those of a sample. It borrows the table.
class Contest {
 public:
  Contest(const Table& own_table, CompareOptions own_options, Notes& notes);
  Contest(const Contest&) = delete;
  Contest& operator=(const Contest&) = delete;

  const Folds& folds() const { return *folds_; }
  TrainOptions options_for(const OptionValues& own) const {
    return candidate_options(own, shared_);
  }
  // The same with this many epochs or rounds, if it has a Traits::length_option.
  TrainOptions options_for(OptionValues own, size_t length) const;
  size_t sample_size() const { return sample_size_; }
  bool is_sampled() const { return sample_.has_value(); }
  // The rows of the whole table that these rows of the folds are.
  Rows in_whole_table(Rows rows) const;

  // The folds' models then lack too many rows, or the latest ones, to be saved as they are.
  bool needs_all_rows() const { return is_sampled() || whole.split.kind == SplitKind::time; }
  // The ratio of all the rows to a fold's training rows.
  double growth() const;
  // How long it took to preprocess all the rows.
  double preprocessing_seconds() const { return preprocessing_seconds_; }

  const Table& table;
  CompareOptions options;
  TrainOptions common;  // as those of an ensemble
  TrainingSet whole;

 private:
  OptionValues shared_;
  size_t sample_size_ = 0;
  double preprocessing_seconds_ = 0;
  Rows sampled_rows_;
  std::optional<Table> sample_;
  std::optional<Folds> folds_;
};

}  // namespace workings
