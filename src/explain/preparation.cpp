#include "explain/preparation.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "explain/encodings.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_listed_features = 24;
constexpr size_t max_picture_pixels = 128UL * 128;

// The first sample's picture, with a dot on each pixel that the sheet follows.
std::optional<Plot> picture_of(const Source& source, Row row, const Axis& features) {
  const auto* images = std::get_if<Images>(&source.table.block);
  if (images == nullptr || images->pixels > max_picture_pixels) return std::nullopt;
  const size_t width = images->width;
  const size_t height = images->pixels / width;
  if (height > 2 * width || width > 2 * height) return std::nullopt;
  const uint8_t* first = &(*images->bytes)[row * images->pixels];
  Plot plot =
      picture_plot(std::vector<float>(first, first + images->pixels), width, 6, features.shown);
  plot.title = tr("row {0}", row + 1);
  return plot;
}

class Preparation {
 public:
  Preparation(Worksheet& sheet, const Source& source, const Samples& samples, const Axis& listed)
      : sheet_(sheet), source_(source), samples_(samples), listed_(listed) {
    for (const size_t feature : listed.shown) features_.push_back(source.schema.source_of(feature));
  }

  // Gives the grid of features.
  GridRef add(ConstView x) {
    add_raw();
    const bool has_numbers = any_number([](const auto&) { return true; });
    GridRef numbers = raw_;
    if (has_numbers && (!source_.schema.numbered || any_number(has_outliers)))
      numbers = add_imputed();
    if (any_number(is_clipped)) numbers = add_clipped(numbers);
    if (any_number(is_compressed)) numbers = add_compressed(numbers);
    const GridRef centre =
        add_parameter("centre", tr("centre"), [](const auto& t) { return t.scaling.centre; });
    const GridRef spread =
        add_parameter("spread", tr("spread"), [](const auto& t) { return t.scaling.spread; });
    const GridRef features = sheet_.add(
        {"features", tr("feature"), listed_, samples_.axis, Tint::yellow}, [&](size_t f, size_t s) {
          const double value = as_written(x(samples_.axis[s], listed_[f]));
          if (is_numeric(f)) return recorded(value, (numbers(f, s) - centre(f)) / spread(f));
          if (const auto offset = source_.schema.embedding_offset(features_[f])) {
            const size_t n = raw_row(f);
            return recorded(
                value, embedded(f, *offset, raw_(n, s), (numbers(n, s) - centre(n)) / spread(n)));
          }
          const auto level = static_cast<double>(features_[f].offset);
          return derived_feature_cell(source_, features_[f], samples_.rows[s], value)
              .value_or(recorded(value, {Op::if_equal, {raw_(raw_row(f), s), level, 1, 0}}));
        });
    if (has_numbers) band_.insert(band_.end(), {{centre, Spacing::apart}, {spread}});
    band_.push_back({.content = features,
                     .sign = "→",
                     .row_names = has_encodings() ? Side::right : Side::none,
                     .column_names = true});
    if (auto picture = picture_of(source_, samples_.rows[0], listed_)) {
      band_.push_back({std::move(*picture), Spacing::apart});
    }
    sheet_.steps.push_back({tr("Scale and encode"),
                            with_encodings(encoding_caption(), source_, listed_, samples_.rows[0]),
                            {centre, spread, features},
                            {eq("z_score")}});
    sheet_.sections.push_back({tr("From cells to features"), {band_}});
    return features;
  }

 private:
  static bool has_outliers(const NumericTransform& t) { return t.inliers != Bounds{}; }
  static bool is_clipped(const NumericTransform& t) { return t.clip != Bounds{}; }
  static bool is_compressed(const NumericTransform& t) { return t.asinh.has_value(); }

  const NumericTransform& transform(size_t f) const {
    return source_.schema.numeric_transform(features_[f].input);
  }

  bool is_numeric(size_t f) const { return source_.schema.is_numeric(features_[f]); }

