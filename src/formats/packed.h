#pragma once

#include <nlohmann/json.hpp>

#include "formats/tensors.h"

namespace workings {

// What our safetensors files hold, under a version and a checksum.
struct Packed {  // NOLINT(bugprone-exception-escape): an empty Json throws nothing
  Json document;
  Tensors tensors;
};

std::string write_packed(Packed packed);
Packed read_packed(std::string_view bytes, const std::string& file);

Text too_new(const Text& version);

}  // namespace workings
