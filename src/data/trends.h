#pragma once

#include "data/inputs.h"

namespace workings {

// Revises a regression's robust transforms by what the training rows show of the target:
// - A heavy tail is compressed unless the target is clearly more linear in the raw column. For a
//   linear model it is the other way round, since people expect a line in their own columns.
// - A linear model extrapolates without limit along each column whose slope is clearly not zero.
void follow_trends(Schema& schema, const Table& table, const Rows& rows,
                   std::span<const double> targets, Extrapolation extrapolation);

}  // namespace workings
