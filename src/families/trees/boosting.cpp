// Gradient boosting's defaults, and how the preset `tuned` finds its number of rounds.
#include "models/trees/boosting.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <sstream>

#include "base/parallel.h"
#include "base/strings.h"
#include "families/fit.h"

namespace workings {
namespace {

constexpr size_t textbook_rounds = 100;
// Below this, a validation split is too small to say when to stop, and its rows are missed.
constexpr size_t min_rows_to_stop_early = 10'000;
constexpr size_t max_rounds = 1000;
constexpr size_t min_rows_for_pilots = 50;

// The input that an option names, by its column's name or number.
size_t constrained_input(const Schema& schema, const char* option, std::string name) {
  const std::vector<std::string>& columns = schema.file_columns;
  const double number = parse_number(name).value_or(0);
  if (std::ranges::count(columns, name) == 0 && number >= 1 &&
      number <= static_cast<double>(columns.size()))
    name = columns[static_cast<size_t>(number) - 1];
  const std::vector<std::string> inputs = schema.input_names();
  const size_t input = std::ranges::find(inputs, name) - inputs.begin();
  require_usage(input < inputs.size() && schema.is_numeric(input) && schema.input_width(input) == 1,
                tr("{0} needs inputs of plain numbers, and {1} is none", option, quote(name)));
  return input;
}

std::vector<int8_t> monotonic_constraints(const TreeEnsembleOptions& options,
                                          const Schema& schema) {
  if (options.increasing.empty() && options.decreasing.empty()) return {};
  const Target& target = schema.target;
  require_usage(target.classes.size() <= 2,
                tr("a monotonic constraint needs a regression or two classes"));
  // The score is the logit of the second class.
  const int sign = target.task == Task::classification && target.positive == 0 ? -1 : 1;
  std::vector<int8_t> directions(schema.width());
  const auto constrain = [&](const char* option, const std::string& name, int direction) {
    const size_t input = constrained_input(schema, option, name);
    int8_t& own = directions[schema.features_of({input, input + 1}).begin];
    require_usage(own != -direction, tr("{0} cannot both rise and fall", quote(name)));
    own = static_cast<int8_t>(direction);
  };
  for (const std::string& name : options.increasing) constrain("--increasing", name, sign);
  for (const std::string& name : options.decreasing) constrain("--decreasing", name, -sign);
  return directions;
}

FeatureGroups interaction_constraints(const TreeEnsembleOptions& options, const Schema& schema) {
  FeatureGroups groups;
  for (const std::string& numbers : options.interactions) {
    std::vector<size_t>& group = groups.emplace_back();
    std::istringstream stream(numbers);
    for (size_t input = 0; stream >> input;) {
      require_between("--interactions", input, 1, schema.input_count());
      const Range features = schema.features_of({input - 1, input});
      for (size_t f = features.begin; f < features.end; ++f) group.push_back(f);
    }
  }
  return groups;
}

// A larger table can feed larger trees, and needs a higher rate to finish in as many rounds.
void fill_in_tuned(TreeEnsembleOptions& options, size_t rows) {
  const auto size = static_cast<double>(rows);
  const double rate = std::clamp(0.05 * std::pow(size / 8000, 0.3), 0.05, 0.15);
  options.rate =
      options.rate.value_or(rows < min_rows_for_pilots ? 0.1 : std::round(100 * rate) / 100);
  options.leaves =
      options.leaves.value_or(std::clamp<size_t>(std::lround(std::sqrt(size) / 4), 12, 63));
  options.min_leaf = options.min_leaf.value_or(std::clamp<size_t>(rows / 20, 1, 8));
  options.early_stopping |= !options.trees && rows >= plenty_of_rows;
}

// A pilot run finds the number of rounds at twice the rate, and so in half the time. What carries
// over is the product of the two.
class Pilot {
 public:
  explicit Pilot(const BoostingTraining& real) : training(real), real_rate_(real.settings.rate) {
    constexpr double max_rate = 0.25;
    training.settings.rate = std::max(real_rate_, std::min(2 * real_rate_, max_rate));
    training.rounds = max_rounds;
    training.early_stopping = true;
    training.patience = 20;
    training.patience_per_round = 0.15;
  }

