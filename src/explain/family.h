#pragma once

#include "explain/source.h"
#include "pipeline/replay.h"
#include "pipeline/study/diagnosis.h"
#include "sheet/report.h"

// What a family provides in explain/families. It must overload
//
//   Worksheet prediction_sheet(const ItsModel&, const RowSubject&, Worksheet&& earlier);
//
// and may overload the three templates at the end of this file.
namespace workings {

// How far a training step is followed.
enum class Until { forward, backward, update };
constexpr auto names_of(Until) { return name_list("forward", "backward", "update"); }

// Which part of a Transformer is shown. Blocks and heads count from 0.
struct AttentionStyle {
  std::optional<size_t> block;  // by default, all of them
  size_t head = 0;
  bool only_attention = false;  // of the first block that is shown, from given tokens
  // For a language model, whose inputs are all 1: the words that they stand for.
  std::vector<Text> words;
};

// What a lesson may ask for.
struct SheetStyle {
  std::optional<int> prediction_decimals;  // round ŷ, and compute on from there
  bool pytorch = false;                    // write the lines that would build each layer
  bool answer = true;                      // end by picking a class
  bool member_sheets = true;               // give an ensemble's sheet those of its members
  bool contributions = true;               // open a prediction with its reasons
  bool loss_after = false;                 // end a training step with the loss that it leaves
  bool sliding = false;                    // show only a first convolution, as a sliding window
  AttentionStyle attention;
  Until until = Until::update;
  std::vector<double> gammas;  // draw an SVM's boundary for each of these
};

struct RowRequest {
  const Table& table;
  Rows rows{0};
  std::optional<std::string> target;  // the target's column, where the model cannot tell
  // With a label for each row, or with the row's own, the sheet goes on to the gradients and the
  // update.
  std::vector<std::string> labels;
  bool own_label = false;
  bool pretrain = false;  // show a step of the first layer as an RBM
  uint64_t seed = 0;      // for that step, and for dropout
  NetworkOptions update{.optimizer = Optimizer::sgd};
  OptimizerState memory;
  SheetStyle style;
};

// The rows of a request, as the model saw them.
struct RowSubject {
  const RowRequest& request;
  const Pipeline& pipeline;
  const Source& source;
  const Features& features;
  const Predictions& predictions;
  const std::vector<double>& labels;  // a class's index, or an unscaled value without its trend
};

struct ReplayedStep {
  Worksheet sheet;
  Text subject;     // says which step it is
  bool reproduced;  // whether the training, run again, reached the saved weights
};

// What a report shows of this family alone. The study's history is empty for a model that was
// loaded.
struct Insights {
  std::vector<Figure> training;
  std::vector<Figure> inside;
  std::vector<Diagnosis> diagnoses;
  bool has_worksheets = true;          // whether prediction_sheet can draw this model
  bool shows_support_vectors = false;  // in that sheet; they are training rows
};

inline Error cannot_pretrain() {
  return Error(tr("pretraining needs a network whose first layer is dense, with a sigmoid"));
}
[[noreturn]] inline void refuse_to_learn(const RowRequest& request) {
  if (request.pretrain) throw cannot_pretrain();
  throw UsageError(tr("this kind of model does not learn from one row at a time"));
}
[[noreturn]] inline void refuse_to_replay() {
  throw UsageError(tr("this kind of model has no steps to replay; --row explains a prediction"));
}

// One step of learning from the labelled rows. It is empty if they lead to no update.
std::optional<Worksheet> learning_sheet(const TrainedModel auto&, const RowSubject& subject) {
  refuse_to_learn(subject.request);
}
ReplayedStep replay_step(const TrainedModel auto&, const Pipeline&, const ReplayRequest&) {
  refuse_to_replay();
}
Insights insights_into(const TrainedModel auto&, const Study&, const Source&) { return {}; }

// The table that a training is replayed on.
inline Source replay_source(const Pipeline& pipeline, const Table& table) {
  return {pipeline.schema, table,
          match_columns(pipeline.schema, table, recorded_options(pipeline).columns.target), true};
}

}  // namespace workings
