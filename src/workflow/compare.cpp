#include "pipeline/selection/compare.h"

#include <algorithm>
#include <cmath>

#include "pipeline/selection/candidates.h"
#include "pipeline/selection/leaks.h"

namespace workings {
namespace {

// The ranking of a larger table is settled on a sample.
constexpr size_t largest_sample = 50'000;
constexpr size_t most_cells = 4'000'000;
constexpr size_t least_sample = 2000;

struct OutOfTime {};

size_t sample_size(const TrainingSet& whole) {
  const auto* sparse = std::get_if<SparseRows<float>>(&whole.examples.features);
  const size_t cells_per_row =
      sparse != nullptr ? 1 + sparse->values.size() / sparse->rows() : whole.schema.input_count();
  return std::clamp(most_cells / cells_per_row, least_sample, largest_sample);
}

class Contest {
 public:
  Contest(const CompareRequest& request, const Folds& folds, size_t all_rows)
      : request_(request),
        folds_(folds),
        growth_(static_cast<double>(all_rows) /
                static_cast<double>(folds.splits()[0].train.size())) {}

  // Throws OutOfTime unless there is still time to train the winner afterwards.
  void enter(const OptionValues& own, const ProgressListener& listener,
             Comparison& comparison) const {
    std::vector<Tried>& ranking = comparison.ranking;
    const auto check_time = [&](const Tried& winner) {
      if (request_.clock.seconds() + seconds_to_finish(winner) > request_.budget) throw OutOfTime();
    };
    Tried tried{own, folds_.run(options_for(own, request_.options), [&](const Progress& progress) {
                  if (!ranking.empty()) check_time(ranking[0]);
                  if (listener) listener(progress);
                })};
    const auto score = [](const Tried& other) { return other.trial.score.mean; };
    if (!ranking.empty() && score(tried) > score(ranking[0])) check_time(tried);
    comparison.tried.push_back(tried);
    comparison.tried.back().trial.sample = {};
    const auto same_kind =
        std::ranges::find(ranking, tried.trial.sample.kind,
                          [](const Tried& other) { return other.trial.sample.kind; });
    if (same_kind != ranking.end()) {
      if (score(*same_kind) >= score(tried)) return;
      ranking.erase(same_kind);
    }
    ranking.insert(std::ranges::upper_bound(ranking, score(tried), std::greater{}, score), tried);
  }

 private:
  // Generous, since early stopping may come later on more rows, and the model is still to be saved.
  double seconds_to_finish(const Tried& winner) const {
    const double power = winner.trial.sample.kind == ModelKind::svm ? 2 : 1.1;
    return 2 * winner.trial.fit_seconds * std::pow(growth_, power) + preparation_ +
           0.03 * request_.budget;
  }

  const CompareRequest& request_;
  const Folds& folds_;
  double growth_;  // from a fold's rows to all
  double preparation_ = request_.clock.seconds();
};

}  // namespace

TrainOptions options_for(const OptionValues& own, OptionValues common) {
  if (own.at("model") != name_of(ModelKind::cnn)) common.erase("image");
  return parse_options(merged(own, common));
}

Comparison compare(const CompareRequest& request, Notes& notes) {
  TrainOptions common = options_for({{"model", "mlp"}}, request.options);
  const TrainingSet whole = make_training_set(request.table, common, nullptr, notes);
  const Folds folds(request.table, whole, common, request.folds, sample_size(whole));
  if (folds.rows().size() < whole.rows.train.size()) {
    notes.push_back(
        tr("the models are ranked on a sample of {0} rows; the best then learns from all",
           folds.rows().size()));
  }
  if (request.options.contains("image"))
    common.network.image = options_for({{"model", "cnn"}}, request.options).network.image;
  const std::vector<OptionValues> candidates =
      candidates_for(whole, request.table, common, request.kinds, notes);
  Comparison comparison{.baseline = folds.baseline(),
                        .metric = folds.metric(),
                        .leaks = find_leaks(folds, common, notes)};
  const Contest contest(request, folds, whole.rows.train.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    try {
      contest.enter(candidates[i], part_of(request.listener, i, candidates.size()), comparison);
    } catch (const Interrupted&) {
      if (comparison.ranking.empty()) throw;
      break;
    } catch (const OutOfTime&) {
      comparison.untried.assign(candidates.begin() + static_cast<ptrdiff_t>(i), candidates.end());
      break;
    } catch (const Error& error) {
      if (i + 1 == candidates.size() && comparison.ranking.empty()) throw;
      notes.push_back(tr("skipped {0}: {1}", options_line(candidates[i]), error.message()));
    }
  }
  comparison.best = options_for(comparison.ranking[0].own, request.options);
  return comparison;
}

}  // namespace workings
