#include "explain/preparation.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "data/levels.h"
#include "kernels/gather.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t most_listed_features = 24;
constexpr size_t most_picture_pixels = 128UL * 128;

// Where a feature comes from.
struct Feature {
  size_t input = 0;
  std::optional<size_t> level;  // of a category; the one after the last stands for "missing"
};

Feature locate(const Schema& schema, size_t feature) {
  if (schema.numbered) return {feature};
  size_t input = 0;
  while (feature >= schema.inputs[input].width()) feature -= schema.inputs[input++].width();
  if (schema.inputs[input].type == ColumnType::numeric) return {input};
  return {input, feature};
}

Scaling scaling_of(const Schema& schema, size_t input) {
  return schema.numbered ? schema.numbered->scaling(input) : schema.inputs[input].scaling;
}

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
  const std::optional<size_t> level = LevelMatcher(described.levels).level_of(column, row);
  if (!level) choices->emplace_back(column.text(row));
  return given(static_cast<double>(level.value_or(choices->size() - 1)), choices);
}

// The first sample's picture, with a dot on each pixel that the sheet follows.
std::optional<Plot> picture_of(const Source& source, Row row, const Axis& features) {
  const auto* images = std::get_if<Images>(&source.table.block);
  if (images == nullptr || images->pixels > most_picture_pixels) return std::nullopt;
  const size_t width = images->width;
  const size_t height = images->pixels / width;
  if (height > 2 * width || width > 2 * height) return std::nullopt;
  const uint8_t* first = &(*images->bytes)[row * images->pixels];
  Plot plot =
      picture_plot(std::vector<float>(first, first + images->pixels), width, 6, features.shown);
  plot.title = tr("row {0}", row + 1);
  return plot;
}

bool prepares_inputs(const Source& source) {
  const Schema& schema = source.schema;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const bool has_gaps =
        source.table.columns[source.match.inputs[i]].count(CellKind::number) < source.table.rows;
    if (schema.inputs[i].type != ColumnType::numeric || schema.inputs[i].scaling != Scaling{} ||
        has_gaps)
      return true;
  }
  return schema.numbered &&
         std::ranges::any_of(schema.numbered->scalings, [](Scaling s) { return s != Scaling{}; });
}

class Preparation {
 public:
  Preparation(Worksheet& sheet, const Source& source, const Samples& samples, const Axis& listed)
      : sheet_(sheet), source_(source), samples_(samples), listed_(listed) {
    for (const size_t feature : listed.shown) features_.push_back(locate(source.schema, feature));
  }

  // Gives the grid of features.
  GridRef add(ConstView x) {
    add_raw();
    const bool has_numbers =
        !std::ranges::all_of(features_, [](Feature f) { return f.level.has_value(); });
    const GridRef filled = has_numbers && !source_.schema.numbered ? add_filled() : raw_;
    const GridRef centre = add_setting("centre", tr("centre"), [&](size_t input) {
      return scaling_of(source_.schema, input).centre;
    });
    const GridRef spread = add_setting("spread", tr("spread"), [&](size_t input) {
      return scaling_of(source_.schema, input).spread;
    });
    const GridRef features = sheet_.add(
        {"features", tr("feature"), listed_, samples_.axis, Tint::yellow}, [&](size_t f, size_t s) {
          return recorded(
              as_written(x(samples_.axis[s], listed_[f])),
              features_[f].level ? one_hot(f, s) : (filled(f, s) - centre(f)) / spread(f));
        });
    if (has_numbers) band_.insert(band_.end(), {{centre, Spacing::apart}, {spread}});
    band_.push_back({.content = features,
                     .sign = "→",
                     .row_names = has_categories() ? Side::right : Side::none,
                     .column_names = true});
    if (auto picture = picture_of(source_, samples_.rows[0], listed_)) {
      band_.push_back({std::move(*picture), Spacing::apart});
    }
    sheet_.steps.push_back(
        {tr("Scale and encode"), encoding_caption(), {centre, spread, features}});
    sheet_.sections.push_back({tr("From cells to features"), {band_}});
    return features;
  }

 private:
  bool has_categories() const {
    return std::ranges::any_of(features_, [](Feature f) { return f.level.has_value(); });
  }

  // The features of a category share the raw cell beside the first of them.
  size_t raw_row(size_t f) const {
    return std::ranges::find(features_, features_[f].input, &Feature::input) - features_.begin();
  }

  Formula one_hot(size_t f, size_t s) const {
    return {Op::if_equal, {raw_(raw_row(f), s), static_cast<double>(*features_[f].level), 1, 0}};
  }

