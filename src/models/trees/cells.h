#pragma once

#include "base/examples.h"

// Trees only compare values, so they read features of any type as they are stored.
namespace workings {

// Calls `use` with a pointer to the features' values, row by row.
template <class Use>
auto with_cells(const Features& features, const Use& use) {
  if (const auto* raw = std::get_if<RawFeatures>(&features)) return use(raw->values.data());
  if (const auto* borrowed = std::get_if<BorrowedFeatures>(&features))
    return std::visit(use, borrowed->values);
  return use(std::get<ByteFeatures>(features).bytes->data());
}

// The number of a categorical feature's levels, or 0 for a numeric one.
inline size_t level_count(const Features& features, size_t feature) {
  const auto* raw = std::get_if<RawFeatures>(&features);
  return raw != nullptr ? raw->levels[feature] : 0;
}

}  // namespace workings
