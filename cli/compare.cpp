#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "formats/model_file.h"
#include "interrupt.h"
#include "pipeline/option_values.h"
#include "render/render.h"
#include "training.h"

namespace workings::cli {
namespace {

std::vector<ModelKind> kinds_asked_for(const Arguments& arguments) {
  std::vector<ModelKind> kinds;
  if (!arguments.has("models")) return kinds;
  for (const std::string& name : split(arguments["models"], ','))
    kinds.push_back(parse_option<ModelKind>("models", name));
  return kinds;
}

Text describe_effort(const Comparison& comparison, const CompareRequest& request) {
  Text tried = tr("{0:candidate|candidates} on {1} folds, in {2} s", comparison.tried.size(),
                  request.folds, fmt::format("{:.1f}", request.clock.seconds()));
  if (comparison.untried.empty()) return tried;
  return tr("{0}. The --budget of {1} s ended the list at {2}, with {3} untried", tried,
            request.budget, options_line(comparison.untried[0]), comparison.untried.size());
}

void add_comparison(const Comparison& comparison, const std::vector<size_t>& sizes, Json& object) {
  object["best"] = name_of(comparison.best.model);
  object["metric"] = comparison.metric;
  object["models"] = ranking_json(comparison.ranking);
  for (size_t i = 0; i < sizes.size(); ++i) object["models"][i]["bytes"] = sizes[i];
  object["baseline_score"] = comparison.baseline.score.mean;
  for (const Tried& tried : comparison.tried) object["tried"].push_back(trial_json(tried));
  object["untried"] = comparison.untried;
  object["leaks"] = comparison.leaks;
}

[[noreturn]] void salvage(const Arguments& arguments, const Comparison& comparison,
                          Console& console) {
  const Pipeline& best = comparison.ranking[0].trial.sample;
  const std::string path = save_unfinished(best, model_path(arguments, best.kind));
  if (!console.json && !console.quiet) {
    console.print(
        listing_text(ranking_listing(comparison.ranking, comparison.baseline, comparison.metric),
                     console.language));
  }
  throw Salvaged{tr("interrupted; saved the best so far, as trained for one fold, as {0}", path)};
}

void run_compare(const Arguments& arguments, Console& console) {
  const Stopwatch clock;
  const TrainOptions common = options_for({{"model", "mlp"}}, arguments.options);
  const std::vector<ModelKind> kinds = kinds_asked_for(arguments);
  const size_t folds = fold_count(arguments);
  const auto budget = parse_option<double>("budget", arguments.find("budget").value_or("60"));
  model_path(arguments, common.model);
  const Table table = arguments.read_data({}, console.notes);
  const std::optional<Table> test = read_test(arguments, table, console.notes);
  if (test) {
    // A fault in the test file should show before the comparison, not after it.
    Notes repeated;
    make_test_set(make_training_set(table, common, nullptr, repeated).schema, *test, {}, repeated);
  }

  const CompareRequest contest{table, arguments.options,          kinds, folds, budget,
                               clock, console.progress_listener()};
  std::optional<Grace> grace(std::in_place);
  const Comparison comparison = compare(contest, console.notes);
  const auto& [ranking, tried, untried, baseline, metric, leaks, best] = comparison;
  TrainRequest request{
      table, best, test ? &*test : nullptr, nullptr, contest.listener, arguments.has("report")};
  request.options.holdout = 0;
  Notes again;
  TrainResult result;
  try {
    if (!is_interrupted()) result = train(request, again);
  } catch (const Interrupted&) {
    // A fold's whole model is better than a part of this one.
  }
  grace.reset();
  if (is_interrupted()) salvage(arguments, comparison, console);
  std::vector<size_t> sizes;
  for (const Tried& own : ranking)
    sizes.push_back(write_model(own.trial.sample, ModelFormat::safetensors).size());
  for (const Text& note : again) {
    const auto in_english = [](const Text& text) { return text.in(Language::en); };
    if (std::ranges::count(console.notes, in_english(note), in_english) == 0)
      console.notes.push_back(note);
  }
  score_by_folds(ranking[0].trial, result);
  const std::string path = save_trained(arguments, table, result.pipeline, console.notes);

  Facts opening = data_facts(table, result.pipeline.schema);
  opening.emplace_back(tr("Compared"), describe_effort(comparison, contest));
  const Facts closing = model_facts(result);
  const Listing listing = ranking_listing(ranking, baseline, metric, sizes);
  const Text verdict = ranking_verdict(ranking, baseline);
  Report report{tr("Comparison report"), opening};
  std::ranges::copy(closing, std::back_inserter(report.facts));
  report.chapters.push_back(ranking_chapter(tr("Which model?"), listing, verdict,
                                            ranking_plot(ranking, baseline, metric)));
  Json object = training_json(table, result, path);
  add_comparison(comparison, sizes, object);
  write_report(arguments, request, result, report, object, console);
  if (console.json) {
    console.print_json(object);
  } else if (!console.quiet) {
    console.print(facts_text(opening, console) + '\n' + listing_text(listing, console.language) +
                  '\n' + console.line(verdict) + '\n' + facts_text(closing, console) + '\n' +
                  saved_text(arguments, result, path, console));
  }
}

}  // namespace

Command compare_command() {
  std::vector<Parameter> parameters = training_parameters();
  parameters.insert(
      parameters.end(),
      {{"budget", "SECONDS", tr("The most time to take, without the report (default: 60)")},
       {"models", "A,B", tr("The kinds to try (default: all that suit the data)")},
       {"cv", "K", tr("The number of folds (default: 5)")}});
  return {"compare", tr("Cross-validate every kind of model, rank them and save the best"),
          parameters,
          [](const Option& option) {
            return option.group <= OptionGroup::columns ||
                   std::ranges::count(name_list("seed", "class-weight", "image"), option.name) > 0;
          },
          run_compare};
}

}  // namespace workings::cli
