#pragma once

#include "data/read_options.h"

namespace workings {

using Cells = std::vector<std::string>;

struct Record {
  Cells cells;
  size_t line = 0;
  size_t empty_above = 0;  // rows
};

// The first records of a file, without the blank ones.
using Sample = std::vector<Record>;

// Where a table lies in a sample. Other records above its data are titles, units and the like.
struct Layout {
  std::optional<size_t> header;
  size_t first_data = 0;
  size_t width = 0;
  size_t least_fields = 0;  // a record may lack the columns that are always empty
};

// Works out whatever the options leave open.
Layout find_layout(const Sample& sample, const ReadOptions& options);

// The width of most of the records; of two as common, the larger.
size_t usual_width(const std::vector<size_t>& widths);

}  // namespace workings
