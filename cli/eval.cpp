#include <nlohmann/json.hpp>

#include "command.h"
#include "formats/model_file.h"
#include "summary.h"
#include "workflow/predict.h"

namespace workings::cli {
namespace {

void run_eval(const Arguments& arguments, Console& console) {
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  const Table table = arguments.read_data(pipeline.schema, console.notes);
  const Metrics metrics = evaluate({pipeline, arguments.target()}, table, console.notes);
  const Target& target = pipeline.schema.target;
  if (console.json) return console.print_json(evaluation_json(pipeline, table, metrics));
  Facts facts = score_facts(metrics, pipeline, tr("{0:row|rows}", metrics.rows));
  facts.insert(facts.begin(),
               {{tr("Data"), describe_table(table)}, {tr("Target"), describe_target(target)}});
  console.print(facts_text(facts, console) + '\n' + errors_text(metrics, target, console));
}

}  // namespace

Command eval_command() {
  return {"eval",
          tr("Score a model on a file that has the answers"),
          {model_parameter(), data_parameter(), labels_parameter()},
          is_for_reading,
          run_eval};
}

}  // namespace workings::cli
