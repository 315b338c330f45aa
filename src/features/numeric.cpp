#include "features/numeric.h"

namespace workings {
namespace {

// Values are clipped this far beyond the training range, as a fraction of that range.
constexpr double clip_margin = 0.1;

// A sorted sample of at most 512 values.
std::vector<double> sample_of(const std::vector<double>& values) {
  constexpr size_t most = 512;
  if (values.empty()) return {};
  std::vector<double> sample(std::min(most, values.size()));
  // Steps of the golden ratio cannot coincide with any period in the rows.
  for (size_t i = 0; i < sample.size(); ++i) {
    const double place = std::fmod(static_cast<double>(i) * 0.6180339887498949, 1);
    sample[i] = values[values.size() <= most
                           ? i
                           : static_cast<size_t>(place * static_cast<double>(values.size()))];
  }
  std::ranges::sort(sample);
  return sample;
}

// The mean log-likelihood of the sample if its asinh is normal, up to a constant. Box and Cox
// choose a power by the same criterion.
double normal_log_likelihood(const std::vector<double>& sample, Scaling asinh) {
  Moments compressed;
  double log_derivatives = 0;
  for (const double x : sample) {
    const double u = asinh.apply(x);
    compressed.add(std::asinh(u));
    log_derivatives -= std::log1p(u * u) / 2;
  }
  return log_derivatives / compressed.count() - std::log(compressed.deviation() * asinh.spread);
}

// The asinh that makes the column most nearly normal, if that is a clear gain. Centred on the
// lowest or highest value it is close to a logarithm; centred on the median it tames both tails.
std::optional<Scaling> choose_asinh(const std::vector<double>& values) {
  constexpr size_t min_values = 20;
  constexpr double min_gain = 0.25;  // a log-normal column with σ = 0.6 gains about this
  const std::vector<double> sample = sample_of(values);
  if (sample.size() < min_values) return std::nullopt;
  const Moments all = Moments::of(values);
  // Ties at one end raise the likelihood too, but without a long tail they do no harm.
  const double median = sample[sample.size() / 2];
  const double reach = std::max(all.highest() - median, median - all.lowest());
  std::optional<Scaling> best;
  double best_likelihood = min_gain - std::log(all.deviation());
  for (const double centre : {sample.front(), median, sample.back()}) {
    std::vector<double> distances;
    for (const double x : sample) {
      if (x != centre) distances.push_back(std::abs(x - centre));
    }
    if (distances.empty()) return std::nullopt;
    std::ranges::sort(distances);
    if (reach < 6 * distances[distances.size() / 2]) continue;
    for (const size_t percentile : {5, 20, 50}) {
      const Scaling asinh{centre, distances[distances.size() * percentile / 100]};
      const double likelihood = normal_log_likelihood(sample, asinh);
      if (!std::isfinite(likelihood) || likelihood <= best_likelihood) continue;
      best = asinh;
      best_likelihood = likelihood;
    }
  }
  return best;
}

// Removes the missing values and the outliers, and returns their count.
size_t keep_inliers(std::vector<double>& values, Bounds inliers) {
  return std::erase_if(values, [&](double x) { return !inliers.contains(x); });
}

NumericTransform fit_steps(std::vector<double> present, size_t missing, Scale scale,
                           NumericTransform transform) {
  // The moments come before the median, which reorders the values. Standard libraries reorder
  // differently, and the order of a sum changes its last bits.
  std::vector<double> compressed(transform.asinh ? present.size() : 0);
  for (size_t i = 0; i < compressed.size(); ++i) compressed[i] = transform.compress(present[i]);
  Moments moments = Moments::of(transform.asinh ? compressed : present);
  if (!present.empty()) {
    const auto [low, high] = std::ranges::minmax(present);
    transform.range = {low, high};
    transform.fill = median(present);
  }
  moments.add(transform.compress(transform.fill), static_cast<double>(missing));
  transform.scaling = moments.scaling(scale);
  if (scale == Scale::robust)
    transform.clip = transform.range ? widened_range(transform, clip_margin) : Bounds{0, 0};
  return transform;
}

}  // namespace

NumericTransform fit_numeric(std::vector<double> values, Scale scale, Bounds inliers) {
  const size_t missing = keep_inliers(values, inliers);
  const std::optional<Scaling> asinh = scale == Scale::robust ? choose_asinh(values) : std::nullopt;
  return fit_steps(std::move(values), missing, scale, {.inliers = inliers, .asinh = asinh});
}

NumericTransform fit_robust(std::vector<double> values, Bounds inliers,
                            std::optional<Scaling> asinh) {
  const size_t missing = keep_inliers(values, inliers);
  return fit_steps(std::move(values), missing, Scale::robust, {.inliers = inliers, .asinh = asinh});
}

Bounds widened_range(const NumericTransform& transform, double fraction) {
  const Bounds range = transform.range.value();
  const Bounds compressed{transform.compress(range.low), transform.compress(range.high)};
  const double margin = fraction * compressed.width();
  return {std::min(range.low, transform.expand(compressed.low - margin)),
          std::max(range.high, transform.expand(compressed.high + margin))};
}

}  // namespace workings
