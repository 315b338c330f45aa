#include "formats/onnx/features.h"

#include <algorithm>
#include <map>

#include "formats/onnx/calendar.h"
#include "formats/onnx/outputs.h"

namespace workings::onnx {
namespace {

// float32, unless it is too coarse for one of these inputs, such as Unix times within one hour.
Type input_type(const Schema& schema, Range inputs) {
  if (!schema.numbered && width_of(schema.inputs[inputs.begin].transform) > 1)
    return Type::float64;  // a date
  for (size_t i = inputs.begin; i < inputs.end && !schema.raw; ++i) {
    const std::optional<Bounds> range = schema.numeric_transform(i).range;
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
    Value x = impute(cells, schema_.raw);
    if (any([](const auto& t) { return t.clip != Bounds{}; })) {
      x = op("Max", {x, list([](const auto& t) { return t.clip.low; })});
      x = op("Min", {x, list([](const auto& t) { return t.clip.high; })});
    }
    if (any([](const auto& t) { return t.asinh.has_value(); })) x = compress(x);
    if (any([](const auto& t) { return t.scaling != Scaling{}; })) {
      x = (x - list([](const auto& t) { return t.scaling.centre; })) /
          list([](const auto& t) { return t.scaling.spread; });
    }
    return cast(x, Type::float32);
  }

  // The cells in float64, with NaN for any that counts as missing.
  Value present(const Value& cells) const { return impute(cells, true); }

 private:
  template <class Read>
  Value list(const Read& read) const {
    std::vector<double> values;
    for (size_t i = inputs_.begin; i < inputs_.end; ++i)
      values.push_back(read(schema_.numeric_transform(i)));
    return graph_.constant(values, Type::float64);
  }

  template <class Holds>
  bool any(const Holds& holds) const {
    for (size_t i = inputs_.begin; i < inputs_.end; ++i) {
      if (holds(schema_.numeric_transform(i))) return true;
    }
    return false;
  }

  Value impute(const Value& cells, bool with_nan) const {
    Value x = cast(cells, Type::float64);
    const auto replace = [&](const char* test, const std::vector<Value>& operands) {
      const Value fills = list([&](const auto& t) { return with_nan ? NAN : t.fill; });
      x = op(x.type, "Where", {op(Type::truth, test, operands), fills, x});
    };
    for (const double code : schema_.missing.value_or(MissingWords{}).numbers()) {
      replace("Equal", {x, cast(graph_.scalar(code, cells.type), x.type)});
    }
    if (any([](const auto& t) { return t.inliers != Bounds{}; })) {
      replace("Less", {x, list([](const auto& t) { return t.inliers.low; })});
      replace("Greater", {x, list([](const auto& t) { return t.inliers.high; })});
    }
    if (!schema_.numbered && !with_nan) replace("IsNaN", {cast(cells, Type::float32)});
    return x;
  }

  // onnxruntime has Asinh for float32 alone, whose precision is all that a feature keeps.
  Value compress(const Value& x) const {
    const Value u = (x - list([](const auto& t) { return t.asinh.value_or(Scaling{}).centre; })) /
                    list([](const auto& t) { return t.asinh.value_or(Scaling{}).spread; });
    const Value compresses = cast(list([](const auto& t) { return t.asinh ? 1 : 0; }), Type::truth);
    return op(x.type, "Where",
              {compresses, cast(op("Asinh", {cast(u, Type::float32)}), x.type), x});
  }

  const Schema& schema_;
  Range inputs_;
  Graph& graph_;
};

// Each level's index, and the next index for a missing cell. ONNX cannot trim text or ignore case,
// so the usual variants are listed: pandas, for one, keeps the space that follows a comma.
std::map<std::string, int64_t> level_codes(const std::vector<std::string>& levels,
                                           const std::optional<MissingWords>& missing) {
  std::map<std::string, int64_t> codes;
  const auto add = [&](const std::string& spelling, size_t code) {
    codes.emplace(spelling, code);
    codes.emplace(" " + spelling, code);
  };
  for (size_t level = 0; level < levels.size(); ++level) add(levels[level], level);
  if (missing) {
    add("", levels.size());
    for (const std::string& word : missing->words) add(word, levels.size());
    return codes;
  }
  for (const std::string_view mark : missing_marks) {
    std::string spelling(mark);
    add(spelling, levels.size());
    std::ranges::transform(mark, spelling.begin(), [](unsigned char c) { return std::toupper(c); });
    add(spelling, levels.size());
  }
  return codes;
}

// A piecewise-linear curve is the sum of its slopes, each times the part of its segment that the
// time has passed.
Value trend_at(const Trend& trend, const Value& time) {
  const std::vector<double>& knots = trend.times;
  const Value beyond =
      pairwise("Min", time - knots.front(), 0.0) + pairwise("Max", time - knots.back(), 0.0);
  Value level = beyond * trend.slope + trend.levels.front();
  for (size_t k = 0; k + 1 < knots.size(); ++k) {
    const Value passed =
        pairwise("Min", pairwise("Max", time - knots[k], 0.0), knots[k + 1] - knots[k]);
    level = level + passed * trend.segment_of(knots[k]).second;
  }
  return level;
}

// Turns the cells of one input into its features, whichever its transform.
struct TransformExporter {
  const Schema& schema;
  size_t input;
  const Value& cells;

