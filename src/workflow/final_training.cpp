#include "workflow/final_training.h"

#include <algorithm>

namespace workings {
namespace {

// On many more rows, a fraction of the epochs or rounds already does better than the folds did.
double useful_fraction(double growth) { return std::min(1.0, 1.5 / growth + 0.1); }

TrainResult train_to_the_end(const TrainRequest& request, Notes& notes) {
  TrainResult result = train(request, notes);
  if (result.interrupted) throw Interrupted();
  return result;
}

}  // namespace

FinalTraining::FinalTraining(const CompareRequest& request, const Contest& contest,
                             const Library& library)
    : request_(request), contest_(contest), library_(library) {}

// The rest of the budget is for scoring and saving.
double FinalTraining::seconds_left() const {
  return 0.96 * contest_.options.budget - request_.clock.seconds() -
         contest_.preprocessing_seconds();
}

bool FinalTraining::can_be_cut_short(size_t candidate) const {
  return !contest_.options_for(library_.candidates()[candidate].options)
              .traits()
              .length_option.empty();
}

double FinalTraining::least_seconds(size_t candidate) const {
  const double fraction = can_be_cut_short(candidate) ? useful_fraction(contest_.growth()) : 1;
  return contest_.preprocessing_seconds() +
         fraction * seconds_on_all_rows(contest_, library_.candidates()[candidate]);
}

size_t FinalTraining::best_affordable() const {
  const std::vector<size_t> order = library_.order();
  const auto found =
      std::ranges::find_if(order, [&](size_t c) { return has_time_for(c) || can_be_cut_short(c); });
  return found != order.end()
             ? *found
             : std::ranges::min(order, {}, [&](size_t c) { return least_seconds(c); });
}

std::vector<size_t> FinalTraining::affordable_members() const {
  const std::vector<double>& lengths = contest_.options.lengths;
  const std::vector<double>& weights = lengths.empty() ? library_.weights() : lengths;
  if (weights.size() != library_.candidates().size())
    throw Error(tr("--lengths needs all the --candidates, and some were skipped"));
  std::vector<size_t> order = library_.order();
  std::ranges::stable_sort(order, std::greater{}, [&](size_t c) { return weights[c]; });
  std::vector<size_t> chosen;
  double left = lengths.empty() ? seconds_left() : HUGE_VAL;
  for (const size_t c : order) {
    if (weights[c] == 0 || least_seconds(c) > left) continue;
    chosen.push_back(c);
    left -= least_seconds(c);
  }
  return chosen.empty() ? std::vector{best_affordable()} : chosen;
}

TrainRequest FinalTraining::request_for(size_t candidate, double seconds) const {
  const Candidate& own = library_.candidates()[candidate];
  const std::vector<double>& lengths = contest_.options.lengths;
  const size_t length = lengths.empty() ? length_on_all_rows(contest_, own)
                                        : static_cast<size_t>(lengths.at(candidate));
  TrainRequest training{.data = request_.table,
                        .options = contest_.options_for(own.options, length),
                        .listener = request_.listener,
                        .trial = &own.trial};
  training.options.holdout = 0;
  contest_.whole.split.settle(training.options.columns);
  if (can_be_cut_short(candidate) && lengths.empty())
    training.is_time_up = [seconds, clock = Stopwatch()] { return clock.seconds() > seconds; };
  return training;
}

TrainResult FinalTraining::train_single(size_t candidate, const Trial& trial, Notes& notes) const {
  TrainRequest training = request_for(candidate, seconds_left());
  training.trial = &trial;
  training.test = request_.test;
  training.keep_study = request_.keep_study;
  Notes again;
  TrainResult result = train_to_the_end(training, again);
  result.split = contest_.whole.split;
  std::ranges::copy_if(again, std::back_inserter(notes),
                       [&](const auto& note) { return std::ranges::count(notes, note) == 0; });
  return result;
}

RetrainedMembers FinalTraining::train_members(std::vector<size_t> chosen) const {
  // Those that can be cut short come last, and share whatever time is left by then.
  std::ranges::stable_sort(chosen, {}, [&](size_t c) { return can_be_cut_short(c); });
  const size_t count = library_.candidates().size();
  RetrainedMembers retrained{std::vector<Member>(count), std::vector<double>(count)};
  double needed = 0;
  for (const size_t c : chosen) needed += least_seconds(c);
  for (const size_t c : chosen) {
    TrainRequest training = request_for(c, seconds_left() * least_seconds(c) / needed);
    needed -= least_seconds(c);
    Trial calibration;
    calibration.decision = training.trial->decision;
    training.trial = &calibration;
    training.score = false;
    Notes repeated;
    TrainResult result = train_to_the_end(training, repeated);
    retrained.lengths[c] = static_cast<double>(can_be_cut_short(c) ? result.fit.length.run : 1);
    retrained.members[c].options = library_.candidates()[c].options;
    retrained.members[c].models.push_back(std::move(result.pipeline));
  }
  return retrained;
}

}  // namespace workings
