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
  const auto refuse = [](bool is_asked, const std::string& what) {
    require_usage(!is_asked, tr("{0} cannot go with {1}", what, "mpirun"));
  };
  for (const std::string name : {"cv", "search", "report"})
    refuse(arguments.has(name), "--" + name);
  refuse(!is_network(options.model), "--model " + name_of(options.model));
  refuse(options.device != Device::cpu, "--device " + name_of(options.device));
  refuse(options.network.pretrain, "--pretrain");
  refuse(options.network.prune > 0, "--prune");
  // Each rank updates its own copy of the weights, and the copies must keep the same bits.
  if (!joined->agree(engine_name()))
    throw Error(tr("the ranks differ in their build or their kind of processor"));
  std::string asked;
  for (const auto& [name, value] : spell_options(options)) asked += name + '=' + value + '\n';
  require_usage(joined->agree(asked), tr("the ranks were given different options"));
}

void require_same_start(const Pipeline& start, const std::string& path) {
  if (joined && !joined->agree(start.model->weights_hash() +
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
