#include "workflow/prediction_columns.h"

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "files/records.h"
#include "workflow/summary.h"

namespace workings {
namespace {

// The prediction, and the ends of any interval.
std::vector<double> values_of(const PredictedBlock& block, size_t row) {
  if (block.low.empty()) return {block.values[row]};
  return {block.values[row], block.low[row], block.high[row]};
}

// The base value and each column's contribution, if they were asked for.
std::vector<double> contributions_of(const PredictedBlock& block, size_t row) {
  if (!block.contributions) return {};
  std::vector<double> all{block.contributions->base[row]};
  std::ranges::copy(block.contributions->row(row), std::back_inserter(all));
  return all;
}

void add_contributions(const Contributions& found, const Schema& schema, Json& object) {
  if (!object.contains("columns")) object["columns"] = schema.input_names();
  object["units"] = name_of(found.units);
  for (size_t r = 0; r < found.base.size(); ++r) {
    object["base"].push_back(found.base[r]);
    object["contributions"].push_back(found.row(r));
    object["explained"].push_back(found.explained[r]);
    if (found.standard_errors.empty()) continue;
    object["standard_errors"].push_back(
        std::span(found.standard_errors).subspan(r * found.columns, found.columns));
  }
}

}  // namespace

std::string PredictionColumns::csv(const PredictedBlock& block, bool is_first, char delimiter,
                                   bool for_terminal) const {
  std::string csv;
  const auto add = [&](const std::string& text) {
    csv += spreadsheet_field(for_terminal ? printable(text) : text, delimiter);
    csv += delimiter;
  };
  const auto add_number = [&](const std::string& number) { (csv += number) += delimiter; };
  if (is_first) {
    for (const std::string& name : header(block)) add(name);
    csv.back() = '\n';
  }
  for (size_t r = 0; r < block.values.size(); ++r) {
    for (const Column* id : block.ids) add(id->text(r));
    const std::string prediction = format_prediction(target_, block.values[r]);
    is_regression() ? add_number(prediction) : add(prediction);
    if (!block.low.empty()) {
      for (const double end : {block.low[r], block.high[r]})
        add_number(format_prediction(target_, end));
    }
    for (const float value : extras_of(block, r)) add_number(format_number(value));
    for (const double value : contributions_of(block, r)) add_number(format_number(value));
    csv.back() = '\n';
  }
  return csv;
}

void PredictionColumns::add_to(Json& object, const PredictedBlock& block) const {
  for (const Column* id : block.ids) {
    for (size_t r = 0; r < block.values.size(); ++r)
      object["ids"][id->name()].push_back(id->text(r));
  }
  for (const double value : block.values) {
    object["predictions"].push_back(is_regression() ? Json(value)
                                                    : Json(format_prediction(target_, value)));
  }
  for (const double end : block.low) object["low"].push_back(end);
  for (const double end : block.high) object["high"].push_back(end);
  if (!is_regression()) object["classes"] = target_.classes;
  for (size_t r = 0; r < block.values.size() && extras_ != Extras::none; ++r) {
    Json& row = object[extras_ == Extras::scores ? "scores" : "probabilities"].emplace_back();
    for (const float value : extras_of(block, r)) row.push_back(as_written(value));
  }
  if (block.contributions) add_contributions(*block.contributions, pipeline_.schema, object);
}

Listing PredictionColumns::listing(const PredictedBlock& block, size_t max_rows) const {
  const std::vector<std::string> names = header(block);
  Listing first{{{names.begin(), names.end()}}};
  for (size_t r = 0; r < std::min(max_rows, block.values.size()); ++r) {
    std::vector<Text>& row = first.rows.emplace_back();
    for (const auto& cell : cells(block, r)) {
      const double* number = std::get_if<double>(&cell);
      row.emplace_back(number == nullptr ? std::get<std::string>(cell)
                       : is_regression() ? format_metric(*number)
                                         : percent(*number));
    }
  }
  return first;
}

std::vector<std::variant<std::string, double>> PredictionColumns::cells(const PredictedBlock& block,
                                                                        size_t row) const {
  std::vector<std::variant<std::string, double>> all;
  for (const Column* id : block.ids) all.emplace_back(id->text(row));
  if (is_regression()) {
    for (const double value : values_of(block, row)) all.emplace_back(value);
  } else {
    all.emplace_back(format_prediction(target_, block.values[row]));
  }
  for (const float value : extras_of(block, row)) all.emplace_back(as_written(value));
  for (const double value : contributions_of(block, row)) all.emplace_back(value);
  return all;
}

std::vector<std::string> PredictionColumns::header(const PredictedBlock& block) const {
  std::vector<std::string> names;
  for (const Column* id : block.ids) names.push_back(id->name());
  names.push_back(name_);
  if (!block.low.empty()) names.insert(names.end(), {"low", "high"});
  if (extras_ != Extras::none) {
    std::ranges::copy(
        extras_ == Extras::scores ? score_names(pipeline_, block.scores.cols()) : target_.classes,
        std::back_inserter(names));
  }
  if (!block.contributions) return names;
  names.emplace_back("base");
  // An input may also be among the --id columns.
  const std::vector<std::string> earlier = names;
  for (const std::string& input : pipeline_.schema.input_names())
    names.push_back(std::ranges::count(earlier, input) > 0 ? input + " (contribution)" : input);
  return names;
}

std::span<const float> PredictionColumns::extras_of(const Predictions& block, size_t row) const {
  if (extras_ == Extras::none) return {};
  const ConstView values = (extras_ == Extras::scores ? block.scores : block.probabilities).view();
  return {values.row(row), values.cols};
}

}  // namespace workings
