#include "formats/outputs.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/families/trees.h"

namespace workings {
namespace {

Json write_decision(const Decision& decision) {
  Json json;
  if (const auto& own = decision.calibration)
    json["calibration"] = {
        {"slope", own->slope}, {"bias", own->bias}, {"smoothing", own->smoothing}};
  if (decision.threshold) json["threshold"] = *decision.threshold;
  if (!decision.priors.empty()) json["priors"] = decision.priors;
  return json;
}

Decision read_decision(const JsonReader& node, const Pipeline& pipeline) {
  node.allow_only({"calibration", "threshold", "priors"});
  const Target& target = pipeline.schema.target;
  const bool has_probabilities = pipeline.model.gives_probabilities();
  Decision decision;
  if (const auto own = node.find("calibration")) {
    own->allow_only({"slope", "bias", "smoothing"});
    decision.calibration = {(*own)["slope"].number(), (*own)["bias"].number(),
                            (*own)["smoothing"].number()};
    if (has_probabilities && decision.calibration->smoothing <= 0)
      throw own->fault(tr("{0} must be more than 0", "smoothing"));
  }
  if (const auto threshold = node.find("threshold")) decision.threshold = threshold->number();
  if (const auto priors = node.find("priors")) {
    decision.priors = priors->numbers();
    require_count(*priors, target.classes.size(), decision.priors.size());
    if (std::ranges::any_of(decision.priors, [](double prior) { return prior <= 0; }))
      throw priors->fault(tr("{0} must be more than 0", "priors"));
  }
  const bool can_be_calibrated = pipeline.model.score_traits().class_pairs.size() <= 1;
  if (target.task != Task::classification || (decision.threshold && target.classes.size() != 2) ||
      !(has_probabilities || (decision.calibration && can_be_calibrated)))
    throw node.fault(tr("this does not suit the model"));
  return decision;
}

Json write_intervals(const Intervals& intervals, Tensors* store) {
  Json json{{"rows", intervals.rows},
            {"scores", put_tensor(store, "interval_scores",
                                  TensorOf<double>{{intervals.scores.size()}, intervals.scores})}};
  // It is small, and written in place so that its tensors' names cannot clash with the model's.
  if (intervals.error_model) write_weights(*intervals.error_model, json["error_model"], nullptr);
  return json;
}

Intervals read_intervals(const JsonReader& node, const Tensors& store, const Schema& schema) {
  node.allow_only({"rows", "scores", "error_model"});
  Intervals intervals{.rows = node["rows"].count(),
                      .scores = get_tensor<double>(store, node["scores"], 1).values};
  if (schema.target.task != Task::regression || intervals.rows < intervals.scores.size() ||
      intervals.rows > UINT32_MAX)
    throw node.fault(tr("this does not suit the model"));
  const auto trees = node.find("error_model");
  if (!trees) return intervals;
  const Pipeline own = read_weights(TreeFamily{}, kind_named("boost"), *trees, {});
  const auto& model = own.model.get<TreeEnsemble>();
  check_schema(model, own.schema, *trees);
  if (model.gives_probabilities() || (model.inputs() != 1 && model.inputs() != 1 + schema.width()))
    throw trees->fault(tr("this does not suit the model"));
  intervals.error_model = std::make_shared<TreeEnsemble>(model);
  return intervals;
}

// A tensor holds only finite numbers, so the missing cells are listed apart.
Json write_background(const Background& background, Tensors* store) {
  Json json = Json::object();
  if (background.values.empty()) return json;
  TensorOf<double> values{{background.values.size() / background.rows, background.rows},
                          background.values};
  std::vector<int32_t> missing;
  for (size_t at = 0; at < values.values.size(); ++at) {
    if (!std::isnan(values.values[at])) continue;
    missing.push_back(static_cast<int32_t>(at));
    values.values[at] = 0;
  }
  json["values"] = put_tensor(store, "background", std::move(values));
  if (!missing.empty())
    json["missing"] =
        put_tensor(store, "background_missing", TensorOf<int32_t>{{missing.size()}, missing});
  return json;
}

Background read_background(const JsonReader& node, const Tensors& store, const Schema& schema) {
  constexpr size_t max_rows = 1024;
  node.allow_only({"values", "missing"});
  if (schema.numbered && !node.find("values")) return {};
  TensorOf<double> values = get_tensor<double>(store, node["values"], 2);
  require_count(node["values"], schema.input_count(), values.shape[0]);
  Background background{values.shape[1], std::move(values.values)};
  bool is_valid = background.rows <= max_rows;
  if (const auto missing = node.find("missing")) {
    for (const int32_t at : get_tensor<int32_t>(store, *missing, 1).values) {
      is_valid &= at >= 0 && at < std::ssize(background.values);
      if (is_valid) background.values[at] = NAN;
    }
  }
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const auto levels = static_cast<double>(schema.level_count(i));
    is_valid &= schema.is_numeric(i) || std::ranges::all_of(background.column(i), [&](double x) {
                  return std::isnan(x) || (x >= 0 && x < levels && x == std::floor(x));
                });
  }
  if (!is_valid) throw node.fault(tr("this does not suit the model"));
  return background;
}

}  // namespace

void write_outputs(const Pipeline& pipeline, Json& schema, Tensors* store) {
  if (!pipeline.decision.is_plain()) schema["decision"] = write_decision(pipeline.decision);
  if (pipeline.intervals) schema["intervals"] = write_intervals(*pipeline.intervals, store);
  if (pipeline.background) schema["background"] = write_background(*pipeline.background, store);
}

void read_outputs(const JsonReader& schema, const Tensors& store, Pipeline& pipeline) {
  if (const auto node = schema.find("decision")) pipeline.decision = read_decision(*node, pipeline);
  if (const auto node = schema.find("intervals"))
    pipeline.intervals = read_intervals(*node, store, pipeline.schema);
  if (const auto node = schema.find("background"))
    pipeline.background = read_background(*node, store, pipeline.schema);
}

}  // namespace workings