  // It may exceed max_rounds. Smaller steps overfit a little later.
  size_t real_rounds(double best_round) const {
    return std::max<size_t>(1, std::lround(1.1 * best_round * training.settings.rate / real_rate_));
  }

  BoostingTraining training;

 private:
  double real_rate_;
};

struct PilotedRounds {
  size_t rounds = 0;
  std::optional<BoostingFit> interrupted;  // the first pilot's fit, in that case
};

// A small table gets several pilots, since each one's validation rows are few.
PilotedRounds find_rounds(const BoostingTraining& real) {
  constexpr size_t enough_rows = 10'000;
  const size_t count = real.examples.times.empty()
                           ? std::min<size_t>(divide_up(enough_rows, real.rows.size()), 4)
                           : 1;
  std::vector<BoostingFit> fits(count);
  std::atomic<bool> is_interrupted = false;
  std::mutex one_at_a_time;
  const auto run = [&](size_t p) {
    Pilot pilot(real);
    pilot.training.seed = Random(real.seed, Stream::validation, p).bits();
    pilot.training.validation_fraction = 0.2;
    pilot.training.cache = nullptr;
    pilot.training.listener = [&](const Progress&) {
      const std::scoped_lock lock(one_at_a_time);
      if (is_interrupted || !goes_on(real.listener, {})) is_interrupted = true;
      if (is_interrupted) throw Interrupted();
    };
    fits[p] = fit_boosting(pilot.training);
  };
  const size_t threads_each = divide_up(thread_count(), count);
  parallel_queue(count, [&](size_t p, size_t) { with_threads(threads_each, [&] { run(p); }); });
  PilotedRounds found;
  double logarithms = 0;
  for (const BoostingFit& fit : fits) logarithms += std::log(std::max<size_t>(1, fit.best_round));
  // The final model has a quarter more rows to learn from.
  found.rounds = Pilot(real).real_rounds(1.1 * std::exp(logarithms / static_cast<double>(count)));
  if (is_interrupted) found.interrupted = std::move(fits[0]);
  return found;
}

Fit boosted_fit(BoostingFit boosted, TreeEnsembleOptions options, const FitRequest& request,
                Notes& notes) {
  const size_t kept = options.keep_last ? boosted.rounds : boosted.best_round;
  if (request.history != nullptr) {
    keep_stages(boosted.parts, kept, *request.history);
    request.history->rows = boosted.rows;
  }
  if (request.is_time_up && boosted.rows.held_out.empty()) options.trees = boosted.rounds;
  boosted.parts.trees.resize(kept * boosted.parts.scores(), Tree(0));
  Fit fit = fit_of(TreeEnsemble(std::move(boosted.parts)), options,
                   {.rounds = kept,
                    .training_losses = boosted.training_losses,
                    .validation_losses = boosted.validation_losses},
                   boosted.rows.train.size(), notes);
  fit.step = kept;
  fit.length = {.run = boosted.rounds, .best = kept};
  fit.ending = tr("{0:round|rounds}", boosted.rounds);
  if (boosted.rows.held_out.empty()) return fit;
  const Text best =
      tr("kept {0}, the best on {1} validation rows", kept, boosted.rows.held_out.size());
  const bool stopped_early = boosted.rounds < options.trees;
  fit.ending = stopped_early ? tr("stopped early after {0}; {1}", fit.ending, best)
                             : tr("reached the limit of {0}; {1}", fit.ending, best);
  if (stopped_early) fit.stopped = "early_stopping";
  options.trees = kept;
  options.early_stopping = false;
  fit.options_for_all_rows = options;
  return fit;
}

Fit fit_pilot(const TreeEnsembleOptions& options, const FitRequest& request, Notes& notes) {
  Pilot pilot(boosting_training(options, request));
  pilot.training.validation = request.validation;
  Fit fit = boosted_fit(fit_boosting(pilot.training), options, request, notes);
  fit.length.shortcut = {{"lr", format_number(pilot.training.settings.rate)}};
  fit.length.wanted = pilot.real_rounds(static_cast<double>(fit.length.best));
  fit.length.needs_shortcut = fit.length.wanted > max_rounds;
  return fit;
}

// A rate that was not given is raised if the rounds would be too many.
Fit fit_after_pilots(TreeEnsembleOptions options, bool may_raise_rate, const FitRequest& request,
                     Notes& notes) {
  PilotedRounds found = find_rounds(boosting_training(options, request));
  options.trees = std::min(found.rounds, max_rounds);
  if (may_raise_rate) {
    const double factor = static_cast<double>(found.rounds) / static_cast<double>(*options.trees);
    options.rate = std::round(1000 * factor * *options.rate) / 1000;
  }
  if (found.interrupted) return boosted_fit(std::move(*found.interrupted), options, request, notes);
  Fit fit = boosted_fit(fit_boosting(boosting_training(options, request)), options, request, notes);
  fit.ending = tr("{0} at a learning rate of {1}, as pilot runs with validation rows advised",
                  fit.ending, *options.rate);
  return fit;
}

}  // namespace

BoostingTraining boosting_training(const TreeEnsembleOptions& options, const FitRequest& request) {
  const LeafwiseSettings usual;
  // The regularization is relative to the row weights as they were given.
  const LeafwiseSettings settings{
      *options.leaves,
      options.max_depth.value_or(usual.max_depth),
      *options.min_leaf,
      options.l2 / request.set.examples.mean_weight,
      *options.rate,
      monotonic_constraints(options, request.set.schema),
      options.subsample.value_or(1),
      {options.feature_fraction.value_or(1), options.split_noise.value_or(0),
       options.random_thresholds, options.category_penalty.value_or(1)},
      interaction_constraints(options, request.set.schema)};
  BoostingTraining training{request.set.examples,      request.set.rows.train, settings,
                            options.trees.value_or(0), options.early_stopping, request.options.seed,
                            request.listener};
  training.validation_fraction = options.validation_fraction.value_or(training.validation_fraction);
  if (options.early_stopping && options.validate_on != ValidateOn::fraction) {
    const Split& rows = request.set.rows;
    training.validation =
        options.validate_on == ValidateOn::held_out ? &rows.held_out : &rows.train;
  }
  training.max_bins = options.max_bins;
  training.patience = options.patience.value_or(training.patience);
  // Noisy splits make for a noisy validation loss, which a long run must see through.
  if (request.options.is_tuned()) training.patience_per_round = 0.2;
  training.min_improvement = options.min_improvement.value_or(training.min_improvement);
  training.keeps_losses = request.detail == Detail::lists;
  training.loss = options.loss.function();
  training.validation_loss = validation_loss_for(request);
  training.cache = request.cache;
  training.is_time_up = request.is_time_up;
  return training;
}

Fit fit_boosted_trees(TreeEnsembleOptions options, const FitRequest& request, Notes& notes) {
  const size_t rows = request.set.rows.train.size();
  const bool is_tuned = request.options.is_tuned();
  const bool may_raise_rate = !options.rate;
  const LeafwiseSettings usual;
  if (is_tuned) fill_in_tuned(options, rows);
  options.early_stopping |= !is_tuned && !options.trees && rows >= min_rows_to_stop_early;
  options.leaves = options.leaves.value_or(usual.leaves);
  options.min_leaf = options.min_leaf.value_or(std::clamp<size_t>(rows / 10, 1, usual.min_leaf));
  options.rate = options.rate.value_or(usual.rate);
  if (request.validation != nullptr) return fit_pilot(options, request, notes);
  if (is_tuned && !options.trees && !options.early_stopping && rows >= min_rows_for_pilots)
    return fit_after_pilots(options, may_raise_rate, request, notes);
  options.trees = options.trees.value_or(options.early_stopping ? max_rounds : textbook_rounds);
  return boosted_fit(fit_boosting(boosting_training(options, request)), options, request, notes);
}

}  // namespace workings
