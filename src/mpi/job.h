#pragma once

#include <memory>

#include "base/communicator.h"

namespace workings {

// MPI_COMM_WORLD: the ranks that mpirun has started. If one exits without `finish`, mpirun ends the
// others.
class Job : public Communicator {
 public:
  using Communicator::Communicator;

  // Calls MPI_Finalize, which waits for the other ranks.
  virtual void finish() const = 0;
  // Called by a rank that has failed. True if all the others call it too within a second.
  virtual bool have_all_failed() const = 0;
};

// Only under mpirun. Throws if the build or the machine has no Open MPI.
std::unique_ptr<Job> join_job();

}  // namespace workings
