#include "explain/contributions/reasons.h"

#include <fmt/core.h>

#include "base/strings.h"
#include "sheet/formatting.h"
#include "table/units.h"

namespace workings {
namespace {

constexpr size_t max_cell_letters = 32;

bool is_free_text_input(const Schema& schema, size_t input) {
  return !schema.numbered && schema.inputs[input].type() == ColumnType::text;
}

// Without an exponent up to a trillion, as prices and counts are written.
std::string plain_number(double value) {
  if (std::abs(value) < 1e3 || std::abs(value) >= 1e12) return short_number(value);
  return (value < 0 ? "−" : "") + fmt::format("{:.0f}", std::abs(value));
}

// Empty if it is missing.
std::optional<std::string> cell_as_written(const Reasons& reasons, size_t input) {
  const auto& [schema, table, match, is_training] = reasons.source;
  const double number = input_number(schema, table, match, input, reasons.row);
  if (table.has_block()) return plain_number(number);
  const Column& column = table.columns[match.inputs[input]];
  const bool is_numeric = schema.is_numeric(input);
  if (is_numeric ? std::isnan(number) : column.value(reasons.row).kind == CellKind::missing)
    return std::nullopt;
  const std::string text = column.text(reasons.row);
  // A computed number has more digits than anyone wants to read.
  if (is_numeric && text.size() > 10 && parse_number(text)) return plain_number(number);
  return shortened(printable(text), max_cell_letters);
}

// Written as `cell` is: as a percentage, or with its currency or unit.
std::string written_like(const std::string& cell, double value, const std::string& unit) {
  if (cell.ends_with('%')) return plain_number(100 * value) + '%';
  const std::string prefix = cell.substr(0, cell.find_first_of("0123456789.,+-("));
  const bool is_currency = prefix.size() < cell.size() && !prefix.starts_with("−");
  return (is_currency ? prefix : "") + plain_number(value) + (unit.empty() ? "" : " " + unit);
}

// The background's median, to as many digits as the column's spread makes meaningful. Empty if the
// row's own number is about that.
std::optional<std::string> usual_number(const Reasons& reasons, size_t input,
                                        const std::string& cell) {
  const auto& [schema, table, match, is_training] = reasons.source;
  const std::span<const double> column = reasons.background.column(input);
  std::vector<double> sorted(column.begin(), column.end());
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  const std::string unit = schema.numbered ? "" : schema.inputs[input].unit;
  if (sorted.empty() || unit == time_unit || (!schema.numbered && schema.inputs[input].dates))
    return std::nullopt;
  std::ranges::sort(sorted);
  const size_t count = sorted.size();
  double median = std::midpoint(sorted[(count - 1) / 2], sorted[count / 2]);
  const double spread = sorted[3 * count / 4] - sorted[count / 4];
  if (spread > 0) {
    const double step = std::pow(10, std::floor(std::log10(spread / 5)));
    median = step * std::round(median / step);
  }
  if (std::abs(median - input_number(schema, table, match, input, reasons.row)) <= spread / 10)
    return std::nullopt;
  return written_like(cell, median, unit);
}

// If the input is a date, and the model takes its weekday.
std::optional<Text> weekday_that_counts(const Reasons& reasons, size_t input) {
  const auto& [schema, table, match, is_training] = reasons.source;
  const auto* calendar =
      schema.numbered ? nullptr : std::get_if<CalendarFeatures>(&schema.inputs[input].transform);
  if (calendar == nullptr || std::ranges::count(calendar->seasons.cycles, Cycle::weekday) == 0)
    return std::nullopt;
  const std::array names{tr("Monday"), tr("Tuesday"),  tr("Wednesday"), tr("Thursday"),
                         tr("Friday"), tr("Saturday"), tr("Sunday")};
  const double days = input_number(schema, table, match, input, reasons.row);
  return names[static_cast<size_t>(position_in(Cycle::weekday, days)) - 1];
}

// `direction` is 1 if a reason must raise the explained value, and else −1.
Text reason_from(const Reasons& reasons, size_t input, double direction) {
  constexpr size_t max_words = 3;
  const Schema& schema = reasons.source.schema;
  const Text name = input_title(reasons.source, input);
  const std::optional<std::string> cell = cell_as_written(reasons, input);
  if (!cell) return tr("because {0} is missing", name);
  std::vector<std::string> words;
  if (reasons.words.contains(input)) {
    for (const auto& [word, value] : reasons.words.at(input)) {
      if (value * direction > 0 && words.size() < max_words) words.push_back(word);
    }
  }
  if (!words.empty()) return tr("because {0} contains {1}", name, quote_list(words));
  if (is_free_text_input(schema, input) || std::ranges::count(reasons.hidden_inputs, input) > 0)
    return tr("because of {0}", name);
  if (const auto weekday = weekday_that_counts(reasons, input))
    return tr("because {0} is {1}, a {2}", name, *cell, *weekday);
  const auto usual = schema.is_numeric(input) ? usual_number(reasons, input, *cell) : std::nullopt;
  if (!usual) return tr("because {0} is {1}", name, *cell);
  // The median of one or two slices is the column's mean.
  return reasons.background.rows > 2
             ? tr("because {0} is {1}, where {2} is usual", name, *cell, *usual)
             : tr("because {0} is {1}, where the mean is {2}", name, *cell, *usual);
}

Text describe_answer(const Reasons& reasons) {
  const Target& target = reasons.pipeline.schema.target;
  const Predictions& predictions = reasons.predictions;
  const double value = predictions.values[0];
  if (target.task == Task::regression) {
    const double base = reasons.contributions.base[0];
    Text answer = tr("The prediction for {0} is {1}", target_title(target), plain_number(value));
    if (plain_number(value) == plain_number(base)) return answer;
    return value > base ? tr("{0}, above the base value of {1}", answer, plain_number(base))
                        : tr("{0}, below the base value of {1}", answer, plain_number(base));
  }
  const auto answer = static_cast<size_t>(value);
  if (target.task == Task::clustering) return tr("The row is in cluster {0}", answer + 1);
  if (target.name == one_class_target)
    return answer == 1 ? tr("The row is normal") : tr("The row is an outlier");
  Text label =
      tr("The prediction for {0} is {1}", target_title(target), quote(target.classes[answer]));
  if (predictions.probabilities.cols() == 0) return label;
  const double probability = predictions.probabilities(0, answer);
  const int decimals = probability > 0.99 || probability < 0.1 ? 1 : 0;
  Text likely = tr("{0}, with a probability of {1}", label,
                   probability > 0.999 ? tr("over 99.9%") : percent(probability, decimals));
  const std::optional<double> threshold = reasons.pipeline.decision.threshold;
  if (!threshold || probability > 0.5) return likely;
  return tr("{0} (the threshold for {1} is {2})", likely, quote(target.classes[target.positive]),
            percent(*threshold));
}

}  // namespace

std::vector<size_t> Reasons::by_size() const {
  std::vector<size_t> inputs(contributions.columns);
  std::iota(inputs.begin(), inputs.end(), 0);
  std::ranges::stable_sort(inputs, std::greater{},
                           [&](size_t input) { return std::abs(contributions.values[input]); });
  return inputs;
}

Text answer_with_reasons(const Reasons& reasons) {
  const Contributions& found = reasons.contributions;
  const bool is_lowered = found.explained[0] < found.base[0];
  const double direction = is_lowered ? -1 : 1;
  std::vector<size_t> inputs = reasons.by_size();
  std::erase_if(inputs, [&](size_t input) { return direction * found.values[input] <= 0; });
  Text answer = describe_answer(reasons);
  if (inputs.empty()) return tr("{0}.", answer);
  // The usual class can win although the row's own columns speak against it.
  if (found.units != Units::target && is_lowered != reasons.is_lower_better())
    answer = tr("{0}. That is less certain than on average", answer);
  const Text first = reason_from(reasons, inputs[0], direction);
  if (inputs.size() == 1 || found.values[inputs[1]] / found.values[inputs[0]] < 0.5)
    return tr("{0}, mainly {1}.", answer, first);
  return tr("{0}, mainly {1}, and {2}.", answer, first, reason_from(reasons, inputs[1], direction));
}

Text describe_cell(const Reasons& reasons, size_t input) {
  Text name = input_title(reasons.source, input);
  if (std::ranges::count(reasons.hidden_inputs, input) > 0) return name;
  const std::optional<std::string> cell = cell_as_written(reasons, input);
  return tr("{0} = {1}", name, cell ? Text(*cell) : tr("missing"));
}

Text describe_explained(const Target& target, Units units, size_t of_class) {
  if (units == Units::target) return tr("the prediction for {0}", target_title(target));
  if (target.task == Task::clustering)
    return tr("the squared distance to centroid {0}", of_class + 1);
  if (target.name == one_class_target)
    return of_class == 1 ? tr("the score for being normal") : tr("the score for being an outlier");
  const Text label = quote(target.classes[of_class]);
  return units == Units::probability ? tr("the probability of {0}", label)
                                     : tr("the score for {0}", label);
}

}  // namespace workings
