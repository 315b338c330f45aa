#include "formats/tensors.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace workings {
namespace {

template <class T>
Json list_of_numbers(std::span<const T> values) {
  Json list = Json::array();
  for (const T value : values) {
    if constexpr (std::is_same_v<T, float>) {
      list.push_back(as_written(value));
    } else {
      list.push_back(value);
    }
  }
  return list;
}

template <class T>
Json write_in_place(const TensorOf<T>& tensor) {
  const std::span<const T> values = tensor.values;
  if (tensor.shape.size() == 1) return list_of_numbers(values);
  Json rows = Json::array();
  for (size_t r = 0; r < tensor.shape[0]; ++r) {
    rows.push_back(list_of_numbers(values.subspan(r * tensor.shape[1], tensor.shape[1])));
  }
  return rows;
}

template <class T>
size_t append_numbers(const JsonReader& list, std::vector<T>& values) {
  const std::vector<double> numbers = list.numbers();
  for (const double number : numbers) {
    double largest = static_cast<double>(std::numeric_limits<T>::max());
    if (std::is_same_v<T, float>) largest = as_written(std::numeric_limits<float>::max());
    if (std::is_integral_v<T>) largest = std::nextafter(largest, 0);  // it may have rounded up
    if (std::abs(number) > largest) throw list.fault(tr("this number is too large for the model"));
    if (std::is_integral_v<T> && number != std::floor(number))
      throw list.fault(tr("expected a whole number"));
    values.push_back(static_cast<T>(number));
  }
  return numbers.size();
}

template <class T>
TensorOf<T> read_in_place(const JsonReader& node, size_t dimensions) {
  TensorOf<T> tensor;
  if (dimensions == 1) {
    tensor.shape = {append_numbers(node, tensor.values)};
    return tensor;
  }
  tensor.shape = {0, 0};
  for (const JsonReader& row : node.items()) {
    const size_t width = append_numbers(row, tensor.values);
    if (tensor.shape[0] > 0) require_count(row, tensor.shape[1], width);
    tensor.shape = {tensor.shape[0] + 1, width};
  }
  return tensor;
}

}  // namespace

Json put_tensor(Tensors* store, const std::string& name, AnyTensor tensor) {
  if (store == nullptr)
    return std::visit([](const auto& own) { return write_in_place(own); }, tensor);
  (*store)[name] = std::move(tensor);
  return name;
}

template <class T>
TensorOf<T> get_tensor(const Tensors& store, const JsonReader& node, size_t dimensions,
                       bool may_be_empty) {
  const bool named = node.is_text() && store.contains(node.text());
  const auto* stored = named ? std::get_if<TensorOf<T>>(&store.at(node.text())) : nullptr;
  TensorOf<T> tensor = stored != nullptr ? *stored : read_in_place<T>(node, dimensions);
  if (tensor.shape.size() != dimensions || (tensor.values.empty() && !may_be_empty) ||
      !std::ranges::all_of(tensor.values, [](T value) { return std::isfinite(value); })) {
    throw node.fault(tr("expected a list of numbers"));
  }
  return tensor;
}

template TensorOf<float> get_tensor(const Tensors&, const JsonReader&, size_t, bool);
template TensorOf<double> get_tensor(const Tensors&, const JsonReader&, size_t, bool);
template TensorOf<int64_t> get_tensor(const Tensors&, const JsonReader&, size_t, bool);
template TensorOf<int32_t> get_tensor(const Tensors&, const JsonReader&, size_t, bool);

void require_count(const JsonReader& node, size_t wanted, size_t found) {
  if (found != wanted)
    throw node.fault(tr("expected {0:number|numbers}, but found {1}", wanted, found));
}

}  // namespace workings
