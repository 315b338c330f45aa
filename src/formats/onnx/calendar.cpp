#include "formats/onnx/calendar.h"

#include <map>

namespace workings::onnx {
namespace {

// Rounds a number that is not negative down. onnxruntime has Floor for float32 alone.
Value whole(const Value& x) { return cast(cast(x, Type::int64), Type::float64); }

// The Gregorian calendar repeats every 400 years, which are a whole number of weeks too. Its
// arithmetic is simplest in years that start on 1 March, so that a leap day comes last.
Value position_of(Cycle cycle, const Value& days) {
  constexpr double era_days = 146'097;
  constexpr double days_before_1970 = 719'468;  // from 1 March of the year 0, a Wednesday
  const Value day = whole(days + days_before_1970);
  if (cycle == Cycle::time_of_day)
    return whole((days - (day - days_before_1970)) * 86'400.0 + 0.5) / 3600.0;
  if (cycle == Cycle::weekday) return day + 3.0 - whole((day + 2.0) / 7.0) * 7.0;
  const Value in_era = day - whole(day / era_days) * era_days;
  const Value year = whole((in_era - whole(in_era / 1460.0) + whole(in_era / 36'524.0) -
                            whole(in_era / (era_days - 1))) /
                           365.0);
  const Value since_march = in_era - (year * 365.0 + whole(year / 4.0) - whole(year / 100.0));
  const Value is_next_year = indicator("Greater", since_march, 305.0);
  if (cycle == Cycle::month)
    return whole((since_march * 5.0 + 2.0) / 153.0) + 3.0 - is_next_year * 12.0;
  return since_march + 61.0 - is_next_year * 366.0;
}

}  // namespace

Value unless_missing(const Value& cells, const Value& value, double fill) {
  const Value is_missing = op(Type::truth, "IsNaN", {cast(cells, Type::float32)});
  return op(value.type, "Where", {is_missing, cells.graph->scalar(fill, value.type), value});
}

Value cycle_features(const CalendarFeatures& calendar, const Value& days) {
  using Form = CycleFeature::Form;
  std::vector<Value> features;
  std::map<Cycle, Value> positions;
  for (const CycleFeature& feature : calendar.features) {
    if (!positions.contains(feature.cycle))
      positions[feature.cycle] = position_of(feature.cycle, unless_missing(days, days, 0));
    Value own = positions[feature.cycle];
    if (feature.form == Form::indicator)
      own = indicator("Equal", own, static_cast<double>(feature.number));
    if (feature.form == Form::sine || feature.form == Form::cosine) {
      own = op(feature.form == Form::sine ? "Sin" : "Cos",
               {cast(own * feature.angular_frequency(), Type::float32)});
    }
    features.push_back(cast(own, Type::float32));
  }
  return unless_missing(days, join(features), calendar.raw ? NAN : 0);
}

}  // namespace workings::onnx
