#pragma once

#include "data/source.h"
#include "data/table.h"

namespace workings {

bool looks_like_idx(std::string_view first_bytes);

// MNIST's format: an array of unsigned bytes with a row per image. `labels_path` may be empty.
Table read_idx(ByteSource& images, const std::string& labels_path);

}  // namespace workings
