#pragma once

#include "explain/family.h"

// Worksheets of what a model computes. Each has passed the checker.
namespace workings {

// The prediction for some rows or, if they have labels, one step of learning from them. The
// prediction of an SVM or of trees is added to the `earlier` sheet.
Worksheet explain_row(const Pipeline& pipeline, const RowRequest& request, Notes& notes,
                      Worksheet earlier = {});
// The same for one model of one of an ensemble's members, both counted from 0.
Worksheet explain_member(const Pipeline& ensemble, const RowRequest& request, size_t member,
                         size_t model);
// A step of the model's own training, which is run again from its seed.
Worksheet explain_step(const Pipeline& pipeline, const ReplayRequest& request, Notes& notes);

// Whether this option of `train` also applies to a step on one labelled row.
bool is_for_update(const Option& option);
// The options of a step on one labelled row, as a person types them. Whatever the model, they are a
// subset of a network's.
TrainOptions parse_update_options(const Pipeline& pipeline, const OptionValues& values);

// The options with which to read the data of a replay: those `given`, or else the recorded ones.
OptionValues replay_read_options(const Pipeline& pipeline, const OptionValues& given);

// The row that a user means by this number, counted from 1. Throws if there is none.
Row numbered_row(const Table& table, size_t number);
// Rows typed as "2,1,3", with a value for each of the model's inputs.
Table typed_input(const Schema& schema, const std::vector<std::string>& rows,
                  const std::string& name);

}  // namespace workings
