#include "samples.h"

namespace workings::python {
namespace {

template <class Number>
Arrays borrow(const Array<Number, 2>& rows) {
  return DenseArray<Number>{span_of(rows), rows.shape(0), rows.shape(1)};
}

Arrays borrow(const SparseSamples& rows) {
  const auto& [starts, indices, values, cols] = rows;
  return SparseArray{span_of(starts), span_of(indices), span_of(values), cols};
}

Arrays borrow(const Columns& columns) {
  const auto view = [](const auto& cells) { return NumberView(cells.data(), cells.size()); };
  ColumnArrays arrays;
  for (const auto& column : columns) {
    if (const auto* coded = std::get_if<CodedColumn>(&column)) {
      arrays.emplace_back(CodedCells{std::visit(view, coded->first), coded->second});
    } else {
      arrays.emplace_back(std::visit(view, std::get<Numbers>(column)));
    }
  }
  return arrays;
}

}  // namespace

Arrays arrays_of(const Samples& samples) {
  return std::visit([](const auto& own) { return borrow(own); }, samples);
}

}  // namespace workings::python
