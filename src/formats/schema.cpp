#include "formats/schema.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

namespace workings {
namespace {

void write_scaling(Scaling scaling, Json& json) {
  json["centre"] = scaling.centre;
  json["spread"] = scaling.spread;
}

Scaling checked_scaling(double centre, double spread, const JsonReader& node) {
  if (spread <= 0) throw node.fault(tr("{0} must be more than 0", "spread"));
  return {centre, spread};
}

Scaling read_scaling(const JsonReader& node) {
  const auto centre = node.find("centre");
  const auto spread = node.find("spread");
  return checked_scaling(centre ? centre->number() : 0, spread ? spread->number() : 1, node);
}

bool read_flag(const JsonReader& node, const std::string& key) {
  const auto flag = node.find(key);
  return flag && flag->flag();
}

// JSON has no infinity, so an end that is open has no key.
void write_bounds(const char* key, Bounds bounds, Json& json) {
  if (std::isfinite(bounds.low)) json[key]["low"] = bounds.low;
  if (std::isfinite(bounds.high)) json[key]["high"] = bounds.high;
}

// All but the scaling and the median.
void write_steps(const NumericTransform& transform, Json& json) {
  write_bounds("inliers", transform.inliers, json);
  write_bounds("clip", transform.clip, json);
  if (transform.asinh) write_scaling(*transform.asinh, json["asinh"]);
  write_bounds("range", transform.range.value_or(Bounds{}), json);
}

Bounds read_bounds(const JsonReader& node) {
  node.allow_only({"low", "high"});
  Bounds bounds;
  if (const auto low = node.find("low")) bounds.low = low->number();
  if (const auto high = node.find("high")) bounds.high = high->number();
  if (bounds.low > bounds.high) throw node.fault(tr("{0} must be at most {1}", "low", "high"));
  return bounds;
}

void read_steps(const JsonReader& node, NumericTransform& transform) {
  if (const auto inliers = node.find("inliers")) transform.inliers = read_bounds(*inliers);
  if (const auto clip = node.find("clip")) transform.clip = read_bounds(*clip);
  if (const auto range = node.find("range")) transform.range = read_bounds(*range);
  if (const auto asinh = node.find("asinh")) {
    asinh->allow_only({"centre", "spread"});
    transform.asinh = read_scaling(*asinh);
  }
}

void write_categories(const Categories& categories, std::optional<bool> missing_level, Json& json) {
  json["levels"] = categories.levels;
  if (missing_level) json["missing_level"] = *missing_level;
  if (categories.na_needs_quotes) json["na_needs_quotes"] = true;
}

void write_transform(const NumericTransform& numeric, Json& json) {
  json["fill"] = numeric.fill;
  write_scaling(numeric.scaling, json);
  write_steps(numeric, json);
}
void write_transform(const Passthrough& passthrough, Json& json) {
  write_steps(passthrough.fitted, json);
}
void write_transform(const OneHotEncoding& one_hot, Json& json) {
  write_categories(one_hot.categories, one_hot.missing_indicator, json);
}
void write_transform(const OrdinalEncoding& ordinal, Json& json) {
  write_categories(ordinal.categories, std::nullopt, json);
}

Json write_input(const InputColumn& input) {
  Json json{{"name", input.name}, {"type", name_of(input.type())}};
  if (input.dates) json["dates"] = true;
  if (!input.unit.empty()) json["unit"] = input.unit;
  std::visit([&](const auto& transform) { write_transform(transform, json); }, input.transform);
  return json;
}

Categories read_categories(const JsonReader& node) {
  node.allow_only({"name", "type", "levels", "missing_level", "na_needs_quotes"});
  std::vector<std::string> levels = node["levels"].texts();
  return {std::move(levels), read_flag(node, "na_needs_quotes")};
}

void read_transform(const JsonReader& node, NumericTransform& numeric) {
  node.allow_only({"name", "type", "dates", "unit", "fill", "centre", "spread", "inliers", "clip",
                   "asinh", "range"});
  numeric = {read_scaling(node), node["fill"].number()};
  read_steps(node, numeric);
}
void read_transform(const JsonReader& node, Passthrough& passthrough) {
  node.allow_only({"name", "type", "dates", "unit", "inliers", "range"});
  read_steps(node, passthrough.fitted);
}
void read_transform(const JsonReader& node, OneHotEncoding& one_hot) {
  one_hot.categories = read_categories(node);
  one_hot.missing_indicator = node["missing_level"].flag();
}
void read_transform(const JsonReader& node, OrdinalEncoding& ordinal) {
  ordinal.categories = read_categories(node);
  if (ordinal.categories.levels.size() > RawFeatures::max_levels)
    throw node.fault(tr("{0} must be at most {1}", "levels", RawFeatures::max_levels));
}

// The file does not name the transform: it follows from the column's type and the model.
InputColumn read_input(const JsonReader& node, bool raw) {
  InputColumn input{.name = node["name"].text()};
  input.transform = unfitted_transform(node["type"].choice<ColumnType>(), raw);
  std::visit([&](auto& transform) { read_transform(node, transform); }, input.transform);
  input.dates = read_flag(node, "dates");
  if (const auto unit = node.find("unit")) input.unit = unit->text();
  return input;
}

Json write_numbered(const NumberedInputs& inputs) {
  Json json{{"width", inputs.width}, {"first_index", inputs.first_index}};
  for (const NumericTransform& transform : inputs.transforms) {
    json["centres"].push_back(transform.scaling.centre);
    json["spreads"].push_back(transform.scaling.spread);
  }
  const auto has_steps = [](const NumericTransform& transform) {
    return transform.range || !transform.only_scales();
  };
  if (std::ranges::none_of(inputs.transforms, has_steps)) return json;
  for (const NumericTransform& transform : inputs.transforms)
    write_steps(transform, json["steps"].emplace_back(Json{{"fill", transform.fill}}));
  return json;
}

NumberedInputs read_numbered(const JsonReader& node) {
  node.allow_only({"width", "first_index", "centres", "spreads", "steps"});
  NumberedInputs inputs{node["width"].count(), node["first_index"].count(), {}};
  const std::vector<double> centres = node["centres"].numbers();
  const std::vector<double> spreads = node["spreads"].numbers();
  if (spreads.size() != centres.size() || (spreads.size() != 1 && spreads.size() != inputs.width)) {
    throw node.fault(
        tr("expected {0:number|numbers}, but found {1}", inputs.width, spreads.size()));
  }
  for (size_t i = 0; i < centres.size(); ++i)
    inputs.transforms.push_back({checked_scaling(centres[i], spreads[i], node)});
  const auto steps = node.find("steps");
  if (!steps) return inputs;
  const std::vector<JsonReader> items = steps->items();
  if (items.size() != centres.size())
    throw steps->fault(
        tr("expected {0:value|values}, but found {1}", centres.size(), items.size()));
  for (size_t i = 0; i < items.size(); ++i) {
    items[i].allow_only({"fill", "inliers", "clip", "asinh", "range"});
    inputs.transforms[i].fill = items[i]["fill"].number();
    read_steps(items[i], inputs.transforms[i]);
  }
  return inputs;
}

Json write_target(const Target& target) {
  Json json{{"name", target.name}, {"task", name_of(target.task)}};
  if (target.task != Task::regression) {
    json["classes"] = target.classes;
    if (target.baseline) json["baseline"] = static_cast<size_t>(*target.baseline);
    if (target.na_needs_quotes) json["na_needs_quotes"] = true;
  } else {
    write_scaling(target.scaling, json);
    if (target.baseline) json["baseline"] = *target.baseline;
    write_bounds("inliers", target.inliers, json);
  }
  return json;
}

Target read_target(const JsonReader& node) {
  Target target{.name = node["name"].text(), .task = node["task"].choice<Task>()};
  const auto baseline = node.find("baseline");
  if (target.task == Task::regression) {
    node.allow_only({"name", "task", "centre", "spread", "baseline", "inliers"});
    if (const auto inliers = node.find("inliers")) target.inliers = read_bounds(*inliers);
    target.scaling = read_scaling(node);
    if (baseline) target.baseline = baseline->number();
    return target;
  }
  node.allow_only({"name", "task", "classes", "baseline", "na_needs_quotes"});
  target.na_needs_quotes = read_flag(node, "na_needs_quotes");
  target.classes = node["classes"].texts();
  if (target.classes.size() < (target.task == Task::clustering ? 1 : 2))
    throw node["classes"].fault(tr("expected at least two classes"));
  if (baseline && baseline->count() < target.classes.size()) target.baseline = baseline->count();
  return target;
}

}  // namespace

Json write_schema(const Schema& schema) {
  Json json{{"columns", schema.file_columns}, {"header", schema.had_header}};
  if (schema.keeps_axis_order) json["keeps_axis_order"] = true;
  if (schema.decimal != Decimal::point) json["decimal"] = name_of(schema.decimal);
  if (schema.date_order) json["date_order"] = name_of(*schema.date_order);
  if (schema.missing) json["missing"] = schema.missing->words;
  if (schema.numbered) json["numbered_inputs"] = write_numbered(*schema.numbered);
  for (const InputColumn& input : schema.inputs) json["inputs"].push_back(write_input(input));
  json["target"] = write_target(schema.target);
  return json;
}

Schema read_schema(const JsonReader& node, const Model& model, bool raw) {
  Schema schema{.file_columns = node["columns"].texts(),
                .had_header = node["header"].flag(),
                .raw = raw,
                .target = read_target(node["target"]),
                .keeps_axis_order = read_flag(node, "keeps_axis_order")};
  if (const auto numbered = node.find("numbered_inputs")) {
    node.allow_only({"columns", "header", "keeps_axis_order", "numbered_inputs", "target"});
    schema.numbered = read_numbered(*numbered);
  } else {
    node.allow_only({"columns", "header", "keeps_axis_order", "decimal", "date_order", "missing",
                     "inputs", "target"});
    if (const auto missing = node.find("missing")) schema.missing = {missing->texts()};
    if (const auto decimal = node.find("decimal")) schema.decimal = decimal->choice<Decimal>();
    if (const auto order = node.find("date_order")) schema.date_order = order->choice<DateOrder>();
    const std::set<std::string_view> columns(schema.file_columns.begin(),
                                             schema.file_columns.end());
    for (const JsonReader& input : node["inputs"].items()) {
      schema.inputs.push_back(read_input(input, raw));
      const std::string& name = schema.inputs.back().name;
      if (name == schema.target.name || !columns.contains(name)) {
        throw input.fault(tr("an input must be one of the columns, and not the target"));
      }
    }
  }
  const size_t outputs = std::max<size_t>(1, schema.target.classes.size());
  if (schema.width() != model.inputs() || outputs != model.outputs()) {
    throw node.fault(tr("it describes {0} inputs and {1} outputs, but the model has {2} and {3}",
                        schema.width(), outputs, model.inputs(), model.outputs()));
  }
  return schema;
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
  const JsonReader options = node["options"];
  for (const std::string& name : options.keys()) record.options[name] = options[name].text();
  return record;
}

}  // namespace workings
