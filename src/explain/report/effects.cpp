// Each important column's contribution against its value.
#include <chrono>

#include "base/stopwatch.h"
#include "base/strings.h"
#include "explain/contributions/reasons.h"
#include "explain/report/chapters.h"
#include "sheet/chart.h"
#include "sheet/formatting.h"
#include "table/dates.h"
#include "table/units.h"

namespace workings {
namespace {

constexpr size_t max_effect_classes = 4;
constexpr size_t max_effect_levels = 12;

// The commonest classes, the positive one of two, or the one "class" of a regression.
std::vector<size_t> classes_to_plot(const Study& study) {
  const Target& target = study.pipeline.schema.target;
  if (target.classes.size() <= 2) return {target.classes.empty() ? 0 : target.positive};
  std::vector<size_t> counts(target.classes.size());
  for (const double answer : study.predictions.values) ++counts[static_cast<size_t>(answer)];
  std::vector<size_t> classes(counts.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater{}, [&](size_t c) { return counts[c]; });
  classes.resize(std::min(classes.size(), max_effect_classes));
  std::ranges::sort(classes);
  return classes;
}

// Whole years if the range has a few, and else days.
PlotAxis date_axis(Interval days) {
  using namespace std::chrono;
  const auto year_of = [](double day) {
    return static_cast<int>(
        year_month_day(sys_days(std::chrono::days(static_cast<int>(day)))).year());
  };
  PlotAxis axis;
  if (days.high - days.low < 3 * 365) {
    for (const double fraction : {0.15, 0.5, 0.85}) {
      const double day = std::round(std::lerp(days.low, days.high, fraction));
      if (day >= days.low && day <= days.high) axis.ticks.push_back({day, format_date(day)});
    }
    return axis.ticks.empty() ? linear_axis({}, days) : axis;
  }
  axis = linear_axis({}, {year_of(days.low) + 1.0, year_of(days.high) + 0.0}, true);
  for (PlotAxis::Tick& tick : axis.ticks)
    tick.at = static_cast<double>(
        sys_days(year(static_cast<int>(tick.at)) / January / 1).time_since_epoch().count());
  return axis;
}

class EffectDrawing {
 public:
  EffectDrawing(const Study& study, const Source& source, const Background& background,
                const std::vector<size_t>& inputs)
      : source_(source), classes_(classes_to_plot(study)), by_class_(classes_.size()) {
    constexpr size_t max_dots_of_a_class = 320;
    constexpr size_t at_once = 40;
    constexpr double max_seconds = 4;  // a large model gets fewer dots
    Rows order = study.rows();
    Random(0, Stream::sample).shuffle(std::span(order));
    order.resize(std::min(order.size(), max_dots_of_a_class));
    for (const Stopwatch clock; rows_.size() < order.size() && clock.seconds() < max_seconds;) {
      const auto some =
          std::span(order).subspan(rows_.size(), std::min(at_once, order.size() - rows_.size()));
      const Table table = source.table.with_rows({some.begin(), some.end()});
      for (size_t c = 0; c < classes_.size(); ++c) {
        const Contributions found = find_contributions(
            {study.pipeline, background, classes_[c], inputs}, table, source.match);
        std::ranges::copy(found.values, std::back_inserter(by_class_[c]));
        units_ = found.units;
      }
      rows_.insert(rows_.end(), some.begin(), some.end());
    }
  }

  Figure draw(size_t input) const {
    return source_.schema.is_numeric(input) ? scatter_figure(input) : level_figure(input);
  }

 private:
  double contribution(size_t c, size_t r, size_t input) const {
    return by_class_[c][r * source_.schema.input_count() + input];
  }
  Series series_for(size_t c, Mark mark) const {
    return {mark,
            {},
            1 + c,
            classes_.size() > 1 ? Text(source_.schema.target.classes[classes_[c]]) : Text()};
  }
  Text subject() const {
    if (classes_.size() == 1) return describe_explained(source_.schema.target, units_, classes_[0]);
    return units_ == Units::probability ? tr("the probability of the dot's class")
                                        : tr("the score for the dot's class");
  }