  bool any_number(bool (*holds)(const NumericTransform&)) const {
    for (size_t f = 0; f < features_.size(); ++f) {
      if (is_numeric(f) && holds(transform(f))) return true;
    }
    return false;
  }

  // A ramp of the number `z`, or the missing indicator of its `cell`.
  Formula embedded(size_t f, size_t offset, const Formula& cell, const Formula& z) const {
    const Embedding& embedding = source_.schema.inputs[features_[f].input].embedding;
    if (offset == embedding.ramps()) return unless_absent(f, cell, 0, 1);
    const double start = as_written(embedding.knots[offset]);
    const double end = as_written(embedding.knots[offset + 1]);
    const double low = embedding.low_of(offset);
    const Formula line = (z - (low < 0 ? end : start)) / (Formula(end) - start);
    return {Op::min, {{Op::max, {line, low}}, low + 1}};
  }

  // `present`, or `absent` if the cell is missing or an outlier.
  Formula unless_absent(size_t f, const Formula& cell, Formula present,
                        const Formula& absent) const {
    const auto [low, high] = transform(f).inliers;
    if (std::isfinite(high)) present = {Op::if_positive, {cell - high, absent, present}};
    if (std::isfinite(low)) present = {Op::if_positive, {low - cell, absent, present}};
    return {Op::if_missing, {cell, absent, present}};
  }

  bool has_encodings() const {
    return std::ranges::any_of(
        features_, [&](FeatureSource feature) { return !source_.schema.is_numeric(feature); });
  }

  bool has_one_hot() const {
    return has_encodings() && std::ranges::any_of(features_, [&](FeatureSource feature) {
             return std::holds_alternative<OneHotEncoding>(
                 source_.schema.inputs[feature.input].transform);
           });
  }