  Value operator()(const NumericTransform&) const { return numeric_steps(); }
  Value operator()(const Passthrough&) const { return numeric_steps(); }
  Value operator()(const OneHotEncoding& one_hot) const {
    const Value level = label_encode(one_hot.categories, 0, -1);
    return indicator("Equal", level, counting(*cells.graph, one_hot.width(), level.type));
  }
  Value operator()(const OrdinalEncoding& ordinal) const {
    const int64_t missing = first_tree_level + std::ssize(ordinal.categories.levels);
    return label_encode(ordinal.categories, first_tree_level, missing);
  }
  Value operator()(const CalendarFeatures& calendar) const {
    const Value days = NumericSteps(schema, {input, input + 1}, *cells.graph).present(cells);
    return join({numeric_steps(), cycle_features(calendar, days)});
  }
  Value operator()(const TargetEncoding& encoding) const {
    const size_t unseen = encoding.counts.size();
    std::vector<float> table((unseen + 1) * encoding.width());
    for (size_t at = 0; at < unseen * encoding.width(); ++at)
      table[at] =
          static_cast<float>(encoding.feature(at / encoding.width(), at % encoding.width()));
    const Value level =
        cast(label_encode(encoding.categories, 0, static_cast<int64_t>(unseen)), Type::int64);
    return reshape(
        op("Gather", {cells.graph->constant(table, {unseen + 1, encoding.width()}), level}),
        {0, encoding.width()});
  }
  Value operator()(const TextTerms&) const { throw refusal_of_text(); }
  Value operator()(const TextScores&) const { throw refusal_of_text(); }

  Error refusal_of_text() const {
    return Error(
        tr("ONNX has no operator that cuts the free text of {0} into the same terms. Name "
           "the column in --drop, and train again",
           quote(schema.inputs[input].name)));
  }

  Value numeric_steps() const {
    return NumericSteps(schema, {input, input + 1}, *cells.graph).apply(cells);
  }

