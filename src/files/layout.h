#pragma once

#include <algorithm>

#include "files/read_options.h"

namespace workings {

using Cells = std::vector<std::string>;

struct Record {
  Cells cells;
  size_t line = 0;
  size_t empty_above = 0;  // rows
};

// The first records of a file, without the blank ones.
using Sample = std::vector<Record>;

// Where the table lies in a sample. Other records above its data are titles, units and the like.
struct Layout {
  std::optional<size_t> header;
  size_t first_data = 0;
  size_t width = 0;
  size_t min_fields = 0;  // a record may lack the columns that are always empty
};

// Infers whatever the options leave open.
Layout find_layout(const Sample& sample, const ReadOptions& options);

// Whether two rows are equal, ignoring the byte-order mark that an appended file starts with.
template <class Texts>
bool is_same_row(const Texts& later, const Cells& first) {
  if (later.size() != first.size() || later.back() != std::string_view(first.back())) return false;
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  std::string_view start = later[0];
  if (start.starts_with(mark)) start.remove_prefix(mark.size());
  return (start == first[0] || start == '"' + first[0] + '"') &&
         std::equal(first.begin() + 1, first.end(), later.begin() + 1);
}

// The most common width; in a tie, the larger.
size_t usual_width(const std::vector<size_t>& widths);

}  // namespace workings
