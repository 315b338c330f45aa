#include "explain/contributions/waterfall.h"

#include "base/strings.h"
#include "sheet/chart.h"
#include "sheet/check.h"
#include "sheet/layout.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_waterfall_rows = 12;
constexpr size_t max_words_shown = 8;
constexpr size_t line_letters = 84;
constexpr size_t raising_colour = 4;
constexpr size_t lowering_colour = 1;

// A bar beside each row of `changes`. In a waterfall, each starts where the one before it ended.
Plot bars_from(const Worksheet& sheet, const Formula& start, GridRef changes, bool is_waterfall) {
  Series raising{Mark::spans, {}, raising_colour};
  Series lowering{Mark::spans, {}, lowering_colour};
  const double origin = sheet.evaluate(start).value;
  Interval range{origin, origin};
  Formula end = start;
  const auto rows = static_cast<double>(sheet[changes].rows.size());
  for (size_t r = 0; r < sheet[changes].rows.size(); ++r) {
    const Formula from = is_waterfall ? end : start;
    end = from + changes(r);
    range.include(sheet.evaluate(end).value);
    Series& series = sheet.evaluate(changes(r)).value >= 0 ? raising : lowering;
    for (const Formula& x : {from, end})
      series.points.emplace_back(x, static_cast<double>(r) + 0.5);
  }
  Plot plot = chart({}, {}, {{Mark::dots, {{range.low, 0}, {range.high, 0}}}});
  plot.series = {{Mark::dashes, {{start, 0}, {start, rows}}}, raising, lowering};
  if (is_waterfall) plot.series.push_back({Mark::dashes, {{end, rows - 0.5}, {end, rows}}});
  plot.y_axis = {};
  plot.width = 12;
  plot.height = rows * on_screen.cell_height / plot_unit + 1.7;
  plot.follows_rows = true;
  // One unit is then the height of a row, and 0 is the top of the first.
  const Box area = plot_area(plot);
  plot.y = {(area.y + area.height) / on_screen.cell_height, area.y / on_screen.cell_height};
  for (Series& series : plot.series) {
    if (series.mark == Mark::dashes) series.points.back().second = plot.y.low;
  }
  return plot;
}

class WaterfallDrawing {
 public:
  explicit WaterfallDrawing(const Reasons& reasons)
      : reasons_(reasons),
        found_(reasons.contributions),
        explained_(
            describe_explained(reasons.pipeline.schema.target, found_.units, found_.classes[0])) {}

  Worksheet draw() {
    add_waterfall();
    for (const auto& [input, words] : reasons_.words) {
      if (!words.empty()) add_words(input, words);
    }
    return checked(std::move(sheet_));
  }

 private:
  GridRef add_constants(Grid grid, const std::vector<double>& values) {
    grid.expires_on_edit = true;
    return sheet_.add(std::move(grid), [&](size_t r, size_t) { return constant(values[r]); });
  }

  static Axis named_rows(std::vector<Text> names) {
    Axis axis = whole_axis(names.size());
    axis.names = std::move(names);
    return axis;
  }

  void add_waterfall() {
    const std::vector<size_t> inputs = reasons_.by_size();
    const size_t listed =
        inputs.size() <= max_waterfall_rows ? inputs.size() : max_waterfall_rows - 1;
    std::vector<Text> names;
    std::vector<double> values;
    std::vector<double> errors;
    for (const size_t input : std::span(inputs).first(listed)) {
      names.push_back(describe_cell(reasons_, input));
      values.push_back(found_.values[input]);
      errors.push_back(found_.standard_errors.empty() ? 0 : found_.standard_errors[input]);
    }
    if (listed < inputs.size()) {
      names.push_back(tr("the other {0} columns", inputs.size() - listed));
      values.push_back(0);
      for (const size_t input : std::span(inputs).subspan(listed))
        values.back() += found_.values[input];
    }
    const Axis rows = named_rows(names);
    const GridRef base =
        sheet_.add_cell({"base", tr("base value"), {}, {}, Tint::grey}, constant(found_.base[0]));
    const GridRef parts =
        add_constants({"contributions", tr("contribution"), rows, {}, Tint::yellow}, values);
    Step step{tr("The answer, and why"), {}, {base, parts}, {eq("efficiency")}};
    Band band{{.content = parts, .lane = "sum", .row_names = Side::left}};
    const bool is_estimate =
        std::ranges::any_of(found_.standard_errors, [](double own) { return own > 0; });
    if (is_estimate) {
      const GridRef grid =
          sheet_.add({.id = "standard_errors",
                      .symbol = tr("standard error"),
                      .rows = rows,
                      .expires_on_edit = true},
                     [&](size_t r, size_t) {
                       return r < listed ? constant(to_two_digits(errors[r])) : Cell{};
                     });
      band.push_back({.content = grid, .sign = "±"});
      step.grids.push_back(grid);
    }
    band.push_back({bars_from(sheet_, base(), parts, true)});
    std::vector<Formula> terms = sheet_.column(parts);
    terms.insert(terms.begin(), base());
    const double engines_own =
        ExplainedQuantity(reasons_.pipeline).value(reasons_.predictions, 0, found_.classes[0]);
    const GridRef total =
        sheet_.add_cell({"explained", tr("sum"), named_rows({explained_}), {}, Tint::blue},
                        recorded(engines_own, sum_of(terms)));
    step.grids.push_back(total);
    const Text answer = answer_with_reasons(reasons_);
    step.caption = tr("{0} {1}", answer, reading_guide(is_estimate));
    sheet_.steps.push_back(step);
    sheet_.sections.push_back({step.title,
                               {{{paragraph(answer, line_letters)}},
                                {{.content = base, .lane = "sum"}},
                                band,
                                {{.content = total, .lane = "sum", .row_names = Side::right}}}});
  }

  static double to_two_digits(double value) {
    const double step = value > 1e-12 ? std::pow(10, std::floor(std::log10(value)) - 1) : 1;
    return step * std::round(value / step);
  }

  Text reading_guide(bool is_estimate) const {
    Text guide =
        tr("The base value is the model's mean output for a summary of its training rows. Each "
           "column adds its contribution, which is its Shapley value, and the sum is {0}.",
           explained_);
    if (found_.units == Units::score && reasons_.pipeline.gives_probabilities())
      guide = tr("{0} The steps below turn the score into the probability.", guide);
    return is_estimate ? tr("{0} The contributions are estimated by sampling.", guide) : guide;
  }

  void add_words(size_t input, const std::vector<WordContribution>& words) {
    std::vector<Text> names;
    std::vector<double> values;
    for (const auto& [word, value] :
         std::span(words).first(std::min(words.size(), max_words_shown))) {
      names.push_back(quote(word));
      values.push_back(value);
    }
    const GridRef grid = add_constants({"words" + std::to_string(input + 1),
                                        tr("contribution"),
                                        named_rows(names),
                                        {},
                                        Tint::yellow},
                                       values);
    const Text title = tr("The words that counted in {0}", input_title(reasons_.source, input));
    sheet_.steps.push_back(
        {title,
         tr("These words changed {0} most. The model was asked again with some of the words "
            "deleted, and the other columns as they are.",
            explained_),
         {grid}});
    sheet_.sections.push_back(
        {title,
         {{{.content = grid, .row_names = Side::left}, {bars_from(sheet_, 0.0, grid, false)}}}});
  }

  const Reasons& reasons_;
  const Contributions& found_;
  Text explained_;
  Worksheet sheet_;
};

}  // namespace

Worksheet waterfall_sheet(const Reasons& reasons) { return WaterfallDrawing(reasons).draw(); }

}  // namespace workings
