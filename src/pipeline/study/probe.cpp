#include "pipeline/study/probe.h"

#include <algorithm>

#include "base/parallel.h"
#include "pipeline/significance.h"

namespace workings {
namespace {

constexpr size_t max_groups = 112;
constexpr size_t max_predictions = 60'000;
constexpr size_t max_repeats = 10;

}  // namespace

RawFeatures copy_for_probing(const Features& features, const Rows& rows) {
  const auto* raw = std::get_if<RawFeatures>(&features);
  RawFeatures copy{raw != nullptr ? raw->levels : std::vector<size_t>(feature_count(features))};
  const auto end = std::back_inserter(copy.values);
  for (const Row row : rows) {
    if (raw != nullptr) {
      std::copy_n(raw->row(row), raw->cols(), end);
    } else {
      std::ranges::copy(dense_row(features, row), end);
    }
  }
  return copy;
}

Predictions probe(const Pipeline& pipeline, const Model& model, const RawFeatures& rows,
                  std::span<const double> offsets) {
  const Schema& schema = pipeline.schema;
  Matrix encoded(schema.raw ? 0 : rows.rows(), rows.cols());
  for (size_t r = 0; r < encoded.rows(); ++r)
    std::copy_n(rows.row(r), rows.cols(), encoded.view().row(r));
  Predictions answers = model.predict(schema.raw ? Features(rows) : Features(std::move(encoded)),
                                      all_rows(rows.rows()));
  unscale(schema.target, answers.values);
  finish_predictions(pipeline, offsets, all_rows(rows.rows()), answers);
  return answers;
}

std::vector<Importance> permutation_importance(const Study& study) {
  const Schema& schema = study.pipeline.schema;
  const size_t inputs = schema.input_count();
  const size_t groups = std::min(inputs, max_groups);
  const Rows rows = spaced_rows(study.rows(), max_predictions / groups);
  const size_t repeats = std::min(max_repeats, max_predictions / groups / rows.size());
  const Metric metric = study.metric();
  const auto loss = [&](const RawFeatures& cells, std::span<const double> offsets) {
    const Predictions answers = probe(study.pipeline, study.pipeline.model, cells, offsets);
    return as_loss(
        metric, Scorer(scoring_for(metric, schema.target), targets_of(study.truth(), rows), answers)
                    .score());
  };
  const RawFeatures whole = copy_for_probing(study.features(), rows);
  const std::optional<Trend>& trend = schema.target.trend;
  std::vector<double> offsets;
  for (size_t r = 0; trend && r < rows.size(); ++r)
    offsets.push_back(study.encoded().offsets[rows[r]]);
  const double before = loss(whole, offsets);
  std::vector<Importance> found;
  for (size_t g = 0; g < groups; ++g) {
    Importance& own = found.emplace_back(Importance{shard_range(inputs, g, groups), 0});
    const Range features = schema.features_of(own.inputs);
    RawFeatures shuffled = whole;
    std::vector<double> shuffled_offsets = offsets;
    const bool has_trend =
        trend && trend->input >= own.inputs.begin && trend->input < own.inputs.end;
    Rows order = all_rows(rows.size());
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      Random(study.options.seed, Stream::sample, 2 + repeat).shuffle(std::span(order));
      for (size_t r = 0; r < rows.size(); ++r) {
        std::copy_n(whole.row(order[r]) + features.begin, features.size(),
                    &shuffled.values[r * whole.cols() + features.begin]);
        if (has_trend) shuffled_offsets[r] = offsets[order[r]];
      }
      const double rise = loss(shuffled, shuffled_offsets) - before;
      own.drop += std::isfinite(rise) ? rise / static_cast<double>(repeats) : 0;
    }
  }
  std::ranges::stable_sort(found, std::greater{}, &Importance::drop);
  return found;
}

}  // namespace workings
