#pragma once

#include "base/json.h"
#include "explain/family.h"

namespace workings {

Worksheet prediction_sheet(const Network& model, const RowSubject& subject, Worksheet&& earlier);
std::optional<Worksheet> learning_sheet(const Network& model, const RowSubject& subject);
ReplayedStep replay_step(const Network& model, const Pipeline& pipeline,
                         const ReplayRequest& request);
Insights insights_into(const Network& model, const Study& study, const Source& source);

// An optimizer's state as a lesson writes it: a row for each neuron, layer after layer, with its
// weights and then any bias.
Buffer read_optimizer_buffer(const JsonReader& node, const Model& model);

}  // namespace workings
