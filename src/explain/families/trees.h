#pragma once

#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const TreeEnsemble& model, const RowSubject& subject,
                           Worksheet&& earlier);
ReplayedStep replay_step(const TreeEnsemble& model, const Pipeline& pipeline,
                         const ReplayRequest& request);

}  // namespace workings
