#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <span>

#include "base/text.h"

// The module workings._engine, which only the package calls. _engine.pyi lists what it holds.
namespace workings::python {

namespace nb = nanobind;

template <class T, size_t dimensions = 1>
using Array = nb::ndarray<const T, nb::ndim<dimensions>, nb::c_contig, nb::device::cpu>;

template <class T, class... Traits>
std::span<T> span_of(const nb::ndarray<T, Traits...>& array) {
  return {array.data(), array.size()};
}

// With no shape, it has one dimension.
template <class T>
nb::object to_numpy(std::vector<T> values, std::vector<size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept,
                          [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  return nb::ndarray<nb::numpy, T>(kept->data(), shape.size(), shape.data(), owner).cast();
}

// Runs `work`, and gives its notes to a Python `Messages`. They and any error then use the names
// that this object has for the options.
void with_messages(nb::handle messages, FunctionRef<void(Notes&)> work);

void bind_model(nb::module_& module);
void bind_trees(nb::module_& module);
void bind_training(nb::module_& module);
void bind_comparison(nb::module_& module);
void bind_sheets(nb::module_& module);

}  // namespace workings::python
