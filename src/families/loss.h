#pragma once

#include "families/family.h"
#include "models/loss_options.h"

// What the families that take --loss share.
namespace workings {

void bind_loss(LossOptions& options, OptionList& list);
// --quantile alone chooses the quantile loss.
void complete_loss(LossOptions& options);
// Adds what the loss needs of the target.
InputNeeds with_loss(InputNeeds needs, const LossOptions& options);

}  // namespace workings
