#include "models/recorder.h"

#include <algorithm>

namespace workings {

void Recorder::keep(const std::string& name, ConstView rows) {
  Kept& kept = buffers_[name];
  kept.values.insert(kept.values.end(), rows.storage().begin(), rows.storage().end());
  kept.rows += rows.rows;
  kept.cols = rows.cols;
}

void Recorder::keep(const std::string& name, std::span<const float> row) {
  Matrix copy(1, row.size());
  std::ranges::copy(row, copy.view().data);
  keep(name, copy.view());
}

ConstView Recorder::operator[](const std::string& name) const {
  const Kept& kept = buffers_.at(name);
  return {kept.values.data(), kept.rows, kept.cols};
}

View Recorder::edit(const std::string& name) {
  Kept& kept = buffers_.at(name);
  return {kept.values.data(), kept.rows, kept.cols};
}

}  // namespace workings
