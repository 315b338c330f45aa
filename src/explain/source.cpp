#include "explain/source.h"

#include "base/strings.h"
#include "features/background.h"
#include "features/levels.h"
#include "kernels/gather.h"
#include "sheet/window.h"

namespace workings {
namespace {

Text level_name(const Categories& categories, size_t level) {
  return level < categories.levels.size() ? Text(categories.levels[level]) : tr("missing");
}

Text column_name(const Source& source, size_t input) {
  const std::string& name = source.schema.inputs[input].name;
  return source.schema.had_header ? Text(name) : tr("column {0}", name);
}

// Names one of the features of an input.
struct FeatureNamer {
  const Source& source;
  FeatureSource feature;

  Text operator()(const NumericTransform&) const { return input(); }
  Text operator()(const Passthrough&) const { return input(); }
  Text operator()(const CalendarFeatures& calendar) const {
    return feature.offset == 0 ? input() : part(calendar.features[feature.offset - 1].describe());
  }
  Text operator()(const OneHotEncoding& one_hot) const {
    return tr("{0} = {1}", input(), level_name(one_hot.categories, feature.offset));
  }
  Text operator()(const OrdinalEncoding&) const { return input(); }
  Text operator()(const TargetEncoding& encoding) const {
    if (feature.offset == encoding.classes.size()) return part(tr("frequency"));
    return part(tr("mean for {0}", encoded_target(encoding.classes)));
  }
  Text operator()(const TextTerms& text) const {
    const Text term = quote(text.tf_idf->term(feature.offset));
    return part(text.tf_idf->kind_of(feature.offset) == TermKind::words ? term
                                                                        : tr("letters {0}", term));
  }
  Text operator()(const TextScores& text) const {
    return part(tr("score for {0}", encoded_target(text.classes)));
  }

  Text input() const { return input_name(source, feature.input); }
  Text part(const Text& name) const {
    return tr("{0}: {1}", column_name(source, feature.input), name);
  }
  Text encoded_target(const std::vector<size_t>& classes) const {
    const Target& target = source.schema.target;
    return quote(target.classes.empty() ? target.name : target.classes[classes[feature.offset]]);
  }
};

double raw_number(const Source& source, size_t input, Row row) {
  return input_number(source.schema, source.table, source.match, input, row);
}

// Makes the worksheet's cell for one cell of the table.
struct RawCellMaker {
  const Source& source;
  size_t input;
  Row row;

  Cell operator()(const NumericTransform&) const { return given(raw_number(source, input, row)); }
  Cell operator()(const Passthrough& passthrough) const {
    const double number = raw_number(source, input, row);
    return given(passthrough.fitted.inliers.contains(number) ? number : NAN);
  }
  Cell operator()(const OneHotEncoding& one_hot) const { return category(one_hot.categories); }
  Cell operator()(const OrdinalEncoding& ordinal) const { return category(ordinal.categories); }
  Cell operator()(const CalendarFeatures& calendar) const {
    Cell cell = calendar.raw ? (*this)(Passthrough{calendar.days}) : (*this)(calendar.days);
    cell.origin = Origin::constant;  // the sheet has no formula for its weekday
    return cell;
  }
  Cell operator()(const TargetEncoding&) const { return words(); }
  Cell operator()(const TextTerms&) const { return words(); }
  Cell operator()(const TextScores&) const { return words(); }

  Cell words() const {
    const Column& column = source.table.columns[source.match.inputs[input]];
    const Text text = column.is_missing(row) ? tr("missing") : shortened(column.text(row), 24);
    return {.origin = Origin::constant, .choices = choices_of({text})};
  }

  Cell category(const Categories& categories) const {
    const Column& column = source.table.columns[source.match.inputs[input]];
    auto choices = std::make_shared<std::vector<Text>>();
    for (size_t level = 0; level <= categories.levels.size(); ++level)
      choices->push_back(level_name(categories, level));
    const std::optional<size_t> level = LevelMatcher(categories).level_of(column, row);
    if (!level) choices->emplace_back(column.text(row));
    return given(static_cast<double>(level.value_or(choices->size() - 1)), choices);
  }
};

}  // namespace

bool prepares_inputs(const Source& source) {
  const Schema& schema = source.schema;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const bool has_missing =
        source.table.columns[source.match.inputs[i]].count(CellKind::number) < source.table.rows;
    if (!schema.is_numeric(i) || schema.input_width(i) > 1 ||
        !schema.numeric_transform(i).is_identity() || has_missing)
      return true;
  }
  return schema.numbered &&
         !std::ranges::all_of(schema.numbered->transforms, &NumericTransform::is_identity);
}

Text input_name(const Source& source, size_t input) {
  const Schema& schema = source.schema;
  if (!schema.numbered) {
    const Text title = column_name(source, input);
    return schema.inputs[input].dates ? tr("{0} (days since 1970)", title) : title;
  }
  if (source.table.has_images()) return tr("pixel {0}", input + 1);
  if (source.table.has_header) return source.table.columns[source.match.inputs[input]].name();
  return tr("input {0}", input + schema.numbered->first_index);
}

Text input_title(const Source& source, size_t input) {
  return source.schema.numbered ? input_name(source, input) : column_name(source, input);
}

Text target_title(const Target& target) {
  if (target.name.empty()) return tr("the target");
  return std::ranges::all_of(target.name, is_digit) ? tr("column {0}", target.name) : target.name;
}

Cell raw_cell(const Source& source, size_t input, Row row) {
  return source.schema.visit_transform(input, RawCellMaker{source, input, row});
}

Text feature_name(const Source& source, size_t feature) {
  const FeatureSource own = source.schema.source_of(feature);
  const FeatureNamer namer{source, own};
  const std::optional<size_t> offset = source.schema.embedding_offset(own);
  if (!offset) return source.schema.visit_transform(own.input, namer);
  const bool is_ramp = *offset < source.schema.inputs[own.input].embedding.ramps();
  return namer.part(is_ramp ? tr("ramp {0}", *offset + 1) : tr("missing"));
}

Cell tree_cell(const Source& source, size_t feature, Row row, double value) {
  const FeatureSource own = source.schema.source_of(feature);
  const bool is_raw =
      source.schema.is_numeric(own) || source.schema.ordinal_categories(feature) != nullptr;
  return is_raw ? raw_cell(source, own.input, row) : given(value);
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
  for (const size_t index : features.shown) features.names.push_back(feature_name(source, index));
  return features;
}

Axis window_on_features(const Source& source, std::span<const double> importance) {
  return name_features(source, window_on(importance));
}

Samples samples_of(const Rows& rows, bool named) {
  Samples samples{whole_axis(rows.size()), rows};
  for (size_t s = 0; named && s < rows.size(); ++s)
    samples.axis.names.push_back(tr("sample {0}", rows[s] + 1));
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
