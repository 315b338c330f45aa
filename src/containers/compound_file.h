#pragma once

#include <algorithm>
#include <cstring>
#include <string>

// Microsoft's compound file format, which stores named streams in chains of sectors, like a FAT
// file system.
namespace workings {

// A little-endian number. Bytes beyond the end count as zeros.
template <class Number>
Number number_at(std::string_view bytes, size_t at) {
  Number number{};
  if (at < bytes.size())
    std::memcpy(&number, &bytes[at], std::min(sizeof number, bytes.size() - at));
  return number;
}

// The stream of that name; empty if there is none.
std::string compound_stream(std::string_view file, std::string_view name);

}  // namespace workings
