#include "workflow/selection/encoded_folds.h"

namespace workings {
namespace {

// An upper bound, with room for what the fits keep.
size_t bytes_of(const Features& features) {
  const auto* sparse = std::get_if<SparseRows<float>>(&features);
  const size_t cells =
      sparse != nullptr ? sparse->values.size() : row_count(features) * feature_count(features);
  return 12 * cells + 100 * row_count(features);
}

}  // namespace

std::shared_ptr<EncodedFold> EncodedFolds::get(const Table& table, const Split& fold,
                                               const TrainOptions& options, const Schema* fixed) {
  const TrainingSetOptions wanted = options.for_training_set();
  std::unique_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.fold != &fold || entry.fixed != fixed || entry.options != wanted) continue;
    check_against_target(options, entry.encoded->set);
    return entry.encoded;
  }
  lock.unlock();
  Notes repeated;
  auto encoded = std::make_shared<EncodedFold>(
      EncodedFold{make_training_set(table, options, fixed, repeated, &fold)});
  const size_t bytes = bytes_of(encoded->set.examples.features);
  // The rest of the memory is for the fits themselves.
  const double limit = std::min(1e9, memory_limit() / 8);
  lock.lock();
  if (static_cast<double>(bytes_ + bytes) > limit) return encoded;
  bytes_ += bytes;
  entries_.push_back({&fold, wanted, fixed, encoded});
  return encoded;
}

}  // namespace workings
