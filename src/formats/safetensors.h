#pragma once

#include "formats/tensors.h"

namespace workings {

// The container: a header's length in 8 bytes, the header as JSON, then the tensors' bytes.
struct Safetensors {
  std::map<std::string, std::string> metadata;
  Tensors tensors;
};

bool looks_like_safetensors(std::string_view bytes);
std::string write_safetensors(const Safetensors& content);
Safetensors read_safetensors(std::string_view bytes, const std::string& file);

Error damaged_model(const std::string& file);

}  // namespace workings
