#include "families/network/row_predictor.h"

#include <algorithm>
#include <cmath>

#include "features/in_memory.h"

namespace workings {

RowPredictor::RowPredictor(const Schema& schema, const Model& model)
    : schema_(schema), network_(schema.is_all_numeric() ? model.find<Network>() : nullptr) {
  if (network_ != nullptr) idle_.push_back(take());
}

std::unique_ptr<LoneRow> RowPredictor::take() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<LoneRow>(*network_);
  std::unique_ptr<LoneRow> own = std::move(idle_.back());
  idle_.pop_back();
  return own;
}

bool RowPredictor::predict(std::span<const double> row,
                           FunctionRef<void(double, const Matrix&)> use) const {
  if (network_ == nullptr) return false;
  const auto give_back = [this](LoneRow* used) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace_back(used);
  };
  const std::unique_ptr<LoneRow, decltype(give_back)> own(take().release(), give_back);
  if (!encode_rows(schema_, row.data(), own->features())) return false;
  const Predictions& found = own->predict();
  if (!std::ranges::all_of(std::span(found.scores.view().data, found.scores.cols()),
                           [](float score) { return std::isfinite(score); }))
    return false;
  const Target& target = schema_.target;
  use(target.task == Task::regression ? target.finish(target.scaling.undo(found.values[0]), 0)
                                      : found.values[0],
      found.probabilities);
  return true;
}

}  // namespace workings
