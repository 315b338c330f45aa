#pragma once

#include "command.h"
#include "explain/report/report.h"
#include "model_path.h"
#include "summary.h"

// What `train` and `compare` share.
namespace workings::cli {

std::vector<Parameter> training_parameters();

std::optional<Table> read_test(const Arguments& arguments, const Table& training, Notes& notes);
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
