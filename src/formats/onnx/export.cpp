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

void add_outputs(const Target& target, const Outputs& outputs, Graph& graph) {
  const auto output = [&](const char* name, const Value& value, size_t width) {
    graph.output(name, cast(value, Type::float32), {any_rows, width});
  };
  if (target.task == Task::regression) {
    const Value scaled = cast(outputs.scores, Type::float64);
    return output("value", scaled * target.scaling.spread + target.scaling.centre, 1);
  }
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
  const onnx::Value x = onnx::features_of(pipeline.schema, graph);
  const onnx::Outputs outputs = pipeline.model.visit(
      [&](const auto& model) { return onnx::export_model(model, pipeline.schema, x); });
  onnx::add_outputs(pipeline.schema.target, outputs, graph);
  return graph.file(version());
}
