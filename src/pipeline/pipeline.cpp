#include "pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "pipeline/members.h"

namespace workings {
namespace {

Predictions pooled(const Predictions& own, const Rows& rows, const Communicator& communicator) {
  Predictions all{{rows.size(), own.scores.cols()},
                  {rows.size(), own.probabilities.cols()},
                  std::vector<double>(rows.size())};
  for (size_t r = 0, next = 0; r < rows.size(); ++r) {
    if (!communicator.shard().holds(rows[r])) continue;
    for (const auto matrix : {&Predictions::scores, &Predictions::probabilities}) {
      const ConstView from = (own.*matrix).view();
      std::copy_n(from.row(next), from.cols, (all.*matrix).view().row(r));
    }
    all.values[r] = own.values[next++];
  }
  communicator.sum(all.scores.view().storage());
  communicator.sum(all.probabilities.view().storage());
  communicator.sum(all.values);
  return all;
}

Error overflow_at(const Table& table, size_t row) {
  return error_at({table.file, table.place(row, 0).line},
                  tr("the numbers in this row are so large that the model overflows"));
}

Predictions predict_own(const Pipeline& pipeline, const Table& table, const Features& features,
                        const Rows& rows, Device device) {
  Predictions predictions = pipeline.model.predict(features, rows, device);
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t c = 0; c < predictions.scores.cols(); ++c) {
      if (!std::isfinite(predictions.scores(r, c)))
        throw overflow_at(table, table.communicator->shard().global_row(rows[r]));
    }
  }
  unscale(pipeline.schema.target, predictions.values);
  return predictions;
}

}  // namespace

Predictions predict_unfinished(const Pipeline& pipeline, const Table& table, EncodedRows encoded,
                               const Rows& rows, Device device) {
  if (pipeline.is_ensemble()) {
    const ColumnMatch match =
        encoded.match != nullptr ? *encoded.match : match_columns(pipeline.schema, table);
    return pipeline.model.predict(member_answers(pipeline, table, match, rows),
                                  all_rows(rows.size()), device);
  }
  const Features& features = encoded.features;
  const Communicator& communicator = *table.communicator;
  if (communicator.is_alone()) return predict_own(pipeline, table, features, rows, device);
  return pooled(
      predict_own(pipeline, table, features, communicator.shard().local_rows(rows), device), rows,
      communicator);
}

void finish_predictions(const Pipeline& pipeline, std::span<const double> offsets, const Rows& rows,
                        Predictions& predictions) {
  if (!pipeline.is_ensemble())
    finish_values(pipeline.schema.target, offsets, rows, predictions.values);
  pipeline.decision.apply(pipeline.schema.target, predictions);
}

Predictions predict_rows(const Pipeline& pipeline, const Table& table, EncodedRows encoded,
                         const Rows& rows, Device device) {
  Predictions predictions = predict_unfinished(pipeline, table, encoded, rows, device);
  finish_predictions(pipeline, encoded.offsets, rows, predictions);
  for (size_t r = 0; r < rows.size(); ++r) {
    if (!std::isfinite(predictions.values[r])) throw overflow_at(table, rows[r]);
  }
  return predictions;
}

Predictions predict_matched(const Pipeline& pipeline, const Table& table,
                            const ColumnMatch& match) {
  const Schema& schema = pipeline.schema;
  const Features features =
      pipeline.is_ensemble() ? Features() : Encoder(schema, table, match).encode();
  return predict_rows(pipeline, table, {features, trend_offsets(schema, table, match), &match},
                      all_rows(table.rows));
}

Predictions predict_table(const Pipeline& pipeline, const Table& table,
                          const std::optional<std::string>& target, Notes& notes) {
  const Schema& schema = pipeline.schema;
  const ColumnMatch match = match_columns(schema, table, target);
  return predict_rows(
      pipeline, table,
      {encode(schema, table, match, notes), trend_offsets(schema, table, match), &match},
      all_rows(table.rows));
}

std::string format_prediction(const Target& target, double value) {
  if (target.task != Task::regression) return target.classes[static_cast<size_t>(value)];
  // Trees and linear models work in double, in the target's own units.
  if (target.scaling == Scaling{} && value != static_cast<float>(value))
    return fmt::format("{:.12g}", value);
  // A float's digits, and more where the values lie far from zero for their spread.
  const double offset = std::log10(1 + std::abs(target.scaling.centre / target.scaling.spread));
  return fmt::format("{:.{}g}", value, 9 + static_cast<int>(std::min(offset, 8.0)));
}

}  // namespace workings
