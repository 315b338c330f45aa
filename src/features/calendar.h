#pragma once

#include <span>

#include "base/text.h"
#include "features/numeric.h"

// What a date says besides how late it is.
namespace workings {

enum class Cycle { weekday, month, day_of_year, time_of_day };
constexpr auto names_of(Cycle) {
  return name_list("weekday", "month", "day_of_year", "time_of_day");
}
Text describe_cycle(Cycle cycle);

// The weekday from 1 (Monday) to 7, the month from 1, the day of the year from 1, or the hour with
// its fraction. Every year is counted as a leap year, so that a date keeps its place. `days` are
// counted from 1970.
double position_in(Cycle cycle, double days);
// In the units of those positions.
double period_of(Cycle cycle);

struct CycleFeature {
  enum class Form { position, indicator, sine, cosine };

  Cycle cycle;
  Form form = Form::position;
  int number = 0;  // the position that an indicator marks, or a wave's harmonic

  double angular_frequency() const;
  double of_position(double position) const;
  Text describe() const;
};

// The parts of the calendar that a target follows.
struct Seasons {
  std::vector<Cycle> cycles;
  std::vector<size_t> special_days;  // days of the year that stand out, as holidays do
};

Text describe_seasons(const Seasons& seasons);

// A date as its number of days, followed by its place in some cycles of the calendar.
struct CalendarFeatures {
  // Trees get each position as it is. Other models get the weekday and the month one-hot, and the
  // rest as sines and cosines, so that 31 December lies beside 1 January. Those are too smooth to
  // show a single day, so each special day gets a feature of 0 or 1.
  CalendarFeatures(const NumericTransform& own_days, Seasons own_seasons, bool is_raw);

  NumericTransform days;  // if `raw`, it is used as in a Passthrough
  Seasons seasons;
  bool raw;
  std::vector<CycleFeature> features;

  // Fills in the features after the first. They are NaN or zeros for a missing date.
  void apply_cycles(double date, std::span<double> values) const;
};

}  // namespace workings
