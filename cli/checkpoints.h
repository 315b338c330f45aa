#pragma once

#include "command.h"
#include "workflow/train.h"

// --checkpoint and --resume.
namespace workings::cli {

std::vector<Parameter> checkpoint_parameters();

// With --resume, also gives the arguments the run's own options.
std::optional<Checkpoint> load_checkpoint(Arguments& arguments);

// Throws, before any work is done, if they cannot go with the other options.
void check_checkpoint_options(const Arguments& arguments, const TrainOptions& options);

// Has the training write checkpoints, if they are asked for.
void keep_checkpoints(const Arguments& arguments, TrainRequest& request, Notes& notes);

}  // namespace workings::cli
