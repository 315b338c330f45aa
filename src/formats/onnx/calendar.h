#pragma once

#include "features/calendar.h"
#include "formats/onnx/graph.h"

namespace workings::onnx {

// `value`, or `fill` in the rows where `cells` is NaN.
Value unless_missing(const Value& cells, const Value& value, double fill);

// The features after the first, from a column of days in float64.
Value cycle_features(const CalendarFeatures& calendar, const Value& days);

}  // namespace workings::onnx
