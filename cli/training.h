#pragma once

#include "command.h"
#include "model_path.h"
#include "summary.h"
#include "workflow/report.h"

// What `train` and `compare` share.
namespace workings::cli {

std::vector<Parameter> training_parameters();

std::optional<Table> read_test(const Arguments& arguments, const Table& training, Notes& notes);

// Writes the report that --report asks for, and adds its name and its diagnoses to the object.
void save_report(const Arguments& arguments, const DiagnosedReport& made, Json& object,
                 const Console& console);
std::string saved_text(const Arguments& arguments, const TrainResult& result,
                       const std::string& path, const Console& console);

}  // namespace workings::cli
