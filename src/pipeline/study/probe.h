#pragma once

#include "pipeline/study/study.h"

// Rows that are made up to ask a model questions. Whatever the model takes, they are held as
// RawFeatures.
namespace workings {

// Wider rows are too many to fill in.
inline constexpr size_t max_probed_features = 5000;

RawFeatures copy_for_probing(const Features& features, const Rows& rows);

// As the pipeline would predict with this model in place of its own.
Predictions probe(const Pipeline& pipeline, const Model& model, const RawFeatures& rows,
                  std::span<const double> offsets = {});

struct Importance {
  Range inputs;  // one, unless there are very many
  double
      drop;  // how much worse the study's metric is when those are shuffled among the scored rows
};

// The largest first.
std::vector<Importance> permutation_importance(const Study& study);

}  // namespace workings
