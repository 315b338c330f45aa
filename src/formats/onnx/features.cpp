#include "formats/onnx/features.h"

#include <algorithm>
#include <map>

#include "formats/onnx/models.h"

namespace workings::onnx {
namespace {

// float32, unless its rounding would blur one of these inputs, as it does an hour of Unix times.
Type input_type(const Schema& schema, Range inputs) {
  for (size_t i = inputs.begin; i < inputs.end && !schema.raw; ++i) {
    const std::optional<Bounds> range = schema.transform(i).range;
    if (range && range->width() > 0 &&
        0x1p-24 * std::max(-range->low, range->high) > range->width() / 100)
      return Type::float64;
  }
  return Type::float32;
}

// The steps of NumericTransform, for these of the schema's inputs side by side, in float64.
class NumericSteps {
 public:
  NumericSteps(const Schema& schema, Range inputs, Graph& graph)
      : schema_(schema), inputs_(inputs), graph_(graph) {}

  Value apply(const Value& cells) const {
    Value x = impute(cells);
    if (any([](const auto& own) { return own.clip != Bounds{}; })) {
      x = op("Max", {x, list([](const auto& own) { return own.clip.low; })});
      x = op("Min", {x, list([](const auto& own) { return own.clip.high; })});
    }
    if (any([](const auto& own) { return own.asinh.has_value(); })) x = compress(x);
    if (any([](const auto& own) { return own.scaling != Scaling{}; })) {
      x = (x - list([](const auto& own) { return own.scaling.centre; })) /
          list([](const auto& own) { return own.scaling.spread; });
    }
    return cast(x, Type::float32);
  }

 private:
  template <class Read>
  Value list(const Read& read) const {
    std::vector<double> values;
    for (size_t i = inputs_.begin; i < inputs_.end; ++i)
      values.push_back(read(schema_.transform(i)));
    return graph_.constant(values, Type::float64);
  }

  template <class Holds>
  bool any(const Holds& holds) const {
    for (size_t i = inputs_.begin; i < inputs_.end; ++i) {
      if (holds(schema_.transform(i))) return true;
    }
    return false;
  }

  // Trees get NaN in place of the median.
  Value impute(const Value& cells) const {
    Value x = cast(cells, Type::float64);
    const auto replace = [&](const char* test, const std::vector<Value>& operands) {
      const Value fills = list([&](const auto& own) { return schema_.raw ? NAN : own.fill; });
      x = op(x.type, "Where", {op(Type::truth, test, operands), fills, x});
    };
    for (const double code : schema_.missing.value_or(MissingWords{}).numbers()) {
      replace("Equal", {x, cast(graph_.scalar(code, cells.type), x.type)});
    }
    if (any([](const auto& own) { return own.inliers != Bounds{}; })) {
      replace("Less", {x, list([](const auto& own) { return own.inliers.low; })});
      replace("Greater", {x, list([](const auto& own) { return own.inliers.high; })});
    }
    if (!schema_.numbered && !schema_.raw) replace("IsNaN", {cast(cells, Type::float32)});
    return x;
  }

  // onnxruntime has Asinh for float32 alone, whose precision is all that a feature keeps.
  Value compress(const Value& x) const {
    const Value u =
        (x - list([](const auto& own) { return own.asinh.value_or(Scaling{}).centre; })) /
        list([](const auto& own) { return own.asinh.value_or(Scaling{}).spread; });
    const Value compresses =
        cast(list([](const auto& own) { return own.asinh ? 1 : 0; }), Type::truth);
    return op(x.type, "Where",
              {compresses, cast(op("Asinh", {cast(u, Type::float32)}), x.type), x});
  }

  const Schema& schema_;
  Range inputs_;
  Graph& graph_;
};

// Each level's place, and the next for a missing cell. ONNX can neither trim nor fold text, so
// the usual spellings are listed: pandas leaves the space that follows a comma.
std::map<std::string, int64_t> places_of(const std::vector<std::string>& levels,
                                         const std::optional<MissingWords>& missing) {
  std::map<std::string, int64_t> places;
  const auto add = [&](const std::string& spelling, size_t place) {
    places.emplace(spelling, place);
    places.emplace(" " + spelling, place);
  };
  for (size_t level = 0; level < levels.size(); ++level) add(levels[level], level);
  if (missing) {
    add("", levels.size());
    for (const std::string& word : missing->words) add(word, levels.size());
    return places;
  }
  for (const std::string_view mark : missing_marks) {
    std::string spelling(mark);
    add(spelling, levels.size());
    std::ranges::transform(mark, spelling.begin(), [](unsigned char c) { return std::toupper(c); });
    add(spelling, levels.size());
  }
  return places;
}

Value categorical_features(const Schema& schema, const InputColumn& input, const Value& cells) {
  const bool raw = schema.raw;
  std::vector<std::string> keys;
  Ints numbers;
  for (const auto& [spelling, place] : places_of(input.levels, schema.missing)) {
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

}  // namespace

Value features_of(const Schema& schema, Graph& graph) {
  if (!schema.has_categories()) {
    const Range all{0, schema.width()};
    return NumericSteps(schema, all, graph)
        .apply(graph.input("X", input_type(schema, all), {any_rows, all.size()}));
  }
  std::vector<Value> columns;
  for (const InputColumn& input : schema.inputs) {
    const size_t i = columns.size();
    const Type type =
        input.type == ColumnType::numeric ? input_type(schema, {i, i + 1}) : Type::text;
    columns.push_back(graph.input(input.name, type, {any_rows, 1}));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i] = columns[i].type == Type::text
                     ? categorical_features(schema, schema.inputs[i], columns[i])
                     : NumericSteps(schema, {i, i + 1}, graph).apply(columns[i]);
  }
  return join(columns);
}

}  // namespace workings::onnx
