#pragma once

#include "pipeline/pipeline.h"

// How an ensemble's members answer. In all of these, `match` is for the ensemble's own schema.
namespace workings {

// Where the table holds the inputs of one of the ensemble's models.
ColumnMatch match_for_member(const Schema& ensemble, const ColumnMatch& match, const Schema& own,
                             const Table& table);

// Calls `use(member, model, its predictions for the rows)` for each model. The rows are encoded
// once for each different schema.
void for_each_answer(const Pipeline& ensemble, const Table& table, const ColumnMatch& match,
                     const Rows& rows, FunctionRef<void(size_t, size_t, const Predictions&)> use);

// The features of its Blend, for these rows alone.
RawFeatures member_answers(const Pipeline& ensemble, const Table& table, const ColumnMatch& match,
                           const Rows& rows);

// For making those features from each model's predictions: zeros, and what one model adds.
RawFeatures no_member_answers(const Pipeline& ensemble, size_t rows);
void add_member_answers(const Pipeline& ensemble, size_t member, const Predictions& own,
                        size_t first_row, RawFeatures& answers);

// The ensemble with only those models that have not seen this fold's rows.
Pipeline with_models_of_fold(Pipeline ensemble, size_t fold);

}  // namespace workings
