#include "formats/onnx/export.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "formats/onnx/models.h"
#include "models/cluster/kmeans.h"
#include "models/linear/linear.h"
#include "pipeline/version.h"

namespace workings::onnx {
namespace {

// `x` holds these of the schema's inputs.
Value numeric_features(const Schema& schema, Range inputs, const Value& x) {
  if (schema.raw) return x;
  std::vector<double> fills;
  std::vector<double> centres;
  std::vector<double> spreads;
  bool is_scaled = false;
  for (size_t i = inputs.begin; i < inputs.end; ++i) {
    if (!schema.numbered) fills.push_back(schema.inputs[i].fill);
    centres.push_back(schema.scaling(i).centre);
    spreads.push_back(schema.scaling(i).spread);
    is_scaled |= schema.scaling(i) != Scaling{};
  }
  const auto list = [&](const auto& values) { return x.graph->constant(values, Type::float64); };
  Value wide = cast(x, Type::float64);
  if (!fills.empty())
    wide = op(wide.type, "Where", {op(Type::truth, "IsNaN", {x}), list(fills), wide});
  return cast(is_scaled ? (wide - list(centres)) / list(spreads) : wide, x.type);
}

// Each level's place, and the next for a missing cell. ONNX can neither trim nor fold text, so
// the usual spellings are listed: pandas leaves the space that follows a comma.
std::map<std::string, int64_t> places_of(const std::vector<std::string>& levels) {
  std::map<std::string, int64_t> places;
  const auto add = [&](const std::string& spelling, size_t place) {
    places.emplace(spelling, place);
    places.emplace(" " + spelling, place);
  };
  for (size_t level = 0; level < levels.size(); ++level) add(levels[level], level);
  for (const std::string_view mark : missing_marks) {
    std::string spelling(mark);
    add(spelling, levels.size());
    std::ranges::transform(mark, spelling.begin(), [](unsigned char c) { return std::toupper(c); });
    add(spelling, levels.size());
  }
  return places;
}

Value categorical_features(const InputColumn& input, bool raw, const Value& cells) {
  std::vector<std::string> keys;
  Ints numbers;
  for (const auto& [spelling, place] : places_of(input.levels)) {
    keys.push_back(spelling);
    numbers.push_back(place + (raw ? first_tree_level : 0));
  }
  const int64_t unknown = raw ? first_tree_level + std::ssize(input.levels) : -1;
  const Value level =
      cast(op(Type::int64, "ml.LabelEncoder", {cells},
              {{"keys_strings", keys}, {"values_int64s", numbers}, {"default_int64", unknown}}),
           Type::float32);
  return raw ? level : indicator("Equal", level, counting(*cells.graph, input.width(), level.type));
}

// One matrix if all are numbers, and else an input for each column.
Value features_of(const Schema& schema, Graph& graph) {
  if (!schema.has_categories()) {
    return numeric_features(schema, {0, schema.width()},
                            graph.input("X", Type::float32, {any_rows, schema.width()}));
  }
  std::vector<Value> columns;
  for (const InputColumn& input : schema.inputs) {
    columns.push_back(graph.input(
        input.name, input.type == ColumnType::numeric ? Type::float32 : Type::text, {any_rows, 1}));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = columns[i].type == Type::text
                     ? categorical_features(schema.inputs[i], schema.raw, columns[i])
                     : numeric_features(schema, {i, i + 1}, columns[i]);
  }
  return join(columns);
}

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

Answers answer(const Centres& model, const Value& x) {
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
  if (const auto* centres = dynamic_cast<const Centres*>(model)) return answer(*centres, x);
  if (const auto* trees = dynamic_cast<const Ensemble*>(model))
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
