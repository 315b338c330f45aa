#include "training.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "render/render.h"
#include "workflow/reading.h"

namespace workings::cli {

std::vector<Parameter> training_parameters() {
  return {data_parameter(),
          {"output", "MODEL", tr("Where to save the model (default: STEM.KIND.safetensors)")},
          {"report", "FILE.html", tr("Also write a report in pictures")},
          {"test", "DATA", tr("Score on this file instead of held-out rows")},
          labels_parameter(),
          {"test-labels", "FILE", tr("The labels of the --test array")}};
}

std::optional<Table> read_test(const Arguments& arguments, const Table& training, Notes& notes) {
  if (!arguments.has("test")) return std::nullopt;
  ReadOptions read = arguments.read_options();
  read.labels = arguments.find("test-labels").value_or("");
  return read_on_every_rank(arguments["test"], read_options_like(training, read),
                            *training.communicator, notes);
}

void save_report(const Arguments& arguments, const DiagnosedReport& made, Json& object,
                 const Console& console) {
  write_file(arguments["report"], report_html(made.report, console.language));
  object["report"] = arguments["report"];
  object["diagnoses"] = made.diagnoses;
}

std::string saved_text(const Arguments& arguments, const TrainResult& result,
                       const std::string& path, const Console& console) {
  const Text saved =
      result.refitted
          ? tr("Saved {0}, trained again after scoring, on {1:row|rows}", path, result.fit.rows)
          : tr("Saved {0}, trained on {1:row|rows}", path, result.fit.rows);
  if (!arguments.has("report")) return console.line(saved);
  return console.line(saved) + console.line(tr("Saved {0}", arguments["report"]));
}

}  // namespace workings::cli