  // The features of one input share a raw cell, which stands beside the first of them.
  size_t raw_row(size_t f) const {
    return std::ranges::find(features_, features_[f].input, &FeatureSource::input) -
           features_.begin();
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

  // A grid of one fitted parameter. Its cell is empty where the parameter is not finite.
  GridRef add_parameter(const std::string& id, const Text& symbol,
                        FunctionRef<double(const NumericTransform&)> value) {
    return sheet_.add({id, symbol, listed_, {}, Tint::grey}, [&](size_t f, size_t) {
      return !is_numeric(f) || !std::isfinite(value(transform(f))) ? Cell{}
                                                                   : given(value(transform(f)));
    });
  }

  // One step of NumericTransform, for all the numeric features: its parameters, then its results.
  GridRef add_step(const std::string& id, const Text& symbol, Step step,
                   FunctionRef<Formula(size_t f, size_t s)> formula) {
    const GridRef results = sheet_.add(
        {id, symbol, listed_, samples_.axis},
        [&](size_t f, size_t s) { return !is_numeric(f) ? Cell{} : derived(formula(f, s)); });
    for (const GridRef parameter : step.grids) band_.push_back({parameter});
    band_.push_back({.content = results, .sign = "→", .column_names = true});
    step.grids.push_back(results);
    sheet_.steps.push_back(std::move(step));
    return results;
  }

  GridRef add_imputed() {
    const GridRef fill = add_parameter("fill", tr("median"), [](const auto& t) { return t.fill; });
    const Text caption =
        any_number(has_outliers)
            ? tr("A missing number is imputed with its column's median in the training rows. So is "
                 "an outlier, such as -9999, in a column whose training file had one.")
            : tr("A missing number is imputed with its column's median in the training rows. Any "
                 "other stays as it is.");
    return add_step("filled", tr("imputed"), {tr("Impute missing values"), caption, {fill}},
                    [&](size_t f, size_t s) -> Formula {
                      const Formula cell = raw_(f, s);
                      if (!has_outliers(transform(f))) return {Op::if_missing, {cell, fill(f)}};
                      return unless_absent(f, cell, cell, fill(f));
                    });
  }

  GridRef add_clipped(GridRef numbers) {
    const GridRef low =
        add_parameter("clip_low", tr("lowest"), [](const auto& t) { return t.clip.low; });
    const GridRef high =
        add_parameter("clip_high", tr("highest"), [](const auto& t) { return t.clip.high; });
    return add_step("clipped", tr("clipped"),
                    {tr("Clip to the training range"),
                     tr("The model learnt nothing about numbers far outside the range of its "
                        "training rows, so each is held between two bounds a little beyond it."),
                     {low, high}},
                    [&](size_t f, size_t s) {
                      Formula x = numbers(f, s);
                      if (std::isfinite(transform(f).clip.low)) x = {Op::max, {x, low(f)}};
                      if (std::isfinite(transform(f).clip.high)) x = {Op::min, {x, high(f)}};
                      return x;
                    });
  }

  GridRef add_compressed(GridRef numbers) {
    const GridRef origin = add_parameter("asinh_centre", tr("origin"), [](const auto& t) {
      return t.asinh ? t.asinh->centre : NAN;
    });
    const GridRef unit = add_parameter(
        "asinh_spread", tr("unit"), [](const auto& t) { return t.asinh ? t.asinh->spread : NAN; });
    return add_step("compressed", tr("compressed"),
                    {tr("Compress heavy tails"),
                     tr("In a column with a heavy tail, a number becomes asinh((number − origin) / "
                        "unit). Far from the origin this grows like a logarithm, so that a few "
                        "large values do not drown the rest."),
                     {origin, unit}},
                    [&](size_t f, size_t s) {
                      return transform(f).asinh
                                 ? apply(Op::asinh, (numbers(f, s) - origin(f)) / unit(f))
                                 : numbers(f, s);
                    });
  }

  Text encoding_caption() const {
    Text scaling =
        tr("Each number becomes (number − centre) / spread. For a z-score, these are "
           "its column's mean and standard deviation in the training rows.");
    if (source_.table.has_images()) {
      scaling = tr("Each pixel becomes (pixel − centre) / spread.");
    }
    if (!has_one_hot()) return scaling;
    return tr("{0} A category is one-hot: 1 for the level that it has, and 0 for the others.",
              scaling);
  }

  Worksheet& sheet_;
  const Source& source_;
  const Samples& samples_;
  const Axis& listed_;
  std::vector<FeatureSource> features_;
  GridRef raw_;
  Band band_;
};

// The features, together with the number that each one of an embedding is made from.
Axis with_embedded_numbers(const Source& source, Axis features) {
  std::set<size_t> shown(features.shown.begin(), features.shown.end());
  for (const size_t feature : features.shown) {
    const FeatureSource own = source.schema.source_of(feature);
    if (source.schema.embedding_offset(own)) shown.insert(feature - own.offset);
  }
  if (shown.size() == features.size()) return features;
  features.shown.assign(shown.begin(), shown.end());
  return name_features(source, features);
}

}  // namespace

GridRef add_features(Worksheet& sheet, const Source& source, const Samples& samples,
                     const Axis& features, ConstView x) {
  const Grid grid{"x", "x", features, samples.axis, Tint::yellow};
  const auto value = [&](size_t f, size_t s) {
    return as_written(x(samples.axis[s], features[f]));
  };
  if (!prepares_inputs(source)) {
    return sheet.add(grid, [&](size_t f, size_t s) { return given(value(f, s)); });
  }
  const Axis listed = features.total <= max_listed_features
                          ? name_features(source, whole_axis(features.total))
                          : with_embedded_numbers(source, features);
  const GridRef prepared = Preparation(sheet, source, samples, listed).add(x);
  return sheet.add(grid, [&](size_t f, size_t s) {
    return recorded(value(f, s), prepared(listed.find(features[f]).value(), s));
  });
}

}  // namespace workings
