#pragma once

#include "base/examples.h"

// Trees only compare values, so they read features of any type as they are stored.
namespace workings {

template <class Cell>
struct RowMajorCells {
  const Cell* values;
  size_t width;

  const Cell* operator[](size_t row) const { return values + row * width; }
};

struct ColumnMajorCells {
  struct RowView {
    const NumberView* columns;
    size_t row;

    double operator[](size_t feature) const { return columns[feature][row]; }
  };
  const NumberView* columns;

  RowView operator[](size_t row) const { return {columns, row}; }
};

// Calls `use(cells)`, where `cells[row][feature]` is a value.
template <class Use>
auto with_cells(const Features& features, const Use& use) {
  const auto use_rows = [&]<class Cell>(const Cell* values) {
    return use(RowMajorCells<Cell>{values, feature_count(features)});
  };
  if (const auto* raw = std::get_if<RawFeatures>(&features)) return use_rows(raw->values.data());
  if (const auto* borrowed = std::get_if<BorrowedFeatures>(&features))
    return std::visit(use_rows, borrowed->values);
  if (const auto* by_column = std::get_if<ColumnFeatures>(&features))
    return use(ColumnMajorCells{by_column->columns.data()});
  return use_rows(std::get<ByteFeatures>(features).bytes->data());
}

// The number of a categorical feature's levels, or 0 for a numeric one.
inline size_t level_count(const Features& features, size_t feature) {
  if (const auto* raw = std::get_if<RawFeatures>(&features)) return raw->levels[feature];
  const auto* by_column = std::get_if<ColumnFeatures>(&features);
  return by_column != nullptr ? by_column->levels[feature] : 0;
}

}  // namespace workings