  // Numbers the levels from `first`. An unseen category gets the code `unknown`.
  Value label_encode(const Categories& categories, int64_t first, int64_t unknown) const {
    std::vector<std::string> keys;
    Ints codes;
    for (const auto& [text, code] : level_codes(categories.levels, schema.missing)) {
      keys.push_back(text);
      codes.push_back(first + code);
    }
    return cast(op(Type::int64, "ml.LabelEncoder", {cells},
                   {{"keys_strings", keys}, {"values_int64s", codes}, {"default_int64", unknown}}),
                Type::float32);
  }
};

// The features of these inputs' embeddings, each after its own number if `with_numbers`. All are
// made at once, as ramps: a number or a missing indicator is one that is never clipped.
Value embedding_features(const Schema& schema, Range inputs, const Value& cells,
                         bool with_numbers) {
  constexpr float largest = std::numeric_limits<float>::max();
  struct Ramp {
    float start = 0;
    float width = 1;
    float floor = -largest;
    float ceiling = largest;
    float low = 0;
  };
  Ints sources;
  std::vector<Ramp> ramps;
  const auto add = [&](size_t source, Ramp ramp) {
    sources.push_back(static_cast<int64_t>(source));
    ramps.push_back(ramp);
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Embedding& own = schema.inputs[inputs.begin + i].embedding;
    if (with_numbers) add(i, {});
    for (size_t r = 0; r < own.ramps(); ++r)
      add(i, {own.knots[r], own.knots[r + 1] - own.knots[r], 0, 1, own.low_of(r)});
    if (own.missing_indicator) add(inputs.size() + i, {});
  }
  const auto list = [&](float Ramp::*field) {
    std::vector<float> values;
    for (const Ramp& ramp : ramps) values.push_back(ramp.*field);
    return cells.graph->constant(values);
  };
  const NumericSteps steps(schema, inputs, *cells.graph);
  const Value is_missing = op(Type::truth, "IsNaN", {cast(steps.present(cells), Type::float32)});
  const Value x = pick(join({steps.apply(cells), cast(is_missing, Type::float32)}), sources);
  const Value risen =
      op("Max", {(x - list(&Ramp::start)) / list(&Ramp::width), list(&Ramp::floor)});
  return op("Min", {risen, list(&Ramp::ceiling)}) + list(&Ramp::low);
}

}  // namespace

TableCells::TableCells(const std::vector<const Schema*>& schemas, Graph& graph)
    : names_(schemas[0]->input_names()) {
  std::vector<Type> types(names_.size(), Type::float32);
  for (const Schema* schema : schemas) {
    const Ints positions = positions_of(*schema);
    for (size_t i = 0; i < positions.size(); ++i) {
      const Type own = schema->is_numeric(i) ? input_type(*schema, {i, i + 1}) : Type::text;
      if (own != Type::float32) types[positions[i]] = own;
    }
  }
  if (std::ranges::all_of(schemas, &Schema::is_all_numeric)) {
    matrix_ = graph.input("X", std::ranges::max(types), {any_rows, names_.size()});
    return;
  }
  for (size_t i = 0; i < names_.size(); ++i)
    columns_.push_back(graph.input(names_[i], types[i], {any_rows, 1}));
}

Ints TableCells::positions_of(const Schema& schema) const {
  Ints positions;
  auto next = names_.begin();
  for (const std::string& name : schema.input_names()) {
    next = std::find(next, names_.end(), name);
    if (next == names_.end()) throw Error(tr("this does not suit the model"));
    positions.push_back(next - names_.begin());
  }
  return positions;
}

Inputs TableCells::inputs_for(const Schema& schema) const {
  const Ints positions = positions_of(schema);
  if (matrix_) {
    const Range all{0, positions.size()};
    const Value cells = all.size() == names_.size() ? *matrix_ : pick(*matrix_, positions);
    return {schema.width() > all.size() ? embedding_features(schema, all, cells, true)
                                        : NumericSteps(schema, all, *cells.graph).apply(cells)};
  }
  Inputs inputs;
  if (const auto& trend = schema.target.trend) {
    const Value& cells = columns_[positions[trend->input]];
    const Value time =
        NumericSteps(schema, {trend->input, trend->input + 1}, *cells.graph).present(cells);
    inputs.offset = unless_missing(time, trend_at(*trend, time), 0);
  }
  std::vector<Value> features;
  for (size_t i = 0; i < positions.size(); ++i) {
    const Value& cells = columns_[positions[i]];
    features.push_back(schema.visit_transform(i, TransformExporter{schema, i, cells}));
    if (schema.inputs[i].embedding.width() > 0)
      features.push_back(embedding_features(schema, {i, i + 1}, cells, false));
  }
  inputs.features = join(features);
  return inputs;
}

}  // namespace workings::onnx
