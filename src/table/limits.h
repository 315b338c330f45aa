#pragma once

#include <cstddef>

// Well above real use. docs/data.md states them.
namespace workings::limits {

inline constexpr size_t columns = 200'000;
inline constexpr size_t rows = 2'000'000'000;
inline constexpr size_t cell_mb = 1;
inline constexpr size_t line_mb = 64;
inline constexpr size_t classes = 10'000;
inline constexpr size_t sparse_index = 100'000'000;
// Gzipped data may unpack to this many times its size, or to `unpacked_mb` in any case.
inline constexpr size_t packing_ratio = 500;
inline constexpr size_t unpacked_mb = 64;
inline constexpr size_t workbook_mb = 1024;

}  // namespace workings::limits
