#include "formats/tensors.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <span>

#include "base/strings.h"

namespace workings {
namespace {

Json list_of_numbers(std::span<const float> values) {
  Json list = Json::array();
  for (const float value : values) list.push_back(as_written(value));
  return list;
}

size_t append_numbers(const JsonReader& list, std::vector<float>& values) {
  const std::vector<double> numbers = list.numbers();
  for (const double number : numbers) {
    if (std::abs(number) > as_written(std::numeric_limits<float>::max())) {
      throw list.fault(tr("this number is too large for the model"));
    }
    values.push_back(static_cast<float>(number));
  }
  return numbers.size();
}

Tensor read_in_place(const JsonReader& node, size_t dimensions) {
  Tensor tensor;
  if (dimensions == 1) {
    tensor.shape = {append_numbers(node, tensor.values)};
    return tensor;
  }
  tensor.shape = {0, 0};
  for (const JsonReader& row : node.items()) {
    const size_t width = append_numbers(row, tensor.values);
    if (tensor.shape[0] > 0 && width != tensor.shape[1]) {
      throw row.fault(tr("expected {0:number|numbers}, but found {1}", tensor.shape[1], width));
    }
    tensor.shape = {tensor.shape[0] + 1, width};
  }
  return tensor;
}

}  // namespace

Json put_tensor(Tensors* store, const std::string& name, Tensor tensor) {
  if (store != nullptr) {
    (*store)[name] = std::move(tensor);
    return name;
  }
  if (tensor.shape.size() == 1) return list_of_numbers(tensor.values);
  Json rows = Json::array();
  for (size_t r = 0; r < tensor.shape[0]; ++r) {
    rows.push_back(list_of_numbers({&tensor.values[r * tensor.shape[1]], tensor.shape[1]}));
  }
  return rows;
}

Tensor get_tensor(const Tensors& store, const JsonReader& node, size_t dimensions) {
  const bool stored = node.is_text() && store.contains(node.text());
  Tensor tensor = stored ? store.at(node.text()) : read_in_place(node, dimensions);
  if (tensor.shape.size() != dimensions || tensor.values.empty() ||
      !std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    throw node.fault(tr("expected a list of numbers"));
  }
  return tensor;
}

}  // namespace workings
