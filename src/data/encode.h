#pragma once

#include "data/match.h"
#include "data/target.h"

namespace workings {

// Every row of the table as a model's features: missing cells filled, categories one-hot,
// numbers scaled. Sparse rows stay sparse, and images stay bytes.
Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes);

}  // namespace workings
