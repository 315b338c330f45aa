#include "formats/schema.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "formats/transforms.h"

namespace workings {
namespace {

Json write_target(const Target& target) {
  Json json{{"name", target.name}, {"task", name_of(target.task)}};
  if (target.task != Task::regression) {
    json["classes"] = target.classes;
    if (target.baseline) json["baseline"] = static_cast<size_t>(*target.baseline);
    if (target.na_needs_quotes) json["na_needs_quotes"] = true;
    if (target.positive != 1) json["positive"] = target.positive;
  } else {
    write_scaling(target.scaling, json);
    if (target.baseline) json["baseline"] = *target.baseline;
    write_bounds("inliers", target.inliers, json);
    if (const auto& trend = target.trend)
      json["trend"] = {{"input", trend->input},
                       {"times", trend->times},
                       {"levels", trend->levels},
                       {"slope", trend->slope}};
    if (target.link != Link::identity) json["link"] = name_of(target.link);
    if (target.is_nonnegative) json["nonnegative"] = true;
    if (target.quantile) json["quantile"] = *target.quantile;
  }
  return json;
}

Trend read_trend(const JsonReader& node) {
  node.allow_only({"input", "times", "levels", "slope"});
  Trend trend{node["input"].count(), node["times"].numbers(), node["levels"].numbers(),
              node["slope"].number()};
  require_count(node["levels"], trend.times.size(), trend.levels.size());
  if (trend.times.empty() ||
      std::ranges::adjacent_find(trend.times, std::greater_equal{}) != trend.times.end())
    throw node["times"].fault(tr("expected rising numbers"));
  return trend;
}

Target read_target(const JsonReader& node) {
  Target target{.name = node["name"].text(), .task = node["task"].choice<Task>()};
  const auto baseline = node.find("baseline");
  if (target.task == Task::regression) {
    node.allow_only({"name", "task", "centre", "spread", "baseline", "inliers", "trend", "link",
                     "nonnegative", "quantile"});
    if (const auto quantile = node.find("quantile")) target.quantile = quantile->number();
    if (const auto trend = node.find("trend")) target.trend = read_trend(*trend);
    if (const auto link = node.find("link")) target.link = link->choice<Link>();
    target.is_nonnegative = read_flag(node, "nonnegative");
    if (const auto inliers = node.find("inliers")) target.inliers = read_bounds(*inliers);
    target.scaling = read_scaling(node);
    if (baseline) target.baseline = baseline->number();
    return target;
  }
  node.allow_only({"name", "task", "classes", "baseline", "na_needs_quotes", "positive"});
  if (const auto positive = node.find("positive");
      positive && (target.positive = positive->count()) > 1)
    throw positive->fault(tr("{0} must be at most {1}", "positive", 1));
  target.na_needs_quotes = read_flag(node, "na_needs_quotes");
  target.classes = node["classes"].texts();
  if (target.classes.size() < (target.task == Task::clustering ? 1 : 2))
    throw node["classes"].fault(tr("expected at least two classes"));
  if (baseline && baseline->count() < target.classes.size()) target.baseline = baseline->count();
  return target;
}

}  // namespace

Json write_schema(const Schema& schema, Tensors* store) {
  Json json{{"columns", schema.file_columns}, {"header", schema.had_header}};
  if (schema.keeps_axis_order) json["keeps_axis_order"] = true;
  if (schema.decimal != Decimal::point) json["decimal"] = name_of(schema.decimal);
  if (schema.date_order) json["date_order"] = name_of(*schema.date_order);
  if (schema.missing) json["missing"] = schema.missing->words;
  if (schema.numbered) json["numbered_inputs"] = write_numbered(*schema.numbered);
  for (const InputColumn& input : schema.inputs)
    json["inputs"].push_back(write_input(input, json["inputs"].size() + 1, store));
  if (!schema.encoded_rows_hash.empty()) json["encoded_rows_hash"] = schema.encoded_rows_hash;
  json["target"] = write_target(schema.target);
  return json;
}

Schema read_schema(const JsonReader& node, bool raw, const Tensors& store) {
  Schema schema{.file_columns = node["columns"].texts(),
                .had_header = node["header"].flag(),
                .raw = raw,
                .target = read_target(node["target"]),
                .keeps_axis_order = read_flag(node, "keeps_axis_order")};
  if (const auto numbered = node.find("numbered_inputs")) {
    node.allow_only({"columns", "header", "keeps_axis_order", "numbered_inputs", "target",
                     "decision", "intervals", "background"});
    schema.numbered = read_numbered(*numbered);
  } else {
    node.allow_only({"columns", "header", "keeps_axis_order", "decimal", "date_order", "missing",
                     "inputs", "encoded_rows_hash", "target", "decision", "intervals",
                     "background"});
    if (const auto hash = node.find("encoded_rows_hash")) schema.encoded_rows_hash = hash->text();
    if (const auto missing = node.find("missing")) schema.missing = {missing->texts()};
    if (const auto decimal = node.find("decimal")) schema.decimal = decimal->choice<Decimal>();
    if (const auto order = node.find("date_order")) schema.date_order = order->choice<DateOrder>();
    const std::set<std::string_view> columns(schema.file_columns.begin(),
                                             schema.file_columns.end());
    for (const JsonReader& input : node["inputs"].items()) {
      schema.inputs.push_back(read_input(input, raw, schema.target.classes.size(), store));
      const std::string& name = schema.inputs.back().name;
      if (name == schema.target.name || !columns.contains(name)) {
        throw input.fault(tr("an input must be one of the columns, and not the target"));
      }
    }
  }
  if (const auto& trend = schema.target.trend;
      trend && (trend->input >= schema.inputs.size() || !schema.is_numeric(trend->input)))
    throw node["target"].fault(tr("a trend needs a numeric input"));
  return schema;
}

void require_fitting_schema(const Pipeline& pipeline, const JsonReader& node) {
  const Model& model = pipeline.model;
  const size_t inputs = pipeline.is_ensemble() ? model.inputs() : pipeline.schema.width();
  const size_t outputs = std::max<size_t>(1, pipeline.schema.target.classes.size());
  if (inputs == model.inputs() && outputs == model.outputs()) return;
  throw node.fault(tr("it describes {0} inputs and {1} outputs, but the model has {2} and {3}",
                      inputs, outputs, model.inputs(), model.outputs()));
}

Json write_training(const TrainingRecord& record) {
  Json json{{"options", record.options},
            {"rows", record.rows},
            {"step", record.step},
            {"data_hash", record.data_hash},
            {"weights_hash", record.weights_hash},
            {"start_hash", record.start_hash},
            {"engine", record.engine}};
  if (!record.source_hash.empty()) json["source_hash"] = record.source_hash;
  if (record.is_unconverged) json["converged"] = false;
  return json;
}

TrainingRecord read_training(const JsonReader& node) {
  TrainingRecord record{.rows = node["rows"].count(),
                        .step = node["step"].count(),
                        .data_hash = node["data_hash"].text(),
                        .weights_hash = node["weights_hash"].text(),
                        .start_hash = node["start_hash"].text(),
                        .engine = node["engine"].text()};
  if (const auto source = node.find("source_hash")) record.source_hash = source->text();
  if (const auto converged = node.find("converged")) record.is_unconverged = !converged->flag();
  const JsonReader options = node["options"];
  for (const std::string& name : options.keys()) record.options[name] = options[name].text();
  return record;
}

}  // namespace workings
