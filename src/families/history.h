#pragma once

#include <algorithm>

#include "base/split.h"
#include "models/model.h"

namespace workings {

// Copies of a model on its way, for a report. Keeping them changes no bit of the result.
struct History {
  struct Stage {
    size_t count;  // of epochs, rounds or trees so far
    std::shared_ptr<const Model> model;
  };

  std::vector<Stage> stages;  // by rising count, with the kept one and the last
  size_t kept = 0;            // the count of the model that was saved
  Split rows;                 // those that it learnt from, and any that stopped it early
  Rows support;               // of an SVM

  // Copies are made at counts that grow by this factor.
  bool is_due(size_t count, double factor) const {
    return stages.empty() ||
           static_cast<double>(count) >= std::max(static_cast<double>(stages.back().count) * factor,
                                                  static_cast<double>(stages.back().count + 1));
  }
  // In its place, and instead of one of that count.
  void add(size_t count, std::shared_ptr<const Model> model) {
    std::erase_if(stages, [&](const Stage& stage) { return stage.count == count; });
    stages.insert(std::ranges::lower_bound(stages, count, {}, &Stage::count),
                  {count, std::move(model)});
  }
};

}  // namespace workings
