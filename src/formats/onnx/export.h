#pragma once

#include "pipeline/pipeline.h"

namespace workings {

// The preprocessing, the model and the labels as one ONNX file, of opset 17.
std::string write_onnx(const Pipeline& pipeline);

}  // namespace workings
