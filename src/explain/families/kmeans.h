#pragma once

#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const Centroids& model, const RowSubject& subject, Worksheet&& earlier);
ReplayedStep replay_step(const Centroids& model, const Pipeline& pipeline,
                         const ReplayRequest& request);

}  // namespace workings
