#pragma once

#include <map>

#include "base/json.h"

// A model is one JSON document, whatever the file. In a JSON file its tensors are written in
// place as lists; in a safetensors file the document holds their names.
namespace workings {

struct Tensor {
  std::vector<size_t> shape;  // one or two sizes
  std::vector<float> values;
};

using Tensors = std::map<std::string, Tensor>;

// What stands for the tensor in the document. With no `store`, that is its numbers.
Json put_tensor(Tensors* store, const std::string& name, Tensor tensor);

// Checks that it has this many dimensions, is not empty, and is finite.
Tensor get_tensor(const Tensors& store, const JsonReader& node, size_t dimensions);

}  // namespace workings
