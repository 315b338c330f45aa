#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "command.h"
#include "documents/workbook/table_writer.h"
#include "files/records.h"
#include "formats/model_file.h"
#include "workflow/predict.h"

namespace workings::cli {
namespace {

enum class Extras { none, probabilities, scores };  // the columns after "prediction"

// Turns blocks of predictions into the bytes of a file. Only CSV can be given out as it goes.
class Columns {
 public:
  Columns(const Pipeline& pipeline, Extras extras)
      : pipeline_(pipeline), target_(pipeline.schema.target), extras_(extras) {}

  std::string csv(const Predictions& block, bool is_first, char delimiter,
                  bool for_terminal) const {
    const auto field = [&](const std::string& text) {
      return spreadsheet_field(for_terminal ? printable(text) : text, delimiter);
    };
    std::string csv;
    if (is_first) {
      csv = "prediction";
      for (const std::string& name : names_of_extras(block)) csv += delimiter + field(name);
      csv += '\n';
    }
    for (size_t r = 0; r < block.values.size(); ++r) {
      const std::string prediction = format_prediction(target_, block.values[r]);
      csv += is_regression() ? prediction : field(prediction);
      for (const float value : extras_of(block, r)) csv += delimiter + format_number(value);
      csv += '\n';
    }
    return csv;
  }

  void add_to(Json& object, const Predictions& block) const {
    for (const double value : block.values) {
      object["predictions"].push_back(is_regression() ? Json(value)
                                                      : Json(format_prediction(target_, value)));
    }
    if (!is_regression()) object["classes"] = target_.classes;
    for (size_t r = 0; r < block.values.size() && extras_ != Extras::none; ++r) {
      Json& row = object[extras_ == Extras::scores ? "scores" : "probabilities"].emplace_back();
      for (const float value : extras_of(block, r)) row.push_back(as_written(value));
    }
  }

  void add_to(XlsxTableWriter& listing, const Predictions& block, bool is_first) const {
    if (is_first) {
      listing.add("prediction");
      for (const std::string& name : names_of_extras(block)) listing.add(name);
      listing.end_row();
    }
    for (size_t r = 0; r < block.values.size(); ++r) {
      if (is_regression()) {
        listing.add(block.values[r]);
      } else {
        listing.add(format_prediction(target_, block.values[r]));
      }
      for (const float value : extras_of(block, r)) listing.add(as_written(value));
      listing.end_row();
    }
  }

 private:
  bool is_regression() const { return target_.task == Task::regression; }

  std::vector<std::string> names_of_extras(const Predictions& block) const {
    if (extras_ == Extras::none) return {};
    return extras_ == Extras::scores ? score_names(pipeline_, block.scores.cols())
                                     : target_.classes;
  }

  std::span<const float> extras_of(const Predictions& block, size_t row) const {
    if (extras_ == Extras::none) return {};
    const ConstView values =
        (extras_ == Extras::scores ? block.scores : block.probabilities).view();
    return {values.row(row), values.cols};
  }

  const Pipeline& pipeline_;
  const Target& target_;
  Extras extras_;
};

Extras extras_asked_for(const Arguments& arguments, const Pipeline& pipeline) {
  if (!arguments.has("proba")) return arguments.has("scores") ? Extras::scores : Extras::none;
  require_probabilities(pipeline);
  return Extras::probabilities;
}

void run_predict(const Arguments& arguments, Console& console) {
  forbid_together(arguments.has("proba") && arguments.has("scores"), "--proba", "--scores");
  const bool to_file = arguments.has_output();
  const std::string path = to_file ? arguments.output_path() : "";
  const std::string extension = extension_of(path);
  if (std::ranges::count(name_list("", ".csv", ".tsv", ".txt", ".json", ".xlsx"), extension) == 0)
    throw UsageError(
        tr("{0}: the name must end in one of {1}", path, ".csv, .tsv, .txt, .json, .xlsx"));
  const Device device = parse_options(arguments.options).device;
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  const Columns columns(pipeline, extras_asked_for(arguments, pipeline));
  TableReader reader(arguments["DATA"], arguments.read_options(pipeline.schema));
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
  predict({pipeline, arguments.target(), device}, reader, console.notes,
          [&](const Predictions& block) {
            const bool is_first = std::exchange(rows, rows + block.values.size()) == 0;
            if (as_json) return columns.add_to(object, block);
            if (listing) return columns.add_to(*listing, block, is_first);
            write(columns.csv(block, is_first, extension == ".tsv" ? '\t' : ',',
                              !to_file && isatty(STDOUT_FILENO) != 0));
          });
  if (!to_file) return as_json ? console.print_json(object) : void();
  if (as_json) write(readable_json(object));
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
            tr("Write to a .csv, .tsv, .json or .xlsx file instead of standard output")},
           {"proba", "", tr("Add each class's probability")},
           {"scores", "", tr("Add the model's raw outputs")},
           labels_parameter()},
          [](const Option& option) { return is_for_reading(option) || option.name == "device"; },
          run_predict};
}

}  // namespace workings::cli
