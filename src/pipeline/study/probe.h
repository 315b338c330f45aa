#pragma once

#include "pipeline/study/study.h"

// Rows that are made up to ask a model questions. Whatever the model takes, they are held as
// RawFeatures.
namespace workings {

// Wider rows are too many to fill in.
inline constexpr size_t max_probed_features = 5000;

RawFeatures copy_for_probing(const Features& features, const Rows& rows);

// An embedding follows from its number, so a row that is made up must not choose it freely.
RawFeatures without_embeddings(const Schema& schema, const RawFeatures& rows);
RawFeatures with_embeddings(const Schema& schema, const RawFeatures& rows);

// As the pipeline would predict with this model in place of its own.
Predictions probe(const Pipeline& pipeline, const Model& model, const RawFeatures& rows,
                  std::span<const double> offsets = {});

}  // namespace workings
