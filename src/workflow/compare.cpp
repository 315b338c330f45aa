#include "workflow/compare.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "formats/model_file.h"
#include "workflow/selection/candidates.h"
#include "workflow/selection/leaks.h"

namespace workings {
namespace {

struct OutOfTime {};

// The ranking of a large table is settled on a sample.
size_t sample_size(const TrainingSet& whole) {
  constexpr size_t max_cells = 4'000'000;
  const auto* sparse = std::get_if<SparseRows<float>>(&whole.examples.features);
  const size_t cells_per_row =
      sparse != nullptr ? 1 + sparse->values.size() / sparse->rows() : whole.schema.input_count();
  return std::clamp<size_t>(max_cells / cells_per_row, 2000, 50'000);
}

// A candidate takes only those of the common options that its kind has.
TrainOptions options_for(const OptionValues& own, OptionValues common) {
  const Kind& kind = own.contains("model") ? kind_named(own.at("model")) : all_kinds().front();
  std::erase_if(common, [&](const auto& option) { return !takes_option(kind, option.first); });
  return parse_options(merged(own, common));
}

const Kind* kind_of(const Candidate& candidate) { return candidate.trial.first_fold.kind; }

class Leaderboard {
 public:
  Leaderboard(const CompareRequest& request, const Folds& folds, const TrainingSet& whole)
      : request_(request),
        folds_(folds),
        growth_(static_cast<double>(whole.rows.train.size()) /
                static_cast<double>(folds.splits()[folds.splits().size() / 2].train.size())),
        final_fits_(whole.split.unordered_dates.empty() ? 1 : 3) {}

  // Throws OutOfTime unless there is still time to train the winner afterwards.
  void enter(const OptionValues& own, const ProgressListener& listener,
             Comparison& comparison) const {
    std::vector<Candidate>& ranked = comparison.ranking.candidates;
    const Candidate entry{
        own, folds_.run(options_for(own, request_.options.common), [&](const Progress& progress) {
          if (!ranked.empty()) require_time_for(ranked[0]);
          if (listener) listener(progress);
        })};
    if (!ranked.empty() && entry.loss() < ranked[0].loss()) require_time_for(entry);
    comparison.tried.push_back(entry);
    comparison.tried.back().trial.first_fold = {};
    const auto same_kind = std::ranges::find(ranked, kind_of(entry), kind_of);
    if (same_kind != ranked.end()) {
      if (same_kind->loss() <= entry.loss()) return;
      ranked.erase(same_kind);
    }
    ranked.insert(std::ranges::upper_bound(ranked, entry.loss(), {}, &Candidate::loss), entry);
  }

 private:
  // The estimate is generous: early stopping may come later on more rows, and the model is still
  // to be saved.
  void require_time_for(const Candidate& winner) const {
    const double budget = request_.options.budget;
    const double fit = winner.trial.fit_seconds * std::pow(growth_, kind_of(winner)->cost.exponent);
    if (request_.clock.seconds() + (1 + final_fits_) * fit + preparation_ + 0.03 * budget > budget)
      throw OutOfTime();
  }

  const CompareRequest& request_;
  const Folds& folds_;
  double growth_;      // the ratio of all the rows to a fold's training rows
  double final_fits_;  // a score on the latest rows takes up to two more
  double preparation_ = request_.clock.seconds();
};

// Accuracy cannot tell a model of a rare class from one that never answers it, so classifiers are
// ranked by their log loss. For that, and for the saved model, all need calibrated probabilities.
void add_defaults(OptionValues& common, Task task) {
  if (task == Task::classification) {
    common["calibrate"] = "true";
    if (!common.contains("class-weight")) common.emplace("metric", name_of(Metric::log_loss));
  } else if (common.contains("loss")) {
    if (common.at("loss") == name_of(Loss::absolute))
      common.emplace("metric", name_of(Metric::mae));
    if (common.at("loss") == name_of(Loss::poisson))
      common.emplace("metric", name_of(Metric::poisson_deviance));
  }
}

// Returns false if it was interrupted. It adds the defaults to the request's common options.
bool rank_candidates(CompareRequest& request, Comparison& comparison, Notes& notes) {
  const Table& table = request.table;
  const TrainingSet whole =
      make_training_set(table, options_for({}, request.options.common), nullptr, notes);
  add_defaults(request.options.common, whole.examples.task);
  const TrainOptions common = options_for({}, request.options.common);
  // An error in the test file should show before the comparison, not after it.
  if (Notes repeated; request.test != nullptr)
    make_test_set(whole.schema, *request.test, {}, repeated);
  const Folds folds(table, whole, common, request.options.folds, sample_size(whole));
  if (folds.row_count() < whole.rows.train.size()) {
    notes.emplace_back(
        NoteCode::scoring,
        tr("the models are ranked on a sample of {0} rows; the best then learns from all",
           folds.row_count()));
  }
  const bool has_images = table.has_images() || request.options.common.contains("image");
  const std::vector<OptionValues> candidates =
      candidates_for(whole, request.options.common, has_images, request.options.kinds, notes);
  comparison.ranking = folds.ranking();
  comparison.leaks = find_leaks(folds, common, notes);
  const Leaderboard leaderboard(request, folds, whole);
  for (size_t i = 0; i < candidates.size(); ++i) {
    try {
      leaderboard.enter(candidates[i], part_of(request.listener, i, candidates.size()), comparison);
    } catch (const Interrupted&) {
      if (comparison.tried.empty()) throw;
      return false;
    } catch (const OutOfTime&) {
      comparison.untried.assign(candidates.begin() + static_cast<ptrdiff_t>(i), candidates.end());
      break;
    } catch (const Error& error) {
      if (i + 1 == candidates.size() && comparison.tried.empty()) throw;
      notes.emplace_back(NoteCode::candidate_skipped,
                         tr("skipped {0}: {1}", options_line(candidates[i]), error.message()));
    }
  }
  return true;
}

// Nothing is kept of an interrupted training, since a fold's finished model is the better one.
std::optional<TrainResult> train_winner(const CompareRequest& request, const Candidate& winner,
                                        Notes& notes) try {
  TrainRequest training{request.table,    options_for(winner.options, request.options.common),
                        request.test,     nullptr,
                        request.listener, request.keep_study};
  training.options.holdout = 0;
  training.trial = &winner.trial;
  Notes again;
  TrainResult result = train(training, again);
  if (result.interrupted) return std::nullopt;
  std::ranges::copy_if(again, std::back_inserter(notes),
                       [&](const auto& note) { return std::ranges::count(notes, note) == 0; });
  return result;
} catch (const Interrupted&) {
  return std::nullopt;
}

}  // namespace

bool is_for_compare(const Option& option) {
  return option.group <= OptionGroup::columns ||
         std::ranges::count(name_list("seed", "class-weight", "metric", "threshold", "loss",
                                      "quantile", "increasing", "decreasing", "image"),
                            option.name) > 0;
}

CompareOptions parse_compare_options(OptionValues values) {
  CompareOptions options;
  if (const auto models = values.extract("models")) {
    for (const std::string& name : split(models.mapped(), ','))
      options.kinds.push_back(parse_option<const Kind*>("models", name));
  }
  if (const auto folds = values.extract("cv")) options.folds = parse_fold_count(folds.mapped());
  if (const auto budget = values.extract("budget"))
    options.budget = parse_option<double>("budget", budget.mapped());
  for (const auto& [name, value] : values) {
    require_usage(is_for_compare(option_named(name)),
                  tr("{0} cannot go with {1}", option_text(name), "compare"));
  }
  // A bad value should show before the data is read.
  options_for({}, values);
  if (values.contains("image")) parse_option<ImageShape>("image", values.at("image"));
  options.common = std::move(values);
  return options;
}

Comparison compare(CompareRequest request, Notes& notes) {
  Comparison comparison;
  if (rank_candidates(request, comparison, notes))
    comparison.best = train_winner(request, comparison.ranking.candidates[0], notes);
  if (!comparison.best) return comparison;
  for (const Candidate& candidate : comparison.ranking.candidates)
    comparison.sizes.push_back(
        write_model(candidate.trial.first_fold, ModelFormat::safetensors).size());
  comparison.seconds = request.clock.seconds();
  return comparison;
}

}  // namespace workings
