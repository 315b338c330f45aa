#pragma once

#include <mutex>

#include "families/options.h"
#include "models/fit_cache.h"

namespace workings {

// One fold, preprocessed for some kinds of model, with whatever their fits have prepared from it.
struct EncodedFold {
  TrainingSet set;
  FitCache cache;
};

// Candidates that need the same preprocessing share it, as far as a limit on memory allows.
class EncodedFolds {
 public:
  // `fixed` is as for make_training_set. Different folds may be asked for at the same time.
  std::shared_ptr<EncodedFold> get(const Table& table, const std::vector<Split>& folds, size_t fold,
                                   const TrainOptions& options, const Schema* fixed);

 private:
  // One way of preprocessing. Either all its folds are kept, or none.
  struct Entry {
    TrainingSetOptions options;
    const Schema* fixed;
    std::vector<std::shared_ptr<EncodedFold>> folds;
  };

  Entry* find(const TrainingSetOptions& options, const Schema* fixed);

  std::mutex mutex_;
  std::vector<Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace workings
