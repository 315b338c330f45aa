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

// The ensemble with only each member's last model, which has not seen the last fold's rows.
Pipeline with_last_models(Pipeline ensemble);

}  // namespace workings
