#pragma once

#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const LinearModel& model, const RowSubject& subject,
                           Worksheet&& earlier);
std::optional<Worksheet> learning_sheet(const LinearModel& model, const RowSubject& subject);
ReplayedStep replay_step(const LinearModel& model, const Pipeline& pipeline,
                         const ReplayRequest& request);

}  // namespace workings
