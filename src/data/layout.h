#pragma once

#include "data/read.h"

namespace workings {

struct Layout {
  char delimiter = ',';
  bool has_header = false;
};

// Works out, from the start of a delimited text, whatever the options leave open.
Layout find_layout(std::string_view head, const ReadOptions& options);

}  // namespace workings
