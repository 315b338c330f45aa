#pragma once

#include <memory>

#include "base/ranks.h"

namespace workings {

// The ranks that mpirun has started. If one exits without `finish`, mpirun ends the others.
class Job : public Ranks {
 public:
  using Ranks::Ranks;

  // Waits for the others.
  virtual void finish() const = 0;
  // For a rank that has failed. True if all the others say the same within a second.
  virtual bool have_all_failed() const = 0;
};

// Only under mpirun. Throws if the build or the machine has no Open MPI.
std::unique_ptr<Job> join_job();

}  // namespace workings
