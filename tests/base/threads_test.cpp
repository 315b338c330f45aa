#include <gmock/gmock.h>

#include <atomic>
#include <map>

#include "base/parallel.h"
#include "base/thread_tuner.h"

namespace workings {
namespace {

// Microseconds for one run, by number of threads.
using Machine = std::map<size_t, double>;

// Runs on a simulated clock, and gives the time taken over the least possible.
double slowdown(ThreadTuner& tuner, const Machine& machine) {
  constexpr int runs = 50'000;
  double total = 0;
  for (int run = 0; run < runs; ++run) {
    const double micros = machine.at(tuner.threads());
    tuner.took(micros * 1e-6, 1);
    total += micros;
  }
  const auto fastest = std::ranges::min_element(machine, {}, &Machine::value_type::second);
  return total / (runs * fastest->second);
}

TEST(Parallel, ALargeMatrixStartsAsZeros) {
  Matrix large = large_matrix(100'001, 50);
  EXPECT_EQ(std::ranges::count(large.view().storage(), 0.0F), 100'001 * 64);
  large(100'000, 49) = 1;
  EXPECT_EQ(Matrix(large)(100'000, 49), 1);
}

TEST(ThreadTuner, FindsTheFastestNumber) {
  const Machine machines[] = {{{1, 100}},
                              {{1, 100}, {2, 55}},
                              {{1, 100}, {2, 400}},
                              {{1, 400}, {2, 210}, {4, 110}, {8, 60}},
                              {{1, 100}, {2, 60}, {4, 90}, {8, 200}},
                              {{1, 50}, {2, 80}, {3, 100}, {4, 130}, {6, 200}}};
  for (const Machine& machine : machines) {
    ThreadTuner tuner(machine.rbegin()->first);
    EXPECT_LT(slowdown(tuner, machine), 1.05) << testing::PrintToString(machine);
  }
}

TEST(ThreadTuner, FollowsAMachineThatChanges) {
  const Machine idle{{1, 100}, {2, 55}};
  const Machine busy{{1, 100}, {2, 400}};
  ThreadTuner tuner(2);
  for (const Machine& machine : {idle, busy, idle}) EXPECT_LT(slowdown(tuner, machine), 1.06);
}

TEST(ThreadTuner, ComparesTimePerUnitOfWork) {
  ThreadTuner tuner(2);
  int on_two = 0;
  for (int run = 0; run < 10'000; ++run) {
    const bool two = tuner.threads() == 2;
    on_two += two ? 1 : 0;
    tuner.took(two ? 2e-4 : 1e-4, two ? 4 : 1);
  }
  EXPECT_GT(on_two, 9000);
}

TEST(Parallel, RunsEachPartOnce) {
  std::vector<std::atomic<int>> visits(103);
  parallel_for(7, [&](size_t part) {
    const Range mine = shard_range(visits.size(), part, 7);
    for (size_t i = mine.begin; i < mine.end; ++i) ++visits[i];
  });
  for (const auto& count : visits) EXPECT_EQ(count, 1);
}

TEST(Parallel, ObeysTheThreadLimit) {
  size_t threads = 0;
  with_threads(1, [&] { threads = thread_count(); });
  EXPECT_EQ(threads, 1);
}

}  // namespace
}  // namespace workings
