#include <nlohmann/json.hpp>

#include "command.h"
#include "formats/model_file.h"
#include "summary.h"

namespace workings::cli {
namespace {

void run_eval(const Arguments& arguments, Console& console) {
  const Pipeline pipeline = load_model(arguments["MODEL"]);
  const Table table = arguments.read_data(pipeline.schema, console.notes);
  const Metrics metrics = evaluate(
      pipeline, table, make_test_set(pipeline.schema, table, arguments.target(), console.notes));
  const Target& target = pipeline.schema.target;
  if (console.json) {
    Json object = pipeline_json(pipeline);
    object["rows"] = table.rows;
    add_metrics_json(metrics, target, object);
    return console.print_json(object);
  }
  Facts facts = describe_score(metrics, pipeline, tr("{0:row|rows}", metrics.rows));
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
