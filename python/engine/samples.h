#pragma once

#include "features/array_data.h"
#include "module.h"

namespace workings::python {

// The rows that Python hands over; see Arrays for their meaning.
using Numbers = std::variant<Array<double>, Array<float>>;
using Codes = std::variant<Array<int32_t>, Array<int16_t>, Array<int8_t>>;
using CodedColumn = std::pair<Codes, std::vector<std::string>>;
using Columns = std::vector<std::variant<Numbers, CodedColumn>>;
using SparseSamples = std::tuple<Array<int64_t>, Array<int64_t>, Array<double>, size_t>;
using Samples = std::variant<Array<double, 2>, Array<float, 2>, SparseSamples, Columns>;

// It borrows the samples, and needs no GIL.
Arrays arrays_of(const Samples& samples);

// An ArrayData, with the Python objects that it will borrow.
struct FitData {
  Samples samples;
  std::optional<std::vector<std::string>> names;
  std::vector<size_t> categorical;
  std::string target_name;
  std::vector<std::string> classes;
  Array<double> targets;
  std::optional<Array<double>> weights;
  std::map<size_t, double> offsets;
  Rows groups;
  std::optional<Array<double>> times;
  // The classes and targets of each other output.
  std::vector<std::pair<std::vector<std::string>, Array<double>>> other_outputs;
  size_t validation_rows = 0;

  ArrayData borrow() const {
    return {arrays_of(samples),
            names,
            categorical,
            target_name,
            classes,
            span_of(targets),
            weights ? span_of(*weights) : std::span<const double>(),
            offsets,
            groups,
            times ? span_of(*times) : std::span<const double>(),
            {},
            validation_rows};
  }
};

}  // namespace workings::python
