#include "pipeline/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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

Predictions predict_own(const Pipeline& pipeline, const Table& table, const Features& features,
                        const Rows& rows, Device device) {
  Predictions predictions = pipeline.model.predict(features, rows, device);
  const Target& target = pipeline.schema.target;
  for (size_t r = 0; r < rows.size(); ++r) {
    for (size_t c = 0; c < predictions.scores.cols(); ++c) {
      if (std::isfinite(predictions.scores(r, c))) continue;
      throw error_at(
          {table.file, table.place(table.communicator->shard().global_row(rows[r]), 0).line},
          tr("the numbers in this row are so large that the model overflows"));
    }
    if (target.task == Task::regression) {
      predictions.values[r] = target.scaling.undo(predictions.values[r]);
    }
  }
  return predictions;
}

}  // namespace

Predictions predict_rows(const Pipeline& pipeline, const Table& table, const Features& features,
                         const Rows& rows, Device device) {
  const Communicator& communicator = *table.communicator;
  if (communicator.is_alone()) return predict_own(pipeline, table, features, rows, device);
  return pooled(
      predict_own(pipeline, table, features, communicator.shard().local_rows(rows), device), rows,
      communicator);
}

Predictions predict_table(const Pipeline& pipeline, const Table& table,
                          const std::optional<std::string>& target, Notes& notes) {
  const ColumnMatch match = match_columns(pipeline.schema, table, target);
  return predict_rows(pipeline, table, encode(pipeline.schema, table, match, notes),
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
