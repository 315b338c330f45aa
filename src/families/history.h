#pragma once

#include <algorithm>

#include "base/split.h"
#include "families/model.h"

namespace workings {

// Snapshots of a model during its training, for a report. Taking them does not change the result.
struct History {
  enum class Unit { epochs, rounds, trees };
  struct Stage {
    size_t count;  // the number of units trained so far
    Model model;
  };

  Unit unit = Unit::epochs;
  std::vector<Stage> stages;  // by rising count; they include the saved model and the last
  size_t kept = 0;            // the count of the model that was saved
  Split rows;                 // the training rows, and any validation rows for early stopping
  Rows support;               // the rows that became support vectors, if the model has any
  Text overfitting_remedy;    // empty if longer training cannot make this model overfit

  size_t kept_stage() const {
    return std::ranges::find(stages, kept, &Stage::count) - stages.begin();
  }
  // "epoch 12", "round 12" or "12 trees".
  Text stage_name(size_t count) const {
    if (unit == Unit::trees) return tr("{0:tree|trees}", count);
    return unit == Unit::rounds ? tr("round {0}", count) : tr("epoch {0}", count);
  }
  // Snapshots are taken at counts that grow by this factor.
  bool is_due(size_t count, double factor) const {
    return stages.empty() ||
           static_cast<double>(count) >= std::max(static_cast<double>(stages.back().count) * factor,
                                                  static_cast<double>(stages.back().count + 1));
  }
  // It replaces any snapshot with the same count.
  void add(size_t count, Model model) {
    std::erase_if(stages, [&](const Stage& stage) { return stage.count == count; });
    stages.insert(std::ranges::lower_bound(stages, count, {}, &Stage::count),
                  {count, std::move(model)});
  }
};

}  // namespace workings
