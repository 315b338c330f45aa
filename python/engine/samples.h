#pragma once

#include "features/arrays.h"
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

}  // namespace workings::python
