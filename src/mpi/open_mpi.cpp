// A collective that fails aborts the whole job with Open MPI's message, so no result is checked.
#include <mpi.h>

#include <climits>
#include <thread>

#include "base/native/shared_library.h"
#include "base/stopwatch.h"
#include "mpi/job.h"

namespace workings {
namespace {

struct OpenMpi {
  // Every version since 3.0 has this soname.
  SharedLibrary library{"libmpi.so.40"};
  WORKINGS_IMPORT(library, init, MPI_Init_thread);
  WORKINGS_IMPORT(library, finalize, MPI_Finalize);
  WORKINGS_IMPORT(library, rank, MPI_Comm_rank);
  WORKINGS_IMPORT(library, size, MPI_Comm_size);
  WORKINGS_IMPORT(library, duplicate, MPI_Comm_dup);
  WORKINGS_IMPORT(library, all_reduce, MPI_Allreduce);
  WORKINGS_IMPORT(library, broadcast, MPI_Bcast);
  WORKINGS_IMPORT(library, begin_barrier, MPI_Ibarrier);
  WORKINGS_IMPORT(library, test, MPI_Test);
  // What MPI_COMM_WORLD and the rest stand for.
  MPI_Comm world = library.find<MPI_Comm>("ompi_mpi_comm_world");
  MPI_Datatype bytes = library.find<MPI_Datatype>("ompi_mpi_byte");
  MPI_Datatype floats = library.find<MPI_Datatype>("ompi_mpi_float");
  MPI_Datatype doubles = library.find<MPI_Datatype>("ompi_mpi_double");
  MPI_Op sum = library.find<MPI_Op>("ompi_mpi_op_sum");
  MPI_Op max = library.find<MPI_Op>("ompi_mpi_op_max");
};

// MPI's counts are ints, so a long buffer goes in several calls.
template <class T, class Exchange>
void in_parts(std::span<T> values, const Exchange& exchange) {
  for (size_t first = 0; first < values.size(); first += INT_MAX)
    exchange(&values[first], static_cast<int>(std::min<size_t>(INT_MAX, values.size() - first)));
}

class OpenMpiJob final : public Job {
 public:
  OpenMpiJob(const OpenMpi& mpi, size_t rank, size_t size) : Job(rank, size), mpi_(mpi) {
    mpi_.duplicate(mpi_.world, &failures_);
  }

  void sum(std::span<float> values) const override { reduce(values, mpi_.floats, mpi_.sum); }
  void sum(std::span<double> values) const override { reduce(values, mpi_.doubles, mpi_.sum); }
  void max(std::span<double> values) const override { reduce(values, mpi_.doubles, mpi_.max); }

  std::vector<std::string> all_gather(const std::string& bytes) const override {
    std::vector<double> sizes(size());
    sizes[rank()] = static_cast<double>(bytes.size());
    sum(sizes);
    std::vector<std::string> all;
    for (size_t from = 0; from < size(); ++from) {
      all.push_back(from == rank() ? bytes : std::string(static_cast<size_t>(sizes[from]), 0));
      in_parts(std::span(all.back()), [&](char* first, int count) {
        mpi_.broadcast(first, count, mpi_.bytes, static_cast<int>(from), mpi_.world);
      });
    }
    return all;
  }

  void finish() const override { mpi_.finalize(); }

  bool have_all_failed() const override {
    MPI_Request barrier{};
    mpi_.begin_barrier(failures_, &barrier);
    int all_came = 0;
    for (const Stopwatch clock; all_came == 0 && clock.seconds() < 1; std::this_thread::yield())
      mpi_.test(&barrier, &all_came, MPI_STATUS_IGNORE);
    return all_came != 0;
  }

 private:
  template <class T>
  void reduce(std::span<T> values, MPI_Datatype type, MPI_Op operation) const {
    in_parts(values, [&](T* first, int size) {
      mpi_.all_reduce(MPI_IN_PLACE, first, size, type, operation, mpi_.world);
    });
  }

  OpenMpi mpi_;
  MPI_Comm failures_{};  // separate, since the others may be inside a collective
};

}  // namespace

std::unique_ptr<Job> join_job() {
  const OpenMpi mpi;
  int provided = 0;
  mpi.init(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  int rank = 0;
  int count = 0;
  mpi.rank(mpi.world, &rank);
  mpi.size(mpi.world, &count);
  return std::make_unique<OpenMpiJob>(mpi, rank, count);
}

}  // namespace workings
