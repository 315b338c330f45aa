#pragma once

#include "pipeline/network_run.h"
#include "sheet/worksheet.h"

// Worksheets of what a model computes. Each has passed the checker.
namespace workings {

// How far a training step is followed.
enum class Until { forward, backward, update };
constexpr auto names_of(Until) { return name_list("forward", "backward", "update"); }

// What a lesson may ask for.
struct SheetStyle {
  std::optional<int> prediction_decimals;  // round ŷ, and compute on from there
  bool pytorch = false;                    // write the lines that would build each layer
  bool answer = true;                      // end by picking a class
  Until until = Until::update;
  std::vector<double> gammas;  // draw an SVM's boundary for each of these
};

// Rows of a table.
struct RowRequest {
  const Table& table;
  Rows rows{0};
  std::optional<std::string> target;  // the target's column, where the model cannot tell
  // With a label for each row, or with a row's own, the sheet goes on to the gradients and the
  // update.
  std::vector<std::string> labels;
  bool own_label = false;
  bool pretrain = false;  // a step of the first layer as an RBM
  uint64_t seed = 0;      // for that, and for dropout
  NetworkOptions update{.optimizer = Optimizer::sgd};
  OptimizerState memory;
  SheetStyle style;
};

// The prediction of an SVM or of trees may go on from an `earlier` sheet.
Worksheet explain_row(const Pipeline& pipeline, const RowRequest& request, Notes& notes,
                      Worksheet earlier = {});
Worksheet explain_step(const Pipeline& pipeline, const ReplayRequest& request, Notes& notes);

// Rows typed as "2,1,3", with a value for each of the model's inputs.
Table typed_input(const Schema& schema, const std::vector<std::string>& rows,
                  const std::string& name);

}  // namespace workings
