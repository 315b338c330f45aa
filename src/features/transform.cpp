#include "features/transform.h"

#include <utility>

namespace workings {
namespace {

// What the rest of the program needs to know about a transform, whichever it is.
struct TransformTraits {
  size_t width = 1;
  const NumericTransform* numeric = nullptr;
  const Categories* categories = nullptr;
};

TransformTraits traits(const NumericTransform& numeric) { return {.numeric = &numeric}; }
TransformTraits traits(const Passthrough& passthrough) { return {.numeric = &passthrough.fitted}; }
TransformTraits traits(const OneHotEncoding& one_hot) {
  return {.width = one_hot.width(), .categories = &one_hot.categories};
}
TransformTraits traits(const OrdinalEncoding& ordinal) {
  return {.categories = &ordinal.categories};
}
TransformTraits traits(const CalendarFeatures& calendar) {
  return {.width = 1 + calendar.features.size(), .numeric = &calendar.days};
}
TransformTraits traits(const TargetEncoding& encoding) {
  return {.width = encoding.width(), .categories = &encoding.categories};
}
TransformTraits traits(const TextTerms& text) { return {text.tf_idf ? text.tf_idf->size() : 0}; }
TransformTraits traits(const TextScores& text) { return {text.classes.size()}; }

constexpr auto traits_of_any = [](const auto& transform) { return traits(transform); };

constexpr size_t max_listed_levels = 4;

Text summary(const NumericTransform& numeric) {
  const std::optional<Scaling>& asinh = numeric.asinh;
  const Text x = asinh ? tr("asinh((x − {0}) / {1})", asinh->centre, asinh->spread) : "x";
  Text formula = tr("({0} − {1}) / {2}; if missing, x = {3}", x, numeric.scaling.centre,
                    numeric.scaling.spread, numeric.fill);
  if (numeric.clip == Bounds{}) return formula;
  return tr("{0}; x is clipped to the range {1} to {2}", formula, numeric.clip.low,
            numeric.clip.high);
}
Text summary(const Passthrough&) { return tr("numeric"); }
Text summary(const OneHotEncoding& one_hot) {
  return tr("one-hot: {0}", quote_list(one_hot.categories.levels, max_listed_levels));
}
Text summary(const OrdinalEncoding& ordinal) {
  return quote_list(ordinal.categories.levels, max_listed_levels);
}
Text summary(const CalendarFeatures& calendar) {
  return tr("{0}; calendar features: {1}", calendar.raw ? tr("numeric") : summary(calendar.days),
            describe_seasons(calendar.seasons));
}
Text summary(const TargetEncoding& encoding) {
  const size_t levels = encoding.categories.levels.size();
  return encoding.classes.empty() ? tr("the frequency of each of {0} categories", levels)
                                  : tr("target encoding and frequency of {0} categories", levels);
}
Text summary(const TextTerms& text) { return tr("TF-IDF of {0:term|terms}", text.tf_idf->size()); }
Text summary(const TextScores& text) {
  return tr("{0}, reduced to {1:feature|features} by ridge regression",
            summary(TextTerms{text.tf_idf}), text.classes.size());
}

}  // namespace

double TargetEncoding::feature(size_t level, size_t offset) const {
  if (offset == classes.size()) return std::log1p(counts[level]) / std::log1p(largest_count);
  return sums[level * classes.size() + offset] / (counts[level] + smoothing[offset]);
}

Transform unfitted_transform(ColumnType type, bool raw, Bounds inliers) {
  if (type == ColumnType::text) return TextTerms{};
  if (type == ColumnType::categorical) return raw ? Transform(OrdinalEncoding{}) : OneHotEncoding{};
  const NumericTransform numeric{.inliers = inliers};
  return raw ? Transform(Passthrough{numeric}) : numeric;
}

size_t width_of(const Transform& transform) { return std::visit(traits_of_any, transform).width; }

const NumericTransform* numeric_of(const Transform& transform) {
  return std::visit(traits_of_any, transform).numeric;
}

NumericTransform* numeric_of(Transform& transform) {
  return const_cast<NumericTransform*>(numeric_of(std::as_const(transform)));
}

ColumnType type_of(const Transform& transform) {
  if (numeric_of(transform) != nullptr) return ColumnType::numeric;
  return categories_of(transform) != nullptr ? ColumnType::categorical : ColumnType::text;
}

const Categories* categories_of(const Transform& transform) {
  return std::visit(traits_of_any, transform).categories;
}

Text describe_transform(const Transform& transform) {
  return std::visit([](const auto& alternative) { return summary(alternative); }, transform);
}

}  // namespace workings
