#pragma once

#include <vector>

#include "files/source.h"

namespace workings {

// The header of an IDX or NumPy file.
struct ArrayHeader {
  bool is_idx = false;
  std::vector<size_t> shape;  // the first dimension is the rows
  char type = 'u';            // NumPy's letter: b, u, i, f, S or U
  size_t item_bytes = 1;
  bool big_endian = false;
  bool by_columns = false;

  size_t rows() const { return shape[0]; }
  size_t width() const;
};

bool looks_like_array(std::string_view first_bytes);
ArrayHeader read_array_header(ByteSource& source);

// Throws if the file ends first.
std::vector<uint8_t> read_array_bytes(ByteSource& source, size_t count);

}  // namespace workings
