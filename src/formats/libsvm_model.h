#pragma once

#include "pipeline/pipeline.h"

// A LIBSVM model file as a pipeline.
namespace workings {

bool looks_like_libsvm_model(std::string_view bytes);

// Its inputs are the indices from 1, or from 0 if a vector uses that, up to the largest used.
Pipeline read_libsvm_model(std::string_view bytes, const std::string& file);

// Throws, with a remedy, for whatever the format cannot carry.
std::string write_libsvm_model(const Pipeline& pipeline);

}  // namespace workings
