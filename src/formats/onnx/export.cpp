#include "formats/onnx/export.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "formats/onnx/features.h"
#include "formats/onnx/models.h"
#include "models/cluster/kmeans.h"
#include "models/linear/linear.h"
#include "pipeline/version.h"

namespace workings::onnx {
namespace {

Answers answer(const LinearModel& model, const Value& x) {
  std::vector<double> weights;
  std::vector<double> biases;
  for (size_t k = 0; k < model.inputs(); ++k) {
    for (size_t s = 0; s < model.scores(); ++s) weights.push_back(model.weights(s)[k]);
  }
  for (size_t s = 0; s < model.scores(); ++s) biases.push_back(model.bias(s));
  const Value scores =
      op("MatMul", {cast(x, Type::float64),
                    x.graph->constant(weights, Type::float64, {model.inputs(), model.scores()})}) +
      x.graph->constant(biases, Type::float64);
  Answers answers{scores, model.scores()};
  if (model.kind() != LinearKind::linear) answers.merits = by_class(scores, model.scores());
  if (model.gives_probabilities()) answers.probabilities = op("Softmax", {*answers.merits});
  return answers;
}

Answers answer(const Centroids& model, const Value& x) {
  const Shape shape{model.outputs(), model.inputs()};
  const Value gaps = reshape(cast(x, Type::float64), {0, 1, model.inputs()}) -
                     x.graph->constant(model.values(), Type::float64, shape);
  const Value distances = reshape(sum(gaps * gaps, 2), {0, model.outputs()});
  return {.scores = distances, .score_count = model.outputs(), .merits = distances * -1.0};
}

Answers answers_of(const Pipeline& pipeline, const Value& x) {
  const Model* model = pipeline.model.get();
  if (const auto* network = dynamic_cast<const Network*>(model)) return answer(*network, x);
  if (const auto* svm = dynamic_cast<const Svm*>(model)) return answer(*svm, x);
  if (const auto* centres = dynamic_cast<const Centroids*>(model)) return answer(*centres, x);
  if (const auto* trees = dynamic_cast<const TreeEnsemble*>(model))
    return answer(*trees, pipeline.schema, x);
  return answer(dynamic_cast<const LinearModel&>(*model), x);
}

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

void add_outputs(const Target& target, const Answers& answers, Graph& graph) {
  const auto output = [&](const char* name, const Value& value, size_t width) {
    graph.output(name, cast(value, Type::float32), {any_rows, width});
  };
  if (target.task == Task::regression) {
    const Value scaled = cast(answers.scores, Type::float64);
    return output("value", scaled * target.scaling.spread + target.scaling.centre, 1);
  }
  std::vector<std::string> classes = target.classes;
  for (size_t m = 0; m < answers.merit_classes.size(); ++m)
    classes[m] = target.classes[answers.merit_classes[m]];
  const Value merits = answers.merits.value_or(answers.probabilities.value_or(answers.scores));
  const Value best = op(Type::int64, "ArgMax", {merits}, {{"axis", 1}, {"keepdims", 0}});
  graph.output("label", op("Gather", {labels_of(classes, graph), best}), {any_rows});
  if (answers.probabilities) return output("probabilities", *answers.probabilities, classes.size());
  output("scores", answers.scores, answers.score_count);
}

}  // namespace
}  // namespace workings::onnx

std::string workings::write_onnx(const Pipeline& pipeline) {
  onnx::Graph graph;
  const onnx::Value x = onnx::features_of(pipeline.schema, graph);
  onnx::add_outputs(pipeline.schema.target, onnx::answers_of(pipeline, x), graph);
  return graph.file(version());
}
