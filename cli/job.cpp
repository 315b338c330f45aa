#include "job.h"

#include <cstdlib>
#include <thread>

#include "base/parallel.h"
#include "mpi/job.h"
#include "pipeline/version.h"

namespace workings::cli {
namespace {

std::unique_ptr<Job> joined;

size_t count_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 1 : std::max(1UL, std::strtoul(value, nullptr, 10));
}

}  // namespace

void join_ranks(Console& console) {
  if (count_in("OMPI_COMM_WORLD_SIZE") == 1) return;
  joined = join_job();
  if (joined->is_root()) return;
  console.quiet = true;
  console.json = false;
}

const Communicator& communicator() { return joined ? *joined : Communicator::self; }

size_t own_cores() {
  if (!joined) return thread_count();
  const size_t fair = std::thread::hardware_concurrency() / count_in("OMPI_COMM_WORLD_LOCAL_SIZE");
  return std::clamp<size_t>(fair, 1, thread_count());
}

void check_job(const Arguments& arguments, const TrainOptions& options) {
  if (!joined) return;
  for (const char* name : {"cv", "search", "report"})
    forbid_together(arguments.has(name), option_text(name), "mpirun");
  const Traits traits = options.traits();
  forbid_together(!traits.is_gradient_trained, "--model " + options.kind->name, "mpirun");
  forbid_together(options.metric.has_value(), "--metric", "mpirun");
  forbid_together(options.needs_folds(), options.calibrate ? "--calibrate" : "--threshold",
                  "mpirun");
  forbid_together(options.device != Device::cpu, "--device cuda", "mpirun");
  forbid_together(!traits.single_process_option.empty(), option_text(traits.single_process_option),
                  "mpirun");
  // Each rank updates its own copy of the weights, and the copies must keep the same bits.
  if (!joined->agree(engine_name()))
    throw Error(tr("the ranks differ in their build or their kind of processor"));
  std::string asked;
  for (const auto& [name, value] : format_options(options)) asked += name + '=' + value + '\n';
  require_usage(joined->agree(asked), tr("the ranks were given different options"));
}

void require_same_start(const Pipeline& start, const std::string& path) {
  if (joined && !joined->agree(start.model.weights_hash() +
                               std::to_string(start.training ? start.training->step : 0)))
    throw error_at({path}, tr("the ranks see different files under this name"));
}

void leave_ranks() {
  if (joined) joined->finish();
}

int fail(Console& console, const Text& message, int status) {
  const bool is_shared = joined && joined->have_all_failed();
  if (!is_shared || joined->is_root()) {
    console.print_error(is_shared || !joined ? message
                                             : tr("rank {0}: {1}", joined->rank(), message));
  }
  if (is_shared) leave_ranks();
  return status;
}

}  // namespace workings::cli
