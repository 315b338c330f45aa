#include <unistd.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "command.h"
#include "data/records.h"
#include "formats/model_file.h"
#include "models/svm/svm.h"
#include "pipeline/kinds.h"

namespace workings::cli {
namespace {

// The columns after "prediction".
struct Extras {
  std::string key;  // in JSON
  std::vector<std::string> names;
  ConstView values;
};

Extras extras_for(const Arguments& arguments, const Pipeline& pipeline,
                  const Predictions& predictions) {
  const Target& target = pipeline.schema.target;
  if (arguments.has("proba"))
    return {"probabilities", target.classes, predictions.probabilities.view()};
  if (!arguments.has("scores")) return {};
  return {"scores", score_names(pipeline), predictions.scores.view()};
}

std::string as_csv(const Target& target, const Predictions& predictions, const Extras& extras,
                   char delimiter, bool for_terminal) {
  const auto field = [&](const std::string& text) {
    return csv_field(for_terminal ? printable(text) : text, delimiter);
  };
  std::string csv = "prediction";
  for (const std::string& name : extras.names) csv += delimiter + field(name);
  csv += '\n';
  for (size_t r = 0; r < predictions.values.size(); ++r) {
    csv += field(spell_prediction(target, predictions.values[r]));
    for (size_t c = 0; c < extras.values.cols; ++c) csv += delimiter + spell(extras.values(r, c));
    csv += '\n';
  }
  return csv;
}

Json as_json(const Target& target, const Predictions& predictions, const Extras& extras) {
  Json answers = Json::array();
  Json rows = Json::array();
  for (size_t r = 0; r < predictions.values.size(); ++r) {
    const double value = predictions.values[r];
    answers.push_back(target.task == Task::regression ? Json(value)
                                                      : Json(spell_prediction(target, value)));
    for (size_t c = 0; c < extras.values.cols; ++c)
      rows[r].push_back(as_written(extras.values(r, c)));
  }
  Json object{{"predictions", std::move(answers)}};
  if (target.task != Task::regression) object["classes"] = target.classes;
  if (extras.values) object[extras.key] = std::move(rows);
  return object;
}

void run_predict(const Arguments& arguments, Console& console) {
  if (arguments.has("proba") && arguments.has("scores")) {
    throw UsageError(tr("{0} cannot go with {1}", "--proba", "--scores"));
  }
  const bool to_file = arguments.find("output").value_or("-") != "-";
  const std::string path = to_file ? arguments.output_path() : "";
  const std::string extension = extension_of(path);
  if (!extension.empty() && extension != ".csv" && extension != ".tsv" && extension != ".txt" &&
      extension != ".json") {
    throw UsageError(tr("{0}: the name must end in one of {1}", path, ".csv, .tsv, .txt, .json"));
  }
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  if (arguments.has("proba") && !pipeline.model->gives_probabilities()) {
    const auto* svm = dynamic_cast<const Svm*>(pipeline.model.get());
    throw UsageError(svm != nullptr && separates_classes(svm->parts().type)
                         ? tr("this SVM gives no probabilities; train it with --probability, or "
                              "see its --scores")
                         : tr("this model gives no probabilities; --scores shows its raw outputs"));
  }
  const Table table = arguments.read_data(pipeline.schema);
  const Predictions predictions = predict_table(pipeline, table, arguments.target(), console.notes);
  const Target& target = pipeline.schema.target;
  const Extras extras = extras_for(arguments, pipeline, predictions);

  if (to_file) {
    write_file(path, extension == ".json" ? readable_json(as_json(target, predictions, extras))
                                          : as_csv(target, predictions, extras,
                                                   extension == ".tsv" ? '\t' : ',', false));
    if (console.json) console.print_json({{"rows", table.rows}, {"output", path}});
  } else if (console.json) {
    console.print_json(as_json(target, predictions, extras));
  } else {
    console.print(as_csv(target, predictions, extras, ',', isatty(STDOUT_FILENO) != 0));
  }
}

}  // namespace

Command predict_command() {
  return {"predict",
          tr("Predict each row of a file"),
          {model_parameter(),
           data_parameter(),
           {"output", "FILE", tr("Write to a .csv, .tsv or .json file instead of standard output")},
           {"proba", "", tr("Add each class's probability")},
           {"scores", "", tr("Add the model's raw outputs")},
           labels_parameter()},
          is_for_reading,
          run_predict};
}

}  // namespace workings::cli
