#include "features/calendar.h"

#include <array>
#include <chrono>
#include <numbers>

namespace workings {

Text describe_cycle(Cycle cycle) {
  const std::array names{tr("weekday"), tr("month"), tr("day of the year"), tr("time of day")};
  return names[static_cast<size_t>(cycle)];
}

Text describe_seasons(const Seasons& seasons) {
  std::vector<Text> parts;
  for (const Cycle cycle : seasons.cycles) parts.push_back(describe_cycle(cycle));
  if (!seasons.special_days.empty())
    parts.push_back(tr("{0:special day|special days}", seasons.special_days.size()));
  return list_of(parts);
}

double position_in(Cycle cycle, double days) {
  using namespace std::chrono;
  const double whole = std::floor(std::clamp(days, -1e7, 1e7));
  const sys_days midnight{std::chrono::days(static_cast<int>(whole))};
  switch (cycle) {
    case Cycle::weekday: return weekday(midnight).iso_encoding();
    case Cycle::month: return unsigned{year_month_day(midnight).month()};
    case Cycle::day_of_year: {
      const year_month_day date(midnight);
      return static_cast<double>(
          (sys_days(2000y / date.month() / date.day()) - sys_days(2000y / January / 1)).count() +
          1);
    }
    case Cycle::time_of_day: break;
  }
  // Rounded to a second, since a day's fraction cannot hold 07:00 exactly.
  return std::floor((days - whole) * 86'400 + 0.5) / 3600;
}

double period_of(Cycle cycle) {
  return std::array{7.0, 12.0, 366.0, 24.0}[static_cast<size_t>(cycle)];
}

double CycleFeature::angular_frequency() const {
  return 2 * std::numbers::pi * number / period_of(cycle);
}

double CycleFeature::of_position(double position) const {
  switch (form) {
    case Form::indicator: return position == number ? 1 : 0;
    case Form::sine: return std::sin(angular_frequency() * position);
    case Form::cosine: return std::cos(angular_frequency() * position);
    case Form::position: break;
  }
  return position;
}

Text CycleFeature::describe() const {
  if (form == Form::position) return describe_cycle(cycle);
  if (form == Form::indicator) return tr("{0} = {1}", describe_cycle(cycle), number);
  return tr("{0} {1} of the {2}", form == Form::sine ? "sin" : "cos", number,
            describe_cycle(cycle));
}

CalendarFeatures::CalendarFeatures(const NumericTransform& own_days, Seasons own_seasons,
                                   bool is_raw)
    : days(own_days), seasons(std::move(own_seasons)), raw(is_raw) {
  using Form = CycleFeature::Form;
  constexpr int harmonics = 3;
  for (const Cycle cycle : seasons.cycles) {
    if (raw) {
      features.push_back({cycle});
    } else if (cycle == Cycle::weekday || cycle == Cycle::month) {
      for (int position = 1; position <= period_of(cycle); ++position)
        features.push_back({cycle, Form::indicator, position});
    } else {
      for (int harmonic = 1; harmonic <= harmonics; ++harmonic)
        features.insert(features.end(),
                        {{cycle, Form::sine, harmonic}, {cycle, Form::cosine, harmonic}});
    }
  }
  for (const size_t day : seasons.special_days)
    features.push_back({Cycle::day_of_year, Form::indicator, static_cast<int>(day)});
}

void CalendarFeatures::apply_cycles(double date, std::span<double> values) const {
  if (!days.inliers.contains(date)) return void(std::ranges::fill(values, raw ? NAN : 0));
  double position = 0;
  for (size_t f = 0; f < features.size(); ++f) {
    if (f == 0 || features[f].cycle != features[f - 1].cycle)
      position = position_in(features[f].cycle, date);
    values[f] = features[f].of_position(position);
  }
}

}  // namespace workings
