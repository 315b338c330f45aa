#include "explain/source.h"

#include "base/strings.h"
#include "data/levels.h"
#include "kernels/gather.h"
#include "sheet/window.h"

namespace workings {
namespace {

Text level_name(const InputColumn& input, size_t level) {
  return level < input.levels.size() ? Text(input.levels[level]) : tr("missing");
}

double raw_number(const Source& source, size_t input, Row row) {
  const Table& table = source.table;
  if (const auto* images = std::get_if<Images>(&table.block)) {
    return (*images->bytes)[row * images->pixels + input];
  }
  const auto* sparse = std::get_if<SparseRows<double>>(&table.block);
  if (sparse == nullptr) return table.columns[source.match.inputs[input]].number(row);
  for (size_t e = sparse->starts[row]; e < sparse->starts[row + 1]; ++e) {
    if (sparse->indices[e] == input + source.schema.numbered->first_index) return sparse->values[e];
  }
  return 0;
}

Cell raw_category(const Source& source, size_t input, Row row) {
  const InputColumn& described = source.schema.inputs[input];
  const Column& column = source.table.columns[source.match.inputs[input]];
  auto choices = std::make_shared<std::vector<Text>>();
  for (size_t level = 0; level <= described.levels.size(); ++level) {
    choices->push_back(level_name(described, level));
  }
  const std::optional<size_t> level = LevelMatcher(described).level_of(column, row);
  if (!level) choices->emplace_back(column.text(row));
  return given(static_cast<double>(level.value_or(choices->size() - 1)), choices);
}

}  // namespace

FeatureOrigin locate_feature(const Schema& schema, size_t feature) {
  if (schema.numbered) return {feature};
  size_t input = 0;
  while (feature >= schema.inputs[input].width()) feature -= schema.inputs[input++].width();
  if (schema.inputs[input].type == ColumnType::numeric) return {input};
  return {input, feature};
}

bool prepares_inputs(const Source& source) {
  const Schema& schema = source.schema;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const bool has_gaps =
        source.table.columns[source.match.inputs[i]].count(CellKind::number) < source.table.rows;
    if (schema.inputs[i].type != ColumnType::numeric || !schema.transform(i).is_identity() ||
        has_gaps)
      return true;
  }
  return schema.numbered &&
         !std::ranges::all_of(schema.numbered->transforms, &NumericTransform::is_identity);
}

Text input_name(const Source& source, size_t input) {
  const Schema& schema = source.schema;
  if (!schema.numbered) {
    const std::string& name = schema.inputs[input].name;
    const Text title = schema.had_header ? Text(name) : tr("column {0}", name);
    return schema.inputs[input].dates ? tr("{0} (days since 1970)", title) : title;
  }
  if (source.table.has_images()) return tr("pixel {0}", input + 1);
  if (source.table.has_header) return source.table.columns[source.match.inputs[input]].name();
  return tr("input {0}", input + schema.numbered->first_index);
}

Cell raw_cell(const Source& source, size_t input, Row row) {
  const Schema& schema = source.schema;
  if (!schema.numbered && schema.inputs[input].type == ColumnType::categorical)
    return raw_category(source, input, row);
  const double number = raw_number(source, input, row);
  return given(schema.raw && !schema.transform(input).inliers.contains(number) ? NAN : number);
}

Axis name_classes(const Target& target, Axis classes) {
  for (const size_t c : classes.shown) {
    const std::string& name = target.classes[c];
    classes.names.push_back(parse_number(name) ? tr("class {0}", name) : Text(name));
  }
  return classes;
}

Choices class_choices(const Target& target) {
  return class_choices(target, whole_axis(target.classes.size()));
}

Choices class_choices(const Target& target, const Axis& classes) {
  std::vector<Text> names;
  for (const size_t c : classes.shown) names.emplace_back(target.classes[c]);
  return choices_of(std::move(names));
}

Axis name_features(const Source& source, Axis features) {
  const bool nameless =
      !prepares_inputs(source) && !source.table.has_header && !source.schema.had_header;
  features.names.clear();
  if (nameless && features.omitted() == 0) return features;
  for (const size_t index : features.shown) {
    const FeatureOrigin feature = locate_feature(source.schema, index);
    const Text name = input_name(source, feature.input);
    features.names.push_back(
        feature.level
            ? tr("{0} = {1}", name, level_name(source.schema.inputs[feature.input], *feature.level))
            : name);
  }
  return features;
}

Axis window_on_features(const Source& source, std::span<const double> importance) {
  return name_features(source, window_on(importance));
}

Samples samples_of(const Rows& rows, bool named) {
  Samples samples{whole_axis(rows.size()), rows};
  for (size_t s = 0; named && s < rows.size(); ++s)
    samples.axis.names.push_back(tr("row {0}", rows[s] + 1));
  return samples;
}

Matrix features_of(const Features& features, const Rows& rows) {
  Matrix x(rows.size(), feature_count(features));
  kernels::gather(features, rows, x.view());
  return x;
}

Text sign_caption(const Target& target) {
  return tr("A positive score means {0}, and any other {1}.", quote(target.classes[1]),
            quote(target.classes[0]));
}

}  // namespace workings
