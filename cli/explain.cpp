#include "explain/explain.h"

#include <algorithm>

#include "formats/model_file.h"
#include "pipeline/option_values.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

// For the step on one labelled row.
constexpr auto update_options = name_list("optimizer", "lr", "l1", "l2", "epsilon-in-root", "seed");

bool is_for_update(const std::string& name) { return std::ranges::count(update_options, name) > 0; }

void check_usage(const Arguments& arguments) {
  const auto has = [&](const char* name) { return arguments.has(name); };
  require_usage(std::ranges::count_if(std::array{"row", "step", "input"}, has) == 1 &&
                    has("DATA") != has("input"),
                tr("say what to explain: DATA --row N, DATA --step N, or --input 2,1,3"));
  for (const auto& [one, other] : {std::pair{"label", "backprop"},
                                   {"label", "step"},
                                   {"rbm", "step"},
                                   {"rbm", "label"},
                                   {"rbm", "backprop"}}) {
    require_usage(!has(one) || !has(other),
                  tr("{0} cannot go with {1}", std::string("--") + one, std::string("--") + other));
  }
  require_usage(!has("backprop") || has("row"), tr("{0} needs {1}", "--backprop", "--row"));
  require_usage(!has("from") || has("step"), tr("{0} needs {1}", "--from", "--step"));
  for (const auto& [name, value] : arguments.options) {
    require_usage(!is_for_update(name) || has("label") || has("backprop") ||
                      (has("rbm") && (name == "lr" || name == "seed")),
                  tr("--{0} needs --label or --backprop", name));
  }
}

size_t number_from_one(const Arguments& arguments, const std::string& name) {
  const auto number = parse_option<uint64_t>(name, arguments[name]);
  if (number == 0) throw UsageError(tr("--{0} counts from 1", name));
  return number;
}

// Unless told otherwise, data is read as the training file was.
Table read_training_data(Arguments arguments, const Pipeline& pipeline, Console& console) {
  const OptionValues recorded = spell_options(recorded_options(pipeline));
  if (arguments.options.empty()) {
    for (const Option& option : all_options()) {
      if (is_for_reading(option) && recorded.contains(option.name)) {
        arguments.options[option.name] = recorded.at(option.name);
      }
    }
  }
  return arguments.read_data(pipeline.schema, console.notes);
}

Worksheet step_sheet(const Arguments& arguments, const Pipeline& pipeline, Console& console) {
  const size_t step = number_from_one(arguments, "step");
  std::optional<Pipeline> start;
  if (arguments.has("from")) start = load_model(arguments["from"]);
  const Table table = read_training_data(arguments, pipeline, console);
  return explain_step(pipeline,
                      {table, step, start ? &*start : nullptr, console.progress_listener()},
                      console.notes);
}

Worksheet row_sheet(const Arguments& arguments, const Pipeline& pipeline, Console& console) {
  OptionValues values = arguments.options;
  if (is_network(pipeline.kind)) values.emplace("optimizer", "sgd");
  values.emplace("model", name_of(pipeline.kind));
  const TrainOptions options = parse_options(values);
  const size_t row = arguments.has("row") ? number_from_one(arguments, "row") : 1;
  const Table table = arguments.has("input")
                          ? typed_input(pipeline.schema, {arguments["input"]}, "--input")
                          : arguments.read_data(pipeline.schema, console.notes);
  if (row > table.rows) {
    throw error_at({table.file}, tr("there is no row {0}; the last is {1}", row, table.rows));
  }
  return explain_row(pipeline,
                     {.table = table,
                      .rows = {static_cast<Row>(row - 1)},
                      .target = options.columns.target,
                      .labels = arguments.has("label") ? std::vector{arguments["label"]}
                                                       : std::vector<std::string>{},
                      .own_label = arguments.has("backprop"),
                      .pretrain = arguments.has("rbm"),
                      .seed = options.seed,
                      .update = options.network},
                     console.notes);
}

void run_explain(const Arguments& arguments, Console& console) {
  check_usage(arguments);
  SheetOutput output(arguments, console);
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  output.deliver(arguments.has("step") ? step_sheet(arguments, pipeline, console)
                                       : row_sheet(arguments, pipeline, console));
}

}  // namespace

Command explain_command() {
  Parameter data = data_parameter();
  data.required = false;
  return {
      "explain",
      tr("Replay a prediction or a training step as a worksheet"),
      {model_parameter(),
       data,
       {"row", "N", tr("Explain the prediction for this row of DATA")},
       {"input", "2,1,3", tr("Explain the prediction for these values")},
       {"label", "Y", tr("Go on to learn from this label (by sgd, unless --optimizer is given)")},
       {"backprop", "", tr("Go on to learn from the row's own label")},
       {"rbm", "", tr("Pretrain the first layer on the row, as an RBM")},
       {"step", "N", tr("Replay this step of the model's training on DATA")},
       {"from", "MODEL", tr("The model that the training went on from, if any")},
       sheet_file_parameter(),
       blank_parameter(),
       paper_parameter(),
       labels_parameter()},
      [](const Option& option) { return is_for_reading(option) || is_for_update(option.name); },
      run_explain};
}

}  // namespace workings::cli
