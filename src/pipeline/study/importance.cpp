#include "pipeline/study/importance.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"
#include "pipeline/significance.h"
#include "pipeline/study/probe.h"

namespace workings {
namespace {

constexpr size_t max_groups = 112;
constexpr size_t max_predictions = 60'000;
constexpr size_t max_repeats = 10;

// Predicts some rows, each of which takes these inputs from the row at its place in `order`.
using ShuffledPredictor = std::function<Predictions(Range inputs, const Rows& order)>;

ShuffledPredictor shuffle_features(const Study& study, const Rows& rows) {
  const Schema& schema = study.pipeline.schema;
  const std::optional<Trend>& trend = schema.target.trend;
  std::vector<double> offsets;
  for (size_t r = 0; trend && r < rows.size(); ++r)
    offsets.push_back(study.encoded().offsets[rows[r]]);
  return [&, offsets, whole = copy_for_probing(study.features(), rows)](Range inputs,
                                                                        const Rows& order) {
    const Range features = schema.features_of(inputs);
    const bool has_trend = trend && trend->input >= inputs.begin && trend->input < inputs.end;
    RawFeatures shuffled = whole;
    std::vector<double> shuffled_offsets = offsets;
    for (size_t r = 0; r < order.size(); ++r) {
      std::copy_n(whole.row(order[r]) + features.begin, features.size(),
                  &shuffled.values[r * whole.cols() + features.begin]);
      if (has_trend) shuffled_offsets[r] = offsets[order[r]];
    }
    return probe(study.pipeline, study.pipeline.model, shuffled, shuffled_offsets);
  };
}

// An ensemble's members each have their own features, and free text has too many, so the table's
// cells are shuffled.
ShuffledPredictor shuffle_cells(const Study& study, const Rows& rows) {
  return [&, table = study.table->with_rows(rows), match = study.match_for(study.pipeline.schema)](
             Range inputs, const Rows& order) mutable {
    std::vector<Column> kept;
    for (size_t i = inputs.begin; i < inputs.end; ++i) {
      Column& column = table.columns[match.inputs[i]];
      kept.push_back(std::exchange(column, column.with_rows(order)));
    }
    Predictions answers = predict_matched(study.pipeline, table, match);
    for (size_t i = inputs.begin; i < inputs.end; ++i)
      table.columns[match.inputs[i]] = std::move(kept[i - inputs.begin]);
    return answers;
  };
}

// By rising input.
std::vector<Importance> importance_on_scored_rows(const Study& study, size_t most_predictions) {
  const Schema& schema = study.pipeline.schema;
  const bool is_ensemble = study.pipeline.is_ensemble();
  const bool is_wide = schema.width() > max_probed_features;
  if (study.table->has_block() && (is_ensemble || is_wide)) return {};
  const size_t inputs = schema.input_count();
  const size_t groups = std::min(inputs, max_groups);
  const Rows rows = spaced_rows(study.rows(), std::max<size_t>(2, most_predictions / groups));
  const size_t repeats =
      std::clamp<size_t>(most_predictions / groups / rows.size(), 1, max_repeats);
  const Metric metric = study.metric();
  const ShuffledPredictor predict =
      is_ensemble || is_wide ? shuffle_cells(study, rows) : shuffle_features(study, rows);
  const auto loss = [&](Range shuffled, const Rows& order) {
    const Scorer scorer(scoring_for(metric, schema.target), targets_of(study.truth(), rows),
                        predict(shuffled, order));
    return as_loss(metric, scorer.score());
  };
  const double before = loss({}, all_rows(rows.size()));
  std::vector<Importance> found;
  for (size_t g = 0; g < groups; ++g) {
    Importance& own = found.emplace_back(Importance{shard_range(inputs, g, groups), 0});
    Rows order = all_rows(rows.size());
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      Random(study.options.seed, Stream::sample, 2 + repeat).shuffle(std::span(order));
      const double rise = loss(own.inputs, order) - before;
      own.drop += std::isfinite(rise) ? rise / static_cast<double>(repeats) : 0;
    }
  }
  return found;
}

// The mean over the folds, each of whose models is tested on the rows that it has not seen.
std::vector<Importance> importance_on_folds(const Study& study) {
  const Schema& schema = study.pipeline.schema;
  const size_t folds = study.fold_models.size();
  std::vector<Importance> found;
  for (const FoldModel& model : study.fold_models) {
    const Table table = study.table->with_rows(spaced_rows(model.rows, max_predictions / folds));
    Study fold{.pipeline = model.pipeline, .options = study.options, .table = &table};
    Notes repeated;
    fold.test = make_test_set(fold.pipeline.schema, table, study.options.columns.target, repeated);
    fold.metrics = study.metrics;
    for (const auto [inputs, drop] : importance_on_scored_rows(fold, max_predictions / folds)) {
      // A column that is constant in a fold is no input of its model.
      const auto in_whole = [&](size_t input) -> size_t {
        if (schema.numbered) return input;
        const std::string& name = fold.pipeline.schema.inputs[input].name;
        return std::ranges::find(schema.inputs, name, &InputColumn::name) - schema.inputs.begin();
      };
      const size_t first = in_whole(inputs.begin);
      if (first >= schema.input_count()) continue;
      auto known = std::ranges::find_if(found, [&](const Importance& own) {
        return own.inputs.begin <= first && first < own.inputs.end;
      });
      if (known == found.end())
        known = found.insert(known,
                             {{first, std::min(first + inputs.size(), schema.input_count())}, 0});
      known->drop += drop / static_cast<double>(folds);
    }
  }
  return found;
}

}  // namespace

std::vector<Importance> permutation_importance(const Study& study) {
  std::vector<Importance> found = study.scored_on == ScoredOn::folds
                                      ? importance_on_folds(study)
                                      : importance_on_scored_rows(study, max_predictions);
  std::ranges::stable_sort(found, std::greater{}, &Importance::drop);
  return found;
}

}  // namespace workings
