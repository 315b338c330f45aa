#include "base/thread_tuner.h"

#include <algorithm>

namespace workings {
namespace {

constexpr size_t warm_up_runs = 2;  // threads wake and caches fill
constexpr size_t trial_runs = 6;
constexpr double trial_seconds = 0.001;
constexpr double most_settle_seconds = 0.05;
constexpr size_t settle_runs = 24;

}  // namespace

void ThreadTuner::took(double seconds, size_t work) {
  if (most_ == 1 || ++runs_ <= warm_up_runs) return;
  seconds_ += seconds;
  work_ += work;
  const bool in_trial = threads_ != best_;
  if (runs_ < (in_trial ? trial_runs : settle_runs) ||
      seconds_ < (in_trial ? trial_seconds : settle_seconds_)) {
    return;
  }
  const double cost = seconds_ / static_cast<double>(work_);
  runs_ = work_ = 0;
  seconds_ = 0;

  if (!in_trial) {
    best_cost_ = cost;
    try_more_ = best_ == 1 || (best_ < most_ && try_more_);
    threads_ = try_more_ ? std::min(2 * best_, most_) : best_ / 2;
  } else if (cost < best_cost_) {
    best_ = threads_;
    settle_seconds_ = trial_seconds;  // noise may have decided, so look again soon
  } else {
    threads_ = best_;
    try_more_ = !try_more_;
    // The more a trial cost, the longer it must be before the next.
    const double loss = std::min(cost / best_cost_, 4.0);
    settle_seconds_ = std::min(2 * settle_seconds_, most_settle_seconds) * loss;
  }
}

}  // namespace workings
