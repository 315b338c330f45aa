#pragma once

#include <map>
#include <span>
#include <variant>

#include "base/json.h"

// A model is one JSON document, whatever the file. In a JSON file its tensors are written in
// place as lists; in a safetensors file the document holds their names.
namespace workings {

template <class T>
struct TensorOf {
  std::vector<size_t> shape;  // one or two sizes
  std::vector<T> values;
};
using Tensor = TensorOf<float>;
using AnyTensor = std::variant<Tensor, TensorOf<double>, TensorOf<int64_t>, TensorOf<int32_t>>;
using Tensors = std::map<std::string, AnyTensor>;

// What stands for the tensor in the document. With no `store`, that is its numbers.
Json put_tensor(Tensors* store, const std::string& name, AnyTensor tensor);

// Checks that it has this many dimensions and is finite, and unless `may_be_empty`, not empty.
template <class T = float>
TensorOf<T> get_tensor(const Tensors& store, const JsonReader& node, size_t dimensions,
                       bool may_be_empty = false);

// Throws unless a list is as long as it must be.
void require_count(const JsonReader& node, size_t wanted, size_t found);

}  // namespace workings
