#pragma once

#include "families/model.h"
#include "families/options.h"
#include "features/background.h"
#include "pipeline/decision.h"
#include "pipeline/intervals.h"

namespace workings {

// How a model was trained: enough to run the training again, and to check that it gave the same.
struct TrainingRecord {
  OptionValues options;  // with defaults filled in, which later versions may change
  size_t rows = 0;       // that the weights were fitted to
  size_t step = 0;       // that the weights came from
  std::string data_hash;
  std::string weights_hash;
  std::string start_hash;  // of the --from model, if any
  std::string engine;
  std::string source_hash;      // of the data file's path, if the model was named after that file
  bool is_unconverged = false;  // as in Fit
};

struct Pipeline;

// One of the candidates that an ensemble blends. Its answer is the mean of its models' answers.
struct Member {
  OptionValues options;          // beyond those that all the members share
  std::vector<Pipeline> models;  // one for each fold, or one of all the rows
  // For each model, a number that it shares with the ensemble's other models of the same schema.
  std::vector<size_t> schemas;
};

// A model together with the preprocessing that turns a raw table into its features.
struct Pipeline {
  const Kind* kind = all_kinds().data();
  Schema schema;
  Model model;
  std::optional<TrainingRecord> training;
  Decision decision;                   // of a classifier
  std::optional<Intervals> intervals;  // of a regression that was scored on held-out rows
  // An ensemble's model takes their final answers as its features. Its own schema then serves to
  // read and check a table, and nothing of its target's scaling, trend or link is applied again.
  std::vector<Member> members;
  std::optional<Background> background;  // for contributions; a model of format 1 has none

  bool is_ensemble() const { return !members.empty(); }
  bool gives_probabilities() const { return model.gives_probabilities() || decision.calibration; }
  bool has_own_schema() const { return !schema.target.name.empty(); }
};

// A network's run, stopped between two steps. Its model has the latest weights.
struct Checkpoint {
  Pipeline pipeline;
  TrainerState state;
};

// The model's own predictions, with a regression's scaling undone. `table` locates any error. Under
// MPI, each rank predicts its own shard of the rows, and receives the others' predictions. An
// ensemble reads the table itself.
Predictions predict_unfinished(const Pipeline& pipeline, const Table& table, EncodedRows encoded,
                               const Rows& rows, Device device = Device::cpu);
// Takes the last steps of a regression's Target, or applies a classifier's Decision.
void finish_predictions(const Pipeline& pipeline, std::span<const double> offsets, const Rows& rows,
                        Predictions& predictions);
// Both of those.
Predictions predict_rows(const Pipeline& pipeline, const Table& table, EncodedRows encoded,
                         const Rows& rows, Device device = Device::cpu);

// Every row of the table, with no notes.
Predictions predict_matched(const Pipeline& pipeline, const Table& table, const ColumnMatch& match);
Predictions predict_table(const Pipeline& pipeline, const Table& table,
                          const std::optional<std::string>& target, Notes& notes);

// A prediction as it is printed: the label, or the value.
std::string format_prediction(const Target& target, double value);

}  // namespace workings
