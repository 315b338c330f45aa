#include "containers/compound_file.h"

#include <cstdint>

namespace workings {
namespace {

struct Sectors {
  std::string_view bytes;
  size_t size = 0;
  std::string successors;  // the FAT: each sector's successor, in four bytes

  std::string_view operator[](size_t sector) const {
    return bytes.substr(std::min(sector * size, bytes.size()), size);
  }

  // The last sector's successor is out of range. A chain that loops is cut off.
  std::string chain(size_t sector) const {
    std::string joined;
    for (;
         4 * sector < successors.size() && !(*this)[sector].empty() && joined.size() < bytes.size();
         sector = number_at<uint32_t>(successors, 4 * sector))
      joined += (*this)[sector];
    return joined;
  }
};

// The header lists the FAT's first sectors, and a chain of DIFAT sectors lists the rest.
Sectors sectors_of(std::string_view file) {
  const size_t size = number_at<uint16_t>(file, 30) == 12 ? 4096 : 512;
  Sectors sectors{file.substr(size), size};
  std::string list(file.substr(76, 436));
  for (std::string_view more = sectors[number_at<uint32_t>(file, 68)];
       more.size() == size && list.size() < file.size();
       more = sectors[number_at<uint32_t>(more, size - 4)])
    list += more.substr(0, size - 4);
  for (size_t at = 0; at < list.size() && sectors.successors.size() < file.size(); at += 4)
    sectors.successors += sectors[number_at<uint32_t>(list, at)];
  return sectors;
}

}  // namespace

std::string compound_stream(std::string_view file, std::string_view name) {
  constexpr size_t entry_bytes = 128;
  constexpr size_t min_large_stream = 4096;
  if (file.size() < (number_at<uint16_t>(file, 30) == 12 ? 4096 : 512)) return "";
  const Sectors sectors = sectors_of(file);
  const std::string directory = sectors.chain(number_at<uint32_t>(file, 48));
  std::string wide_name;
  for (const char c : name) wide_name += {c, '\0'};
  wide_name.append(2, '\0');
  for (size_t at = 0; at < directory.size(); at += entry_bytes) {
    if (!std::string_view(directory).substr(at).starts_with(wide_name)) continue;
    const size_t first = number_at<uint32_t>(directory, at + 116);
    const size_t size = number_at<uint32_t>(directory, at + 120);
    if (size >= min_large_stream) return sectors.chain(first).substr(0, size);
    // Small streams lie in mini sectors, inside the stream of the directory's first entry.
    const std::string small = sectors.chain(number_at<uint32_t>(directory, 116));
    return Sectors{small, 64, sectors.chain(number_at<uint32_t>(file, 60))}.chain(first).substr(
        0, size);
  }
  return "";
}

}  // namespace workings
