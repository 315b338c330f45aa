#include "workflow/predict.h"

#include <algorithm>
#include <numeric>

#include "base/stopwatch.h"
#include "features/out_of_range.h"

namespace workings {

void predict(const PredictRequest& request, TableReader& reader, Notes& notes, UsePredictions use) {
  const Pipeline& pipeline = request.pipeline;
  const size_t rows = std::clamp<size_t>(
      TableReader::usual_cells / (pipeline.schema.width() + pipeline.model.outputs()), 256, 32'768);
  const Table& table = *reader.next(rows);
  const ColumnMatch match = match_columns(pipeline.schema, table, request.target);
  note_doubtful_match(pipeline.schema, table, match, notes);
  Encoder encoder(pipeline.schema, table, match);
  OutOfRange out_of_range(pipeline.schema, table, match);
  do {
    out_of_range.count();
    use(predict_rows(pipeline, table, encoder.encode(), all_rows(table.rows), request.device));
  } while (reader.next(rows) != nullptr);
  std::ranges::copy(table.notes, std::back_inserter(notes));
  encoder.add_notes(notes);
  out_of_range.add_notes(notes);
  if (table.empty_rows == 0) return;
  notes.emplace_back(NoteCode::rows_skipped,
                     tr("{0}: there is no prediction for {1:empty row|empty rows} among the data",
                        table.file, table.empty_rows));
}

void predict(const PredictRequest& request, const Arrays& arrays, Notes& notes,
             UsePredictions use) {
  const Schema& schema = request.pipeline.schema;
  const Features features = encode(schema, arrays, notes);
  note_clipped_columns(schema, arrays, notes);
  const Table place{arrays_name};
  const size_t count = row_count(features);
  for (size_t first = 0, block = 4096; first < count;) {
    const Stopwatch clock;
    Rows rows(std::min(block, count - first));
    std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
    use(predict_rows(request.pipeline, place, features, rows, request.device));
    first += rows.size();
    if (clock.seconds() < 0.05) block *= 2;
  }
}

void require_probabilities(const Pipeline& pipeline) {
  if (pipeline.model.gives_probabilities()) return;
  throw UsageError(pipeline.model.score_traits().can_be_calibrated
                       ? tr("this SVM gives no probabilities; train it with --probability, or "
                            "see its --scores")
                       : tr("this model gives no probabilities; --scores shows its raw outputs"));
}

std::vector<std::string> score_names(const Pipeline& pipeline, size_t count) {
  if (count == 1) return {"score"};
  const std::vector<std::string>& classes = pipeline.schema.target.classes;
  std::vector<std::string> pairs;
  for (const auto& [first, second] : pipeline.model.score_traits().class_pairs)
    pairs.push_back(classes[first] + " vs " + classes[second]);
  return pairs.empty() ? classes : pairs;
}

Metrics evaluate(const PredictRequest& request, const Table& table, Notes& notes) {
  const Pipeline& pipeline = request.pipeline;
  const TestSet test = make_test_set(pipeline.schema, table, request.target, notes);
  const Rows& rows = test.targets.labelled;
  return measure(pipeline.schema.target, test.targets.values, rows,
                 predict_rows(pipeline, table, test.features, rows, request.device), test.labels);
}

}  // namespace workings
