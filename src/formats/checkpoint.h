#pragma once

#include "pipeline/pipeline.h"

namespace workings {

// A checkpoint is a model file with more in it, so any command can load it as a model.
std::string write_checkpoint(const Checkpoint& checkpoint);
Checkpoint read_checkpoint(std::string_view bytes, const std::string& file);

}  // namespace workings