  void add_raw() {
    Axis inputs = listed_;
    for (size_t f = 0; f < inputs.size(); ++f) {
      inputs.names[f] = raw_row(f) == f ? input_name(source_, features_[f].input) : Text();
    }
    raw_ = sheet_.add(
        {"raw", tr("cell"), inputs, samples_.axis, Tint::yellow}, [&](size_t f, size_t s) {
          return raw_row(f) == f ? raw_cell(source_, features_[f].input, samples_.rows[s]) : Cell{};
        });
    band_.push_back({.content = raw_, .row_names = Side::left, .column_names = true});
    sheet_.steps.push_back(
        {tr("The raw cells"),
         listed_.omitted() == 0
             ? tr("These are the values as they stand in the data. The model needs numbers of a "
                  "similar size, so they are prepared first.")
             : tr("These values, as they stand in the data, give {0} of the {1} features: those "
                  "that matter most here. The others are prepared in the same way.",
                  listed_.size(), listed_.total),
         {raw_}});
  }

  GridRef add_setting(const std::string& id, const Text& symbol,
                      FunctionRef<double(size_t)> value) {
    return sheet_.add({id, symbol, listed_, {}, Tint::grey}, [&](size_t f, size_t) {
      return features_[f].level ? Cell{} : given(value(features_[f].input));
    });
  }

  GridRef add_filled() {
    const GridRef fill = add_setting(
        "fill", tr("median"), [&](size_t input) { return source_.schema.inputs[input].fill; });
    const GridRef filled =
        sheet_.add({"filled", tr("filled"), listed_, samples_.axis}, [&](size_t f, size_t s) {
          return features_[f].level ? Cell{} : derived({Op::if_missing, {raw_(f, s), fill(f)}});
        });
    band_.insert(band_.end(), {{fill}, {.content = filled, .sign = "→", .column_names = true}});
    sheet_.steps.push_back({tr("Fill missing numbers"),
                            tr("A missing number takes its column's median in the training rows. "
                               "Any other stays as it is."),
                            {fill, filled}});
    return filled;
  }

  Text encoding_caption() const {
    Text scaling =
        tr("Each number becomes (number − centre) / spread. For a z-score, these are "
           "its column's mean and standard deviation in the training rows.");
    if (source_.table.has_images()) {
      scaling = tr("Each pixel becomes (pixel − centre) / spread.");
    }
    if (!has_categories()) return scaling;
    return tr("{0} A category is one-hot: 1 for the level that it has, and 0 for the others.",
              scaling);
  }

  Worksheet& sheet_;
  const Source& source_;
  const Samples& samples_;
  const Axis& listed_;
  std::vector<Feature> features_;
  GridRef raw_;
  Band band_;
};

}  // namespace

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
  return schema.numbered || schema.inputs[input].type == ColumnType::numeric
             ? given(raw_number(source, input, row))
             : raw_category(source, input, row);
}

Axis name_classes(const Target& target, Axis classes) {
  for (const size_t c : classes.shown) {
    const std::string& name = target.classes[c];
    classes.names.push_back(parse_number(name) ? tr("class {0}", name) : Text(name));
  }
  return classes;
}

Axis name_features(const Source& source, Axis features) {
  const bool nameless =
      !prepares_inputs(source) && !source.table.has_header && !source.schema.had_header;
  features.names.clear();
  if (nameless && features.omitted() == 0) return features;
  for (const size_t index : features.shown) {
    const Feature feature = locate(source.schema, index);
    const Text name = input_name(source, feature.input);
    features.names.push_back(
        feature.level
            ? tr("{0} = {1}", name, level_name(source.schema.inputs[feature.input], *feature.level))
            : name);
  }
  return features;
}

Axis window_on_features(const Source& source, std::span<const double> importance) {
  return name_features(source, window_on(importance, importance.size() <= 8 ? 8 : 6));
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

GridRef add_features(Worksheet& sheet, const Source& source, const Samples& samples,
                     const Axis& features, ConstView x) {
  const Grid grid{"x", "x", features, samples.axis, Tint::yellow};
  const auto value = [&](size_t f, size_t s) {
    return as_written(x(samples.axis[s], features[f]));
  };
  if (!prepares_inputs(source)) {
    return sheet.add(grid, [&](size_t f, size_t s) { return given(value(f, s)); });
  }
  const Axis listed = features.total <= most_listed_features
                          ? name_features(source, whole_axis(features.total))
                          : features;
  const GridRef prepared = Preparation(sheet, source, samples, listed).add(x);
  return sheet.add(grid, [&](size_t f, size_t s) {
    return recorded(value(f, s), prepared(listed.omitted() == 0 ? features[f] : f, s));
  });
}

}  // namespace workings
