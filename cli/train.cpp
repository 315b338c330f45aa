#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "checkpoints.h"
#include "formats/model_file.h"
#include "interrupt.h"
#include "job.h"
#include "kernels/gpu/gpu.h"
#include "render/render.h"
#include "training.h"
#include "workflow/ranking.h"

namespace workings::cli {
namespace {

// Throws if it is interrupted, after saving what there is.
TrainResult train_or_salvage(const Arguments& arguments, TrainRequest request, Notes& notes) {
  keep_checkpoints(arguments, request, notes);
  TrainResult result = [&] {
    const Grace grace;
    return train(request, notes);
  }();
  if (!is_interrupted() || !communicator().is_root()) return result;
  const std::string path =
      save_unfinished(result.pipeline, model_path(arguments, *result.pipeline.kind));
  Text message = tr("interrupted; saved the model so far as {0}", path);
  if (arguments.has("checkpoint"))
    message = tr("{0}. To go on, add --resume {1}", message, arguments["checkpoint"]);
  throw Salvaged{message};
}

void run_train(const Arguments& typed, Console& console) {
  Arguments arguments = typed;
  const std::optional<Checkpoint> resumed = load_checkpoint(arguments);
  OptionValues values = arguments.options;
  std::optional<Pipeline> start;
  if (arguments.has("from") && !resumed) start = load_model(arguments["from"]);
  if (start) values.emplace("model", start->kind->name);
  const bool has_start =
      resumed ? !resumed->pipeline.training->start_hash.empty() : start.has_value();
  // An ensemble is cross-validated in any case, so --cv is one of its own options.
  if (arguments.has("cv") && values.contains("model") &&
      takes_option(*parse_option<const Kind*>("model", values["model"]), "cv"))
    values.insert(arguments.own.extract("cv"));
  CrossValidation plan{.common = values, .is_search = arguments.has("search")};
  if (plan.is_search) plan.grid = search_grid(split(arguments["search"], '\n'), values, has_start);
  if (arguments.has("cv")) plan.folds = parse_fold_count(arguments["cv"]);
  const TrainOptions first = parse_options(merged(plan.grid[0], values), has_start);
  check_job(arguments, first);
  if (resumed) require_same_start(resumed->pipeline, arguments["resume"]);
  if (start) require_same_start(*start, arguments["from"]);
  // A missing GPU should show before the data is read.
  if (first.device == Device::cuda) gpu::open_gpu();
  model_path(arguments, *first.kind);
  check_checkpoint_options(arguments, first);
  const Schema known = resumed ? resumed->pipeline.schema : start ? start->schema : Schema{};
  const Table table = arguments.read_data(known, console.notes);
  const std::optional<Table> test = read_test(arguments, table, console.notes);

  TrainRequest request{table,
                       first,
                       test ? &*test : nullptr,
                       start ? &*start : nullptr,
                       console.progress_listener(),
                       arguments.has("report"),
                       resumed ? &*resumed : nullptr};
  if (arguments.has("cv") || plan.is_search) request.cross_validation = plan;
  const TrainResult result = train_or_salvage(arguments, request, console.notes);
  if (!communicator().is_root()) return;
  const std::string path = save_trained(arguments, table, result.pipeline, console.notes);

  Json object = training_json(request, result);
  object["output"] = path;
  if (arguments.has("report"))
    save_report(arguments, make_report(request, result, console.notes), object, console);
  if (console.json) return console.print_json(object);
  if (console.quiet) return;
  const std::string searched =
      plan.is_search ? listing_text(ranking_listing(*result.ranking), console.language) + '\n' +
                           console.line(ranking_verdict(*result.ranking)) + '\n'
                     : "";
  console.print(facts_text(training_facts(request, result), console) + '\n' + searched +
                members_text(result.pipeline, console) +
                errors_text(result.metrics, result.pipeline.schema.target, console) + '\n' +
                saved_text(arguments, result, path, console));
}

}  // namespace

Command train_command() {
  std::vector<Parameter> parameters = training_parameters();
  parameters.insert(
      parameters.end(),
      {{"from", "MODEL", tr("Go on from this model's weights and preprocessing")},
       {"cv", "K", tr("Score by K-fold cross-validation, then train on all the rows")},
       {"search", "OPTION=A,B",
        tr("Cross-validate each of these values, and keep the best; may be repeated"), false,
        true}});
  std::ranges::copy(checkpoint_parameters(), std::back_inserter(parameters));
  return {"train", tr("Train a model on a table, score it and save it"), parameters,
          [](const Option&) { return true; }, run_train};
}

}  // namespace workings::cli
