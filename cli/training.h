#pragma once

#include "command.h"
#include "explain/report/report.h"
#include "summary.h"

// What `train` and `compare` share.
namespace workings::cli {

std::vector<Parameter> training_parameters();

// Also checks --report and --test-labels, so it is called once before the training too.
std::string model_path(const Arguments& arguments, ModelKind kind);
std::optional<Table> read_test(const Arguments& arguments, const Table& training, Notes& notes);
// Under that name if it is free, and else beside it. Gives the name.
std::string save_unfinished(const Pipeline& pipeline, const std::string& path);
size_t fold_count(const Arguments& arguments);

// A model that learnt from every row takes its score from the folds.
void score_by_folds(const Trial& trial, TrainResult& result);

Facts data_facts(const Table& table, const Schema& schema);
Facts model_facts(const TrainResult& result);
std::string saved_text(const Arguments& arguments, const TrainResult& result,
                       const std::string& path, const Console& console);

Json training_json(const Table& table, const TrainResult& result, const std::string& path);
Json trial_json(const Tried& tried);
Json ranking_json(const std::vector<Tried>& ranking);

// If one is asked for, finishes the report, and adds its diagnoses to the notes and the object.
void write_report(const Arguments& arguments, TrainRequest request, const TrainResult& result,
                  Report report, Json& object, Console& console);

}  // namespace workings::cli
