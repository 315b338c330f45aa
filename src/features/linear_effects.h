#pragma once

#include "features/inputs.h"

namespace workings {

// Revises a regression's robust transforms, using the targets of the training rows. A heavy tail is
// compressed unless the target is clearly more linear in the raw column. For a linear model the
// default is the opposite, since people expect a line in their own units. A linear model also
// extrapolates without limit along each column whose slope is clearly not zero.
void follow_linear_effects(Schema& schema, const Table& table, const Rows& rows,
                           std::span<const double> targets, Extrapolation extrapolation);

}  // namespace workings
