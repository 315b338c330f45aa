// In place of open_mpi.cpp, where there is no Open MPI.
#include "base/error.h"
#include "mpi/job.h"

namespace workings {

std::unique_ptr<Job> join_job() {
  throw Error(tr("this build has no MPI; build it again with Open MPI's headers installed"));
}

}  // namespace workings
