#include "features/schema.h"

#include <algorithm>

namespace workings {

const NumericTransform& InputColumn::numeric_transform() const {
  static constexpr NumericTransform identity;
  const NumericTransform* numeric = numeric_of(transform);
  return numeric != nullptr ? *numeric : identity;
}

Text InputColumn::describe() const {
  Text line = describe_transform(transform);
  if (embedding.ramps() > 0) line = tr("{0}; an embedding of {1} ramps", line, embedding.ramps());
  return embedding.missing_indicator ? tr("{0}; a missing indicator", line) : line;
}

std::pair<size_t, double> Trend::segment_of(double time) const {
  const size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0) return {0, slope};
  if (next == times.size()) return {next - 1, slope};
  return {next - 1, (levels[next] - levels[next - 1]) / (times[next] - times[next - 1])};
}

double Trend::at(double time) const {
  const auto [knot, own_slope] = segment_of(time);
  return levels[knot] + own_slope * (time - times[knot]);
}

size_t Schema::width() const { return features_of({0, input_count()}).end; }

std::vector<std::string> Schema::input_names() const {
  std::vector<std::string> names;
  for (const InputColumn& input : inputs) names.push_back(input.name);
  while (numbered && names.size() < numbered->width)
    names.push_back(std::to_string(names.size() + 1));
  return names;
}

FeatureSource Schema::source_of(size_t feature) const {
  if (numbered) return {feature};
  size_t input = 0;
  while (feature >= input_width(input)) feature -= input_width(input++);
  return {input, feature};
}

Range Schema::features_of(Range input_range) const {
  if (numbered) return input_range;
  Range features;
  for (size_t i = 0; i < input_range.end; ++i) {
    features.end += input_width(i);
    if (i < input_range.begin) features.begin = features.end;
  }
  return features;
}

std::optional<size_t> Schema::embedding_offset(FeatureSource feature) const {
  if (numbered) return std::nullopt;
  const size_t first = width_of(inputs[feature.input].transform);
  return feature.offset >= first ? std::optional(feature.offset - first) : std::nullopt;
}

bool Schema::is_all_numeric() const {
  return !target.trend && std::ranges::all_of(inputs, [](const InputColumn& input) {
    return numeric_of(input.transform) != nullptr && width_of(input.transform) == 1;
  });
}

bool Schema::has_text() const {
  return std::ranges::count(inputs, ColumnType::text, &InputColumn::type) > 0;
}

const Categories* Schema::ordinal_categories(size_t feature) const {
  if (numbered) return nullptr;
  const auto* ordinal = std::get_if<OrdinalEncoding>(&inputs[source_of(feature).input].transform);
  return ordinal != nullptr ? &ordinal->categories : nullptr;
}

size_t Schema::ordinal_level_count(size_t feature) const {
  const Categories* categories = ordinal_categories(feature);
  return categories != nullptr ? categories->levels.size() : 0;
}

size_t Schema::level_count(size_t input) const {
  const Categories* categories = numbered ? nullptr : categories_of(inputs[input].transform);
  return categories != nullptr ? categories->levels.size() : 0;
}

Schema positional_schema(size_t inputs, size_t outputs) {
  Schema schema{.numbered = NumberedInputs{.width = inputs}};
  schema.target.task = outputs == 1 ? Task::regression : Task::classification;
  for (size_t i = 0; outputs > 1 && i < outputs; ++i) {
    schema.target.classes.push_back(std::to_string(i));
  }
  return schema;
}

Target numbered_clusters(size_t count) {
  Target target{.task = Task::clustering};
  for (size_t c = 1; c <= count; ++c) target.classes.push_back(std::to_string(c));
  return target;
}

}  // namespace workings