  Figure scatter_figure(size_t input) const {
    const Schema& schema = source_.schema;
    const Bounds inliers = schema.numeric_transform(input).inliers;
    const bool is_time = !schema.numbered && schema.inputs[input].unit == time_unit;
    std::vector<Series> series;
    Moments of_missing;
    for (size_t c = 0; c < classes_.size(); ++c) {
      Series& dots = series.emplace_back(series_for(c, Mark::dots));
      for (size_t r = 0; r < rows_.size(); ++r) {
        const double value = input_number(schema, source_.table, source_.match, input, rows_[r]);
        inliers.contains(value)
            ? add_point(dots, is_time ? 24 * value : value, contribution(c, r, input))
            : of_missing.add(contribution(c, r, input));
      }
    }
    const Interval across = chart({}, {}, series).x;
    series.insert(series.begin(), {Mark::dashes, {{across.low, 0}, {across.high, 0}}});
    Plot plot = chart({}, tr("contribution"), series);
    plot.x = across;
    plot.x_axis = !schema.numbered && schema.inputs[input].dates
                      ? date_axis(across)
                      : linear_axis(is_time ? tr("hours") : Text(), across);
    if (units_ == Units::probability) plot.y_axis = in_percent(plot.y_axis);
    Text caption =
        tr("Each dot is a row. Above the line, its value in this column raises {0}.", subject());
    if (of_missing.count() > 0 && classes_.size() == 1)
      caption = tr("{0} A missing value contributes {1} on average.", caption,
                   units_ == Units::probability ? percent(of_missing.mean())
                                                : short_number(of_missing.mean()));
    return figure(input_title(source_, input), caption, plot);
  }

  Figure level_figure(size_t input) const {
    const Column& column = source_.table.columns[source_.match.inputs[input]];
    std::map<std::string, std::vector<size_t>> by_level;
    for (size_t r = 0; r < rows_.size(); ++r) by_level[column.text(rows_[r])].push_back(r);
    std::vector<std::pair<std::string, std::vector<size_t>>> levels(by_level.begin(),
                                                                    by_level.end());
    std::ranges::stable_sort(levels, std::greater{},
                             [](const auto& own) { return own.second.size(); });
    levels.resize(std::min(levels.size(), max_effect_levels));
    const auto mean = [&](size_t c, const std::vector<size_t>& rows) {
      Moments moments;
      for (const size_t r : rows) moments.add(contribution(c, r, input));
      return moments.mean();
    };
    std::ranges::stable_sort(levels, std::greater{},
                             [&](const auto& own) { return mean(0, own.second); });
    std::vector<std::pair<Text, double>> bars;
    std::vector<Series> dots{{Mark::dashes, {{0, 0}, {0, static_cast<double>(levels.size())}}}};
    for (size_t c = 0; c < classes_.size(); ++c) dots.push_back(series_for(c, Mark::dots));
    for (const auto& [name, rows] : levels) {
      for (size_t c = 0; c < classes_.size(); ++c)
        add_point(dots[1 + c], mean(c, rows), static_cast<double>(bars.size()) + 0.5);
      bars.emplace_back(name.empty() ? tr("missing") : Text(printable(name)), mean(0, rows));
    }
    Plot plot = bar_chart(tr("mean contribution"), bars);
    if (classes_.size() > 1) {
      plot.x = chart({}, {}, dots).x;
      plot.x_axis = linear_axis(plot.x_axis.name, plot.x);
      plot.series = dots;
    }
    if (units_ == Units::probability) plot.x_axis = in_percent(plot.x_axis);
    Text caption = tr("A category to the right of 0 raises {0}.", subject());
    if (levels.size() < by_level.size())
      caption = tr("{0} Only the {1} commonest are shown.", caption, levels.size());
    return figure(input_title(source_, input), caption, plot);
  }

  const Source& source_;
  std::vector<size_t> classes_;
  std::vector<std::vector<double>> by_class_;  // as in Contributions::values
  Rows rows_;
  Units units_ = Units::target;
};

}  // namespace

Figures effect_figures(const Study& study, const Source& source, const Background& background,
                       const std::vector<size_t>& inputs) {
  if (inputs.empty()) return {};
  const EffectDrawing drawing(study, source, background, inputs);
  Figures figures;
  for (const size_t input : inputs) figures.push_back(drawing.draw(input));
  return figures;
}

}  // namespace workings
