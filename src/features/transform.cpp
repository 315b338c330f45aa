#include "features/transform.h"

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

}  // namespace

Transform unfitted_transform(ColumnType type, bool raw, Bounds inliers) {
  if (type == ColumnType::categorical) return raw ? Transform(OrdinalEncoding{}) : OneHotEncoding{};
  const NumericTransform numeric{.inliers = inliers};
  return raw ? Transform(Passthrough{numeric}) : numeric;
}

size_t width_of(const Transform& transform) { return std::visit(traits_of_any, transform).width; }

const NumericTransform* numeric_of(const Transform& transform) {
  return std::visit(traits_of_any, transform).numeric;
}

const Categories* categories_of(const Transform& transform) {
  return std::visit(traits_of_any, transform).categories;
}

Text describe_transform(const Transform& transform) {
  return std::visit([](const auto& alternative) { return summary(alternative); }, transform);
}

}  // namespace workings
