#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "checkpoints.h"
#include "formats/model_file.h"
#include "interrupt.h"
#include "job.h"
#include "kernels/gpu/gpu.h"
#include "render/render.h"
#include "training.h"

namespace workings::cli {
namespace {

// What --cv and --search found.
struct Choice {
  std::vector<Tried> ranking;
  Trial baseline;
  std::string metric;
};

// Sets the request's options to the best of the grid. Held-out rows play no part.
Choice choose(const Arguments& arguments, const OptionValues& common,
              const std::vector<OptionValues>& grid, TrainRequest& request, Notes& notes) {
  TrainOptions options = request.options;
  // A search's best score is lucky in part, so other rows are kept to score it.
  options.holdout = arguments.has("search") || options.holdout ? holdout_for(request, notes) : 0;
  // The seed picks the held-out rows, and those must stay the ones that the folds never saw.
  if (grid[0].contains("seed") && options.holdout > 0)
    throw UsageError(tr("{0} needs {1}", "--search seed", "--holdout 0"));
  if (request.start != nullptr) {
    notes.push_back(
        tr("every fold starts from the --from model, so rows that it has already learnt flatter "
           "the score"));
  }
  Notes repeated;
  const Schema* fixed = request.start != nullptr ? &request.start->schema : nullptr;
  const Folds folds(request.table, make_training_set(request.table, options, fixed, repeated),
                    options, fold_count(arguments));
  Choice choice{search(folds, grid, common, request.start, request.listener, notes),
                folds.baseline(), folds.metric()};
  request.options = parse_options(merged(choice.ranking[0].own, common), request.start != nullptr);
  request.options.holdout = options.holdout;
  return choice;
}

// A run can blow up and still keep a finite loss, which the trainer lets pass.
bool is_far_off(const Metrics& metrics) {
  const auto* values = std::get_if<RegressionMetrics>(&metrics.figures);
  return values != nullptr && values->baseline_rmse > 0 &&
         values->rmse > 10 * *values->baseline_rmse;
}

// Gives the text for the terminal.
std::string describe_choice(const Arguments& arguments, const Choice& choice, Report& report,
                            Json& object, const Console& console) {
  const auto& [ranking, baseline, metric] = choice;
  const Estimate score = ranking[0].trial.score;
  report.facts.emplace_back(tr("Folds"), tr("{0} over {1} folds", describe_estimate(score, metric),
                                            fold_count(arguments)));
  object["cv"] = {{"folds", fold_count(arguments)},
                  {"metric", metric},
                  {"score", score.mean},
                  {"spread", score.spread}};
  if (!arguments.has("search")) return "";
  report.facts.emplace_back(tr("Chosen"), options_line(ranking[0].own));
  object["search"] = ranking_json(ranking);
  const Listing listing = ranking_listing(ranking, baseline, metric);
  const Text verdict = ranking_verdict(ranking, baseline);
  report.chapters.push_back(ranking_chapter(tr("Which options?"), listing, verdict,
                                            ranking_plot(ranking, baseline, metric)));
  return listing_text(listing, console.language) + '\n' + printable(console.say(verdict)) + "\n\n";
}

// Throws if it is interrupted, after saving what there is.
TrainResult train_or_salvage(const Arguments& arguments, TrainRequest request, Notes& notes) {
  keep_checkpoints(arguments, request, notes);
  TrainResult result = [&] {
    const Grace grace;
    return train(request, notes);
  }();
  if (!is_interrupted() || !communicator().is_root()) return result;
  const std::string path =
      save_unfinished(result.pipeline, model_path(arguments, result.pipeline.kind));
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
  if (start) values.emplace("model", name_of(start->kind));
  const bool from_model =
      resumed ? !resumed->pipeline.training->start_hash.empty() : start.has_value();
  const std::vector<OptionValues> grid = search_grid(
      arguments.has("search") ? split(arguments["search"], '\n') : std::vector<std::string>{},
      values, from_model);
  const TrainOptions first = parse_options(merged(grid[0], values), from_model);
  check_job(arguments, first);
  if (resumed) require_same_start(resumed->pipeline, arguments["resume"]);
  if (start) require_same_start(*start, arguments["from"]);
  // A missing GPU should show before the data is read.
  if (first.device == Device::cuda) gpu::open_gpu();
  model_path(arguments, first.model);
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
  std::optional<Choice> choice;
  if (arguments.has("cv") || arguments.has("search")) {
    const Grace grace;
    choice = choose(arguments, values, grid, request, console.notes);
  }
  TrainResult result = train_or_salvage(arguments, request, console.notes);
  if (!communicator().is_root()) return;
  if (choice) score_by_folds(choice->ranking[0].trial, result);
  if (is_network(result.pipeline.kind) && is_far_off(result.metrics)) {
    console.notes.push_back(
        tr("the errors are over ten times the baseline's. Try a lower --lr, or --scale robust"));
  }
  const std::string path = save_trained(arguments, table, result.pipeline, console.notes);

  const Schema& schema = result.pipeline.schema;
  Report report{tr("Training report"), data_facts(table, schema)};
  std::ranges::copy(model_facts(result), std::back_inserter(report.facts));
  Json object = training_json(table, result, path);
  const std::string searched =
      choice ? describe_choice(arguments, *choice, report, object, console) : "";
  write_report(arguments, request, result, report, object, console);
  if (console.json) {
    console.print_json(object);
  } else if (!console.quiet) {
    console.print(facts_text(report.facts, console) + '\n' + searched +
                  errors_text(result.metrics, schema.target, console) + '\n' +
                  saved_text(arguments, result, path, console));
  }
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
