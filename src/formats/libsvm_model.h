#pragma once

#include "pipeline/pipeline.h"

// A LIBSVM model file as a pipeline.
namespace workings {

bool looks_like_libsvm_model(std::string_view bytes);

// The inputs are the feature indices from 1 (or 0, if a support vector uses it) to the largest
// used.
Pipeline read_libsvm_model(std::string_view bytes, const std::string& file);

// Throws, with advice, if the pipeline has something that the format cannot store.
std::string write_libsvm_model(const Pipeline& pipeline);

}  // namespace workings
