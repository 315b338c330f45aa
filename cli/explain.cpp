#include "workflow/explain.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/model_file.h"
#include "sheet_output.h"

namespace workings::cli {
namespace {

void check_usage(const Arguments& arguments) {
  const auto has = [&](const char* name) { return arguments.has(name); };
  require_usage(std::ranges::count_if(std::array{"row", "step", "input"}, has) == 1 &&
                    has("DATA") != has("input"),
                tr("say what to explain: DATA --row N, DATA --step N, or --input 2,1,3"));
  for (const auto& [one, other] : {std::pair{"label", "backprop"},
                                   {"label", "step"},
                                   {"rbm", "step"},
                                   {"rbm", "label"},
                                   {"rbm", "backprop"},
                                   {"member", "step"},
                                   {"block", "step"},
                                   {"head", "step"}}) {
    forbid_together(has(one) && has(other), option_text(one), option_text(other));
  }
  require_usage(!has("backprop") || has("row"), tr("{0} needs {1}", "--backprop", "--row"));
  require_usage(!has("from") || has("step"), tr("{0} needs {1}", "--from", "--step"));
  for (const auto& [name, value] : arguments.options) {
    require_usage(!is_for_update(option_named(name)) || has("label") || has("backprop") ||
                      (has("rbm") && (name == "lr" || name == "seed")),
                  tr("--{0} needs --label or --backprop", name));
  }
}

size_t number_from_one(const std::string& name, const std::string& text) {
  const auto number = parse_option<uint64_t>(name, text);
  if (number == 0) throw UsageError(tr("--{0} counts from 1", name));
  return number;
}

Worksheet step_sheet(const Arguments& arguments, const Pipeline& pipeline, Console& console) {
  const size_t step = number_from_one("step", arguments["step"]);
  std::optional<Pipeline> start;
  if (arguments.has("from")) start = load_model(arguments["from"]);
  const Table table =
      Arguments{arguments.own, replay_read_options(pipeline, arguments.options)}.read_data(
          pipeline.schema, console.notes);
  return explain_step(pipeline,
                      {table, step, start ? &*start : nullptr, console.progress_listener()},
                      console.notes);
}

Worksheet row_sheet(const Arguments& arguments, const Pipeline& pipeline, Console& console) {
  const TrainOptions options = parse_update_options(pipeline, arguments.options);
  const size_t row = arguments.has("row") ? number_from_one("row", arguments["row"]) : 1;
  const Table table = arguments.has("input")
                          ? typed_input(pipeline.schema, {arguments["input"]}, "--input")
                          : arguments.read_data(pipeline.schema, console.notes);
  RowRequest request{.table = table, .rows = {numbered_row(table, row)}};
  if (arguments.has("label")) request.labels = {arguments["label"]};
  request.own_label = arguments.has("backprop");
  request.pretrain = arguments.has("rbm");
  request.target = options.columns.target;
  request.seed = options.seed;
  request.style.contributions = !arguments.has("blank");  // they would give the answer away
  request.update = std::get<NetworkOptions>(options.family);
  for (const char* name : {"block", "head"}) {
    require_usage(
        !arguments.has(name) || pipeline.kind->name == "transformer" || arguments.has("member"),
        tr("{0} needs a Transformer", option_text(name)));
  }
  AttentionStyle& attention = request.style.attention;
  if (arguments.has("block")) attention.block = number_from_one("block", arguments["block"]) - 1;
  if (arguments.has("head")) attention.head = number_from_one("head", arguments["head"]) - 1;
  if (!arguments.has("member")) return explain_row(pipeline, request, console.notes);
  const std::vector<std::string> numbers = split(arguments["member"] + ".1", '.');
  return explain_member(pipeline, request, number_from_one("member", numbers[0]) - 1,
                        number_from_one("member", numbers[1]) - 1);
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
       {"member", "N[.K]", tr("Of an ensemble, explain member N, or its model K")},
       {"block", "N", tr("Of a Transformer, show only this block")},
       {"head", "N", tr("Of a Transformer, show this attention head (default: 1)")},
       {"label", "Y", tr("Go on to learn from this label (by sgd, unless --optimizer is given)")},
       {"backprop", "", tr("Go on to learn from the row's own label")},
       {"rbm", "", tr("Pretrain the first layer on the row, as an RBM")},
       {"step", "N", tr("Replay this step of the model's training on DATA")},
       {"from", "MODEL", tr("The model that the training went on from, if any")},
       sheet_file_parameter(),
       blank_parameter(),
       paper_parameter(),
       labels_parameter()},
      [](const Option& option) { return is_for_reading(option) || is_for_update(option); },
      run_explain};
}

}  // namespace workings::cli
