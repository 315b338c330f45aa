#include <nlohmann/json.hpp>

#include "interrupt.h"
#include "render/render.h"
#include "training.h"
#include "workflow/ranking.h"

namespace workings::cli {
namespace {

[[noreturn]] void salvage(const Arguments& arguments, const Comparison& comparison,
                          Console& console) {
  const Pipeline& best = comparison.best.pipeline;
  const std::string path = save_unfinished(best, model_path(arguments, *best.kind));
  if (!console.json && !console.quiet)
    console.print(listing_text(ranking_listing(comparison.ranking), console.language));
  throw Salvaged{
      best.is_ensemble() || !comparison.best.interrupted
          ? tr("interrupted; saved the model so far as {0}", path)
          : tr("interrupted; saved the best so far, as trained for one fold, as {0}", path)};
}

void run_compare(const Arguments& arguments, Console& console) {
  const Stopwatch clock;
  OptionValues values = arguments.options;
  if (arguments.has("cv")) values["cv"] = arguments["cv"];
  const CompareOptions options = parse_compare_options(values);
  model_path(arguments, all_kinds().front());
  const Table table = arguments.read_data({}, console.notes);
  const std::optional<Table> test = read_test(arguments, table, console.notes);

  const CompareRequest request{table,
                               options,
                               test ? &*test : nullptr,
                               clock,
                               console.progress_listener(),
                               arguments.has("report")};
  const Comparison comparison = [&] {
    const Grace grace;
    return compare(request, console.notes);
  }();
  const TrainResult& best = comparison.best;
  if (best.interrupted || is_interrupted()) salvage(arguments, comparison, console);
  const std::string path = save_trained(arguments, table, best.pipeline, console.notes);

  Json object = comparison_json(request, comparison);
  object["output"] = path;
  if (arguments.has("report"))
    save_report(arguments, make_report(request, comparison, console.notes), object, console);
  if (console.json) return console.print_json(object);
  if (console.quiet) return;
  console.print(facts_text(comparison_facts(request, comparison), console) + '\n' +
                listing_text(ranking_listing(comparison.ranking), console.language) + '\n' +
                console.line(ranking_verdict(comparison.ranking)) + '\n' +
                facts_text(winner_facts(comparison), console) + '\n' +
                members_text(best.pipeline, console) + saved_text(arguments, best, path, console));
}

}  // namespace

Command compare_command() {
  std::vector<Parameter> parameters = training_parameters();
  parameters.push_back({"cv", "K", tr("The number of folds (default: 5)")});
  return {"compare",
          tr("Cross-validate every kind of model, rank them, and save their blend or the best"),
          parameters, is_for_compare, run_compare};
}

}  // namespace workings::cli
