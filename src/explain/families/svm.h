#pragma once

#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const Svm& model, const RowSubject& subject, Worksheet&& earlier);
ReplayedStep replay_step(const Svm& model, const Pipeline& pipeline, const ReplayRequest& request);
Insights insights_into(const Svm& model, const Study& study, const Source& source);

}  // namespace workings
