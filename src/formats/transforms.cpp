#include "formats/transforms.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace workings {
namespace {

Scaling checked_scaling(double centre, double spread, const JsonReader& node) {
  if (spread <= 0) throw node.fault(tr("{0} must be more than 0", "spread"));
  return {centre, spread};
}

// All but the scaling and the median.
void write_steps(const NumericTransform& transform, Json& json) {
  write_bounds("inliers", transform.inliers, json);
  write_bounds("clip", transform.clip, json);
  if (transform.asinh) write_scaling(*transform.asinh, json["asinh"]);
  write_bounds("range", transform.range.value_or(Bounds{}), json);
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

struct TransformWriter {
  Json& json;
  size_t number;
  Tensors* store;

  void operator()(const NumericTransform& numeric) const {
    json["fill"] = numeric.fill;
    write_scaling(numeric.scaling, json);
    write_steps(numeric, json);
  }
  void operator()(const Passthrough& passthrough) const { write_steps(passthrough.fitted, json); }
  void operator()(const CalendarFeatures& calendar) const {
    calendar.raw ? (*this)(Passthrough{calendar.days}) : (*this)(calendar.days);
    for (const Cycle cycle : calendar.seasons.cycles) json["cycles"].push_back(name_of(cycle));
    for (const size_t day : calendar.seasons.special_days) json["special_days"].push_back(day);
  }
  void operator()(const OneHotEncoding& one_hot) const {
    write_categories(one_hot.categories, one_hot.missing_indicator, json);
  }
  void operator()(const OrdinalEncoding& ordinal) const {
    write_categories(ordinal.categories, std::nullopt, json);
  }
  void operator()(const TargetEncoding& encoding) const {
    write_categories(encoding.categories, std::nullopt, json);
    put_list("counts", encoding.counts, json);
    json["targets"] = encoding.classes;
    json["smoothing"] = encoding.smoothing;
    put_list("sums", encoding.sums, json);
  }
  void operator()(const TextTerms& text) const {
    std::vector<float> idf;
    for (const TermKind kind : all_values<TermKind>()) {
      const Vocabulary& own = text.tf_idf->vocabularies()[static_cast<size_t>(kind)];
      json[name_of(kind)] = own.terms;
      idf.insert(idf.end(), own.idf.begin(), own.idf.end());
    }
    put_list("idf", idf, json);
  }
  void operator()(const TextScores& text) const {
    (*this)(TextTerms{text.tf_idf});
    json["targets"] = text.classes;
    put_list("weights", *text.weights, json);
  }

  template <class T>
  void put_list(const char* key, const std::vector<T>& values, Json& object) const {
    object[key] = put_tensor(store, "input" + std::to_string(number) + "." + key,
                             TensorOf<T>{{values.size()}, values});
  }
};

// The file does not name the transform: it follows from the column's type, the model and the keys.
struct TransformReader {
  const JsonReader& node;
  bool raw;
  size_t classes;
  const Tensors& store;

  Transform read() const {
    switch (node["type"].choice<ColumnType>()) {
      case ColumnType::categorical: return node.find("counts") ? target_encoding() : categorical();
      case ColumnType::text: return text();
      case ColumnType::numeric: break;
    }
    NumericTransform numeric;
    if (raw) {
      node.allow_only({"name", "type", "dates", "unit", "cycles", "inliers", "range"});
    } else {
      node.allow_only({"name", "type", "dates", "unit", "cycles", "special_days", "fill", "centre",
                       "spread", "inliers", "clip", "asinh", "range", "knots",
                       "missing_indicator"});
      numeric = {read_scaling(node), node["fill"].number()};
    }
    read_steps(node, numeric);
    const auto listed = node.find("cycles");
    if (!listed) return raw ? Transform(Passthrough{numeric}) : numeric;
    Seasons seasons;
    for (const JsonReader& cycle : listed->items()) seasons.cycles.push_back(cycle.choice<Cycle>());
    if (const auto days = node.find("special_days")) {
      for (const JsonReader& day : days->items()) seasons.special_days.push_back(day.count());
    }
    if (seasons.cycles.empty()) throw listed->fault(tr("this does not suit the model"));
    return CalendarFeatures(numeric, seasons, raw);
  }

  Categories categories() const {
    std::vector<std::string> levels = node["levels"].texts();
    return {std::move(levels), read_flag(node, "na_needs_quotes")};
  }

  Transform categorical() const {
    node.allow_only({"name", "type", "levels", "missing_level", "na_needs_quotes"});
    Categories own = categories();
    if (!raw) return OneHotEncoding{std::move(own), node["missing_level"].flag()};
    if (own.levels.size() > RawFeatures::max_levels)
      throw node.fault(tr("{0} must be at most {1}", "levels", RawFeatures::max_levels));
    return OrdinalEncoding{std::move(own)};
  }

  Transform target_encoding() const {
    node.allow_only(
        {"name", "type", "levels", "na_needs_quotes", "counts", "targets", "smoothing", "sums"});
    TargetEncoding encoding{categories(), targets()};
    encoding.counts = list<double>("counts", encoding.categories.levels.size() + 1);
    encoding.sums = list<double>("sums", encoding.counts.size() * encoding.classes.size());
    encoding.smoothing = node["smoothing"].numbers();
    require_count(node["smoothing"], encoding.classes.size(), encoding.smoothing.size());
    if (std::ranges::any_of(encoding.smoothing, [](double rows) { return rows <= 0; }))
      throw node.fault(tr("{0} must be more than 0", "smoothing"));
    if (std::ranges::min(encoding.counts) < 0)
      throw node.fault(tr("{0} must be at least {1}", "counts", 0));
    encoding.largest_count = std::max(1.0, std::ranges::max(encoding.counts));
    return encoding;
  }

  Transform text() const {
    node.allow_only({"name", "type", "words", "characters", "idf", "targets", "weights"});
    TfIdf::Vocabularies vocabularies;
    auto& [words, characters] = vocabularies;
    words.terms = node["words"].texts();
    characters.terms = node["characters"].texts();
    const std::vector<float> idf = list<float>("idf", words.terms.size() + characters.terms.size());
    if (std::ranges::any_of(idf, [](float weight) { return weight <= 0; }))
      throw node.fault(tr("{0} must be more than 0", "idf"));
    words.idf.assign(idf.begin(), idf.begin() + std::ssize(words.terms));
    characters.idf.assign(idf.begin() + std::ssize(words.terms), idf.end());
    const auto tf_idf = std::make_shared<const TfIdf>(std::move(vocabularies));
    if (!raw && !node.find("targets")) return TextTerms{tf_idf};
    TextScores scores{tf_idf, targets()};
    scores.weights = std::make_shared<std::vector<float>>(
        list<float>("weights", idf.size() * scores.classes.size()));
    return scores;
  }

  std::vector<size_t> targets() const {
    std::vector<size_t> own;
    for (const JsonReader& item : node["targets"].items()) {
      if (own.emplace_back(item.count()) >= std::max<size_t>(1, classes))
        throw item.fault(
            tr("{0} must be at most {1}", "targets", std::max<size_t>(1, classes) - 1));
    }
    return own;
  }

  template <class T>
  std::vector<T> list(const char* key, size_t size) const {
    std::vector<T> values = get_tensor<T>(store, node[key], 1, true).values;
    require_count(node[key], size, values.size());
    return values;
  }
};

Embedding read_embedding(const JsonReader& node) {
  Embedding embedding{.missing_indicator = read_flag(node, "missing_indicator")};
  const auto listed = node.find("knots");
  if (!listed) return embedding;
  const std::vector<float>& knots = embedding.knots = get_tensor({}, *listed, 1).values;
  if (std::ranges::adjacent_find(knots, std::greater_equal{}) != knots.end() ||
      !std::isfinite(knots.back() - knots.front()))
    throw listed->fault(tr("expected rising numbers"));
  return embedding;
}

}  // namespace

void write_scaling(Scaling scaling, Json& json) {
  json["centre"] = scaling.centre;
  json["spread"] = scaling.spread;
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

Bounds read_bounds(const JsonReader& node) {
  node.allow_only({"low", "high"});
  Bounds bounds;
  if (const auto low = node.find("low")) bounds.low = low->number();
  if (const auto high = node.find("high")) bounds.high = high->number();
  if (bounds.low > bounds.high) throw node.fault(tr("{0} must be at most {1}", "low", "high"));
  return bounds;
}

Json write_input(const InputColumn& input, size_t number, Tensors* store) {
  Json json{{"name", input.name}, {"type", name_of(input.type())}};
  if (input.dates) json["dates"] = true;
  if (!input.unit.empty()) json["unit"] = input.unit;
  std::visit(TransformWriter{json, number, store}, input.transform);
  for (const float knot : input.embedding.knots) json["knots"].push_back(as_written(knot));
  if (input.embedding.missing_indicator) json["missing_indicator"] = true;
  return json;
}

InputColumn read_input(const JsonReader& node, bool raw, size_t classes, const Tensors& store) {
  InputColumn input{.name = node["name"].text()};
  input.transform = TransformReader{node, raw, classes, store}.read();
  input.dates = read_flag(node, "dates");
  input.embedding = read_embedding(node);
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

}  // namespace workings
