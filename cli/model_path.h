#pragma once

#include "command.h"
#include "pipeline/pipeline.h"

// Where `train` and `compare` save their model.
namespace workings::cli {

// That of -o, or STEM.KIND.safetensors. It also checks --report and --test-labels, so it is called
// once before the training too.
std::string model_path(const Arguments& arguments, const Kind& kind);

// Gives the name that it used. Without -o, a model of another target or file is not replaced.
std::string save_trained(const Arguments& arguments, const Table& table, Pipeline pipeline,
                         Notes& notes);

// Under that name if it is free, and else beside it. Gives the name.
std::string save_unfinished(const Pipeline& pipeline, const std::string& path);

}  // namespace workings::cli
