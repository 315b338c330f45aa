#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "command.h"
#include "documents/workbook/table_writer.h"
#include "formats/model_file.h"
#include "parquet.h"
#include "workflow/prediction_columns.h"

namespace workings::cli {
namespace {

Extras extras_asked_for(const Arguments& arguments, const Pipeline& pipeline) {
  if (!arguments.has("proba")) return arguments.has("scores") ? Extras::scores : Extras::none;
  require_probabilities(pipeline);
  return Extras::probabilities;
}

void add_rows(XlsxTableWriter& listing, const PredictionColumns& columns,
              const PredictedBlock& block, bool is_first) {
  if (is_first) {
    for (const std::string& name : columns.header(block)) listing.add(name);
    listing.end_row();
  }
  for (size_t r = 0; r < block.values.size(); ++r) {
    for (const auto& cell : columns.cells(block, r))
      std::visit([&](const auto& own) { listing.add(own); }, cell);
    listing.end_row();
  }
}

void add_rows(Json& table, const PredictionColumns& columns, const PredictedBlock& block) {
  table["names"] = columns.header(block);
  for (size_t r = 0; r < block.values.size(); ++r) {
    Json& row = table["rows"].emplace_back();
    for (const auto& cell : columns.cells(block, r))
      std::visit([&](const auto& own) { row.push_back(own); }, cell);
  }
}

void run_predict(const Arguments& arguments, Console& console) {
  forbid_together(arguments.has("proba") && arguments.has("scores"), "--proba", "--scores");
  const bool to_file = arguments.has_output();
  const std::string path = to_file ? arguments.output_path() : "";
  const std::string extension = extension_of(path);
  if (std::ranges::count(name_list("", ".csv", ".tsv", ".txt", ".json", ".xlsx", ".parquet"),
                         extension) == 0)
    throw UsageError(tr("{0}: the name must end in one of {1}", path,
                        ".csv, .tsv, .txt, .json, .xlsx, .parquet"));
  const Device device = parse_options(arguments.options).device;
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  const PredictionColumns columns(pipeline, extras_asked_for(arguments, pipeline),
                                  arguments.find("name").value_or("prediction"));
  PredictRequest request{pipeline, arguments.target(), device};
  if (arguments.has("interval"))
    request.interval = parse_option<double>("interval", arguments["interval"]);
  if (arguments.has("id"))
    request.ids = parse_option<std::vector<std::string>>("id", arguments["id"]);
  request.with_contributions = arguments.has("contributions");
  if (to_file || isatty(STDOUT_FILENO) == 0) request.listener = console.progress_listener();
  TableReader reader(arguments["DATA"],
                     keeping_spelling(request, arguments.read_options(pipeline.schema)));
  std::optional<AtomicFile> file;
  if (to_file) file.emplace(path);
  const auto write = [&](std::string_view bytes) {
    file ? file->write(bytes) : console.print(bytes);
  };

  const bool as_json = to_file ? extension == ".json" : console.json;
  Json object;
  std::optional<XlsxTableWriter> listing;
  if (extension == ".xlsx") listing.emplace();
  size_t rows = 0;
  predict(request, reader, console.notes, [&](const PredictedBlock& block) {
    const bool is_first = std::exchange(rows, rows + block.values.size()) == 0;
    if (as_json) return columns.add_to(object, block);
    if (extension == ".parquet") return add_rows(object, columns, block);
    if (listing) return add_rows(*listing, columns, block, is_first);
    write(columns.csv(block, is_first, extension == ".tsv" ? '\t' : ',',
                      !to_file && isatty(STDOUT_FILENO) != 0));
  });
  if (!to_file) return as_json ? console.print_json(object) : void();
  if (as_json) write(readable_json(object));
  if (extension == ".parquet") write(json_to_parquet(object, path));
  if (listing) write(content_for(path, [&] { return listing->finish(); }));
  file->finish();
  if (console.json) console.print_json({{"rows", rows}, {"output", path}});
}

}  // namespace

Command predict_command() {
  return {"predict",
          tr("Predict each row of a file"),
          {model_parameter(),
           data_parameter(),
           {"output", "FILE",
            tr("Write to a .csv, .tsv, .json, .xlsx or .parquet file instead of standard output")},
           {"proba", "", tr("Add each class's probability")},
           {"scores", "", tr("Add the model's raw outputs")},
           {"interval", "F",
            tr("Add an interval that holds this fraction of the true values, such as 0.9")},
           {"contributions", "", tr("Add a base value, and what each column adds to it")},
           {"id", "A,B", tr("Copy these columns of the data in front of the predictions")},
           {"name", "NAME", tr("The heading of the predictions (default: prediction)")},
           labels_parameter()},
          [](const Option& option) { return is_for_reading(option) || option.name == "device"; },
          run_predict};
}

}  // namespace workings::cli
