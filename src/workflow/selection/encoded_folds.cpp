#include "workflow/selection/encoded_folds.h"

#include <algorithm>

namespace workings {
namespace {

// About the most that a fold can take, with what the fits keep: the trees' distinct values, ranks
// and bins, or an SVM's solutions for a few kernels.
size_t bytes_of(const Examples& examples) {
  const Features& features = examples.features;
  const size_t rows = row_count(features);
  const auto* sparse = std::get_if<SparseRows<float>>(&features);
  const size_t cells = sparse != nullptr ? sparse->values.size() : rows * feature_count(features);
  if (std::holds_alternative<RawFeatures>(features)) return 21 * cells + 100 * rows;
  return 8 * cells + (160 + 64 * examples.classes) * rows;
}

}  // namespace

EncodedFolds::Entry* EncodedFolds::find(const TrainingSetOptions& options, const Schema* fixed) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& own) { return own.fixed == fixed && own.options == options; });
  return found == entries_.end() ? nullptr : &*found;
}

std::shared_ptr<EncodedFold> EncodedFolds::get(const Table& table, const std::vector<Split>& folds,
                                               size_t fold, const TrainOptions& options,
                                               const Schema* fixed) {
  const TrainingSetOptions wanted = options.for_training_set();
  std::unique_lock lock(mutex_);
  if (const Entry* entry = find(wanted, fixed); entry != nullptr && entry->folds[fold]) {
    check_against_target(options, entry->folds[fold]->set);
    return entry->folds[fold];
  }
  lock.unlock();
  Notes repeated;
  auto encoded = std::make_shared<EncodedFold>(
      EncodedFold{make_training_set(table, options, fixed, repeated, &folds[fold])});
  lock.lock();
  if (find(wanted, fixed) == nullptr) {
    const size_t bytes = bytes_ + folds.size() * bytes_of(encoded->set.examples);
    // The rest of the memory is for the fits themselves.
    if (static_cast<double>(bytes) > std::min(1e9, memory_limit() / 8)) return encoded;
    bytes_ = bytes;
    entries_.push_back({wanted, fixed, std::vector<std::shared_ptr<EncodedFold>>(folds.size())});
  }
  return find(wanted, fixed)->folds[fold] = encoded;
}

}  // namespace workings
