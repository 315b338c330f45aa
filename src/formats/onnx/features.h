#pragma once

#include "features/schema.h"
#include "formats/onnx/graph.h"

namespace workings::onnx {

struct Inputs {
  Value features;
  std::optional<Value> offset;  // of the target's trend
};

// A graph's inputs, which hold the cells of a table.
class TableCells {
 public:
  // Declares the inputs of the first schema, in types that suit all the schemas. There is one
  // matrix if all are numbers, and else an input for each column.
  TableCells(const std::vector<const Schema*>& schemas, Graph& graph);

  // What one of those schemas makes of them.
  Inputs inputs_for(const Schema& schema) const;

 private:
  Ints positions_of(const Schema& schema) const;

  std::vector<std::string> names_;
  std::optional<Value> matrix_;
  std::vector<Value> columns_;
};

}  // namespace workings::onnx
