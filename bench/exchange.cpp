// Under mpirun, exchange FLOATS prints the seconds of a step's exchanges for that many parameters.
#include <fmt/core.h>

#include <algorithm>

#include "base/matrix.h"
#include "base/stopwatch.h"
#include "mpi/job.h"

int main(int count, char** arguments) try {
  using namespace workings;
  if (count != 2) return 2;
  const std::unique_ptr<Job> job = join_job();
  Buffer gradients(std::stoul(arguments[1]));
  std::vector<double> times(501);
  for (double& seconds : times) {
    const Stopwatch clock;
    // As after a step, the gradient has just been written by this core.
    std::ranges::fill(gradients, 1.0F);
    const double writing = clock.seconds();
    job->sum(gradients);
    job->total(1.0);  // the loss
    job->any(false);  // the vote to stop
    seconds = clock.seconds() - writing;
  }
  std::ranges::sort(times);
  if (job->is_root()) fmt::print("{}\n", times[times.size() / 2]);
  job->finish();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
