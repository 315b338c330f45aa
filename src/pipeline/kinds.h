#pragma once

#include "pipeline/fit.h"

namespace workings {

// What the pipeline must know about a kind of model.
struct Kind {
  std::vector<std::string> options;  // that it takes, of the groups from `network` on
  std::optional<Task> task;          // if it can do only one
  bool scales_target = false;        // in regression
  Fit (*fit)(const FitRequest&, Notes&);
  Text (*describe)(const Model&);
  OptionValues defaults;  // where they differ from the options' own
};

const Kind& kind_of(ModelKind kind);

// "4 → 128 relu → 3 softmax; 1027 parameters"
Text describe_model(const Pipeline& pipeline);

// A name for each column of Predictions::scores.
std::vector<std::string> score_names(const Pipeline& pipeline);

}  // namespace workings
