#include "formats/onnx/export.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "formats/all_families.h"
#include "formats/onnx/features.h"
#include "pipeline/version.h"

namespace workings::onnx {
namespace {

// Whole numbers if they all are, and else text.
Value labels_of(const std::vector<std::string>& classes, Graph& graph) {
  Ints numbers(classes.size());
  for (size_t c = 0; c < classes.size(); ++c) {
    std::from_chars(classes[c].data(), classes[c].data() + classes[c].size(), numbers[c]);
    const std::string plain = std::to_string(numbers[c]);
    if (classes[c] != plain && classes[c] != plain + ".0") return graph.constant(classes);
  }
  const bool differ = std::set(numbers.begin(), numbers.end()).size() == numbers.size();
  return differ ? graph.constant(numbers) : graph.constant(classes);
}

// The same steps as Decision::apply.
Outputs with_decision(Outputs outputs, const Decision& decision, const Target& target) {
  if (decision.is_plain()) return outputs;
  Graph& graph = *outputs.scores.graph;
  if (const auto& calibration = decision.calibration) {
    const Value z =
        outputs.probabilities
            ? op("Log", {cast(*outputs.probabilities, Type::float64) + calibration->smoothing})
            : by_class(cast(outputs.scores, Type::float64), outputs.score_count);
    std::vector<double> biases(target.classes.size());
    biases[1] = calibration->bias;
    outputs.probabilities =
        op("Softmax", {z * calibration->slope + graph.constant(biases, Type::float64)});
  }
  const Value probabilities = cast(outputs.probabilities.value(), Type::float32);
  outputs.decision_classes.clear();
  outputs.decisions = probabilities;
  if (!decision.priors.empty())
    outputs.decisions =
        cast(probabilities, Type::float64) / graph.constant(decision.priors, Type::float64);
  if (decision.threshold) {
    const Value is_below = indicator(
        "Less", pick(probabilities, {static_cast<int64_t>(target.positive)}), *decision.threshold);
    outputs.decisions = by_class(target.positive == 1 ? 0.5 - is_below : is_below - 0.5, 1);
  }
  return outputs;
}

// A pipeline's outputs, after all its final steps. A regression's prediction is then its `scores`.
Outputs final_outputs(const Pipeline& pipeline, const Inputs& inputs) {
  Outputs outputs = pipeline.model.visit(
      [&](const auto& model) { return export_model(model, pipeline.schema, inputs.features); });
  const Target& target = pipeline.schema.target;
  if (target.task != Task::regression) return with_decision(outputs, pipeline.decision, target);
  if (pipeline.is_ensemble()) return outputs;
  Value value = cast(outputs.scores, Type::float64) * target.scaling.spread + target.scaling.centre;
  if (inputs.offset) value = value + *inputs.offset;
  if (target.link == Link::log) value = op("Exp", {value});
  return {target.is_nonnegative ? pairwise("Max", value, 0.0) : value};
}

// As member_answers.
Value answers_of(const std::vector<Member>& members, const TableCells& cells) {
  std::map<size_t, Inputs> by_schema;
  std::vector<Value> means;
  for (const Member& member : members) {
    std::optional<Value> total;
    for (size_t k = 0; k < member.models.size(); ++k) {
      const Pipeline& model = member.models[k];
      const size_t schema = member.schemas[k];
      if (!by_schema.contains(schema)) by_schema[schema] = cells.inputs_for(model.schema);
      const Outputs own = final_outputs(model, by_schema[schema]);
      const Value answer = cast(own.probabilities.value_or(own.scores), Type::float64);
      total = total ? *total + answer : answer;
    }
    means.push_back(*total / static_cast<double>(member.models.size()));
  }
  return join(means);
}

void add_outputs(const Target& target, const Outputs& outputs, Graph& graph) {
  const auto output = [&](const char* name, const Value& value, size_t width) {
    graph.output(name, cast(value, Type::float32), {any_rows, width});
  };
  if (target.task == Task::regression) return output("value", outputs.scores, 1);
  std::vector<std::string> classes = target.classes;
  for (size_t m = 0; m < outputs.decision_classes.size(); ++m)
    classes[m] = target.classes[outputs.decision_classes[m]];
  const Value decisions =
      outputs.decisions.value_or(outputs.probabilities.value_or(outputs.scores));
  const Value best = op(Type::int64, "ArgMax", {decisions}, {{"axis", 1}, {"keepdims", 0}});
  graph.output("label", op("Gather", {labels_of(classes, graph), best}), {any_rows});
  if (outputs.probabilities) return output("probabilities", *outputs.probabilities, classes.size());
  output("scores", outputs.scores, outputs.score_count);
}

}  // namespace
}  // namespace workings::onnx

std::string workings::write_onnx(const Pipeline& pipeline) {
  onnx::Graph graph;
  std::vector<const Schema*> schemas{&pipeline.schema};
  for (const Member& member : pipeline.members) {
    for (const Pipeline& model : member.models) schemas.push_back(&model.schema);
  }
  const onnx::TableCells cells(schemas, graph);
  const onnx::Inputs inputs = pipeline.is_ensemble()
                                  ? onnx::Inputs{onnx::answers_of(pipeline.members, cells)}
                                  : cells.inputs_for(pipeline.schema);
  onnx::add_outputs(pipeline.schema.target, onnx::final_outputs(pipeline, inputs), graph);
  return graph.file(version());
}
