#include "workflow/predict.h"

#include <algorithm>
#include <numeric>

#include "base/stopwatch.h"
#include "features/out_of_range.h"
#include "sheet/formatting.h"
#include "workflow/contributions.h"

namespace workings {
namespace {

class BlockPredictor {
 public:
  explicit BlockPredictor(const PredictRequest& request)
      : request_(request), pipeline_(request.pipeline), target_(pipeline_.schema.target) {
    if (!request.interval) return;
    require_usage(*request.interval > 0 && *request.interval < 1,
                  tr("{0} must be between 0 and 1, such as 0.9", "--interval"));
    require_usage(target_.task == Task::regression && !target_.quantile,
                  tr("--interval needs a regression that predicts the mean or the median"));
    require_usage(pipeline_.intervals.has_value(),
                  tr("--interval needs a model that was scored on held-out rows. Train it again "
                     "with a --holdout or with --cv"));
    quantile_ = pipeline_.intervals->quantile(*request.interval);
  }

  PredictedBlock predict(const Table& table, EncodedRows encoded, const Rows& rows) const {
    PredictedBlock block{predict_rows(pipeline_, table, encoded, rows, request_.device)};
    if (!request_.interval) return block;
    const std::vector<double> errors =
        pipeline_.intervals->expected_errors(encoded.features, rows, block.values);
    const double lowest = target_.is_nonnegative || target_.link == Link::log ? 0 : -HUGE_VAL;
    for (size_t r = 0; r < rows.size(); ++r) {
      block.low.push_back(std::max(lowest, block.values[r] - quantile_ * errors[r]));
      block.high.push_back(block.values[r] + quantile_ * errors[r]);
    }
    return block;
  }

 private:
  const PredictRequest& request_;
  const Pipeline& pipeline_;
  const Target& target_;
  double quantile_ = 0;
};

// Only an ensemble reads the cells. Other models need no more than a name for their errors.
Table table_to_predict(const Pipeline& pipeline, const Arrays& arrays) {
  return pipeline.is_ensemble() ? table_of(pipeline.schema, arrays) : Table{arrays_name};
}

}  // namespace

void predict(const PredictRequest& request, TableReader& reader, Notes& notes, UsePredictions use) {
  const Pipeline& pipeline = request.pipeline;
  const Schema& schema = pipeline.schema;
  const BlockPredictor predictor(request);
  // A model with no background takes one from the first block, which must then be a large one.
  const bool needs_background = request.with_contributions && !pipeline.background;
  const size_t rows =
      std::clamp<size_t>(TableReader::usual_cells / (schema.width() + pipeline.model.outputs()),
                         needs_background ? 100'000 : 256, needs_background ? 100'000 : 32'768);
  const Table& table = *reader.next(rows);
  const ColumnMatch match = match_columns(schema, table, request.target);
  note_doubtful_match(schema, table, match, notes);
  Encoder encoder(schema, table, match);
  OutOfRange out_of_range(schema, table, match);
  std::optional<Background> background;
  if (request.with_contributions) background = require_background(pipeline, table, match, notes);
  double largest_error = 0;
  do {
    out_of_range.count();
    PredictedBlock block =
        predictor.predict(table, {encoder.encode(), trend_offsets(schema, table, match), &match},
                          all_rows(table.rows));
    for (const std::string& id : request.ids)
      block.ids.push_back(&table.columns[table.require(id)]);
    if (background) {
      block.contributions = find_contributions(
          {.pipeline = pipeline, .background = *background, .listener = request.listener}, table,
          match);
      for (const double error : block.contributions->standard_errors)
        largest_error = std::max(largest_error, error);
    }
    use(block);
  } while (reader.next(rows) != nullptr);
  if (largest_error > 0) {
    notes.emplace_back(NoteCode::output,
                       tr("the contributions are estimates, with a standard error of at most {0}; "
                          "JSON output lists each one's",
                          short_number(largest_error)));
  }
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
  const BlockPredictor predictor(request);
  const Features features = encode(schema, arrays, notes);
  const std::vector<double> offsets = trend_offsets(schema, arrays);
  note_clipped_columns(schema, arrays, notes);
  const Table place = table_to_predict(request.pipeline, arrays);
  const size_t count = row_count(features);
  for (size_t first = 0, block = 4096; first < count;) {
    const Stopwatch clock;
    Rows rows(std::min(block, count - first));
    std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
    use(predictor.predict(place, {features, offsets}, rows));
    first += rows.size();
    if (clock.seconds() < 0.05) block *= 2;
  }
}

Pipeline with_intervals(Pipeline pipeline, const Arrays& arrays, std::span<const double> targets,
                        Notes& notes) {
  const Features features = encode(pipeline.schema, arrays, notes);
  const Rows rows = all_rows(targets.size());
  const Predictions predicted =
      predict_rows(pipeline, table_to_predict(pipeline, arrays),
                   {features, trend_offsets(pipeline.schema, arrays)}, rows);
  pipeline.intervals =
      fit_intervals({rows, predicted.values}, {targets.begin(), targets.end()}, &features);
  if (!pipeline.intervals)
    throw Error(tr("{0:row|rows} cannot tell how large the errors are", rows.size()));
  return pipeline;
}

ReadOptions keeping_spelling(const PredictRequest& request, ReadOptions options) {
  const std::vector<InputColumn>& inputs = request.pipeline.schema.inputs;
  for (const std::string& id : request.ids) {
    // A column of categories keeps each cell's spelling, but could not drop a unit.
    const auto input = std::ranges::find(inputs, id, &InputColumn::name);
    if (input == inputs.end() || input->unit.empty()) options.categorical.push_back(id);
  }
  return options;
}

void require_probabilities(const Pipeline& pipeline) {
  if (pipeline.gives_probabilities()) return;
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
                 predict_rows(pipeline, table, test.encoded(), rows, request.device), test.labels);
}

}  // namespace workings
