#pragma once

#include "command.h"
#include "pipeline/pipeline.h"

// `train` under mpirun. Rank 0 alone reports and writes.
namespace workings::cli {

// Joins the other ranks, if mpirun has started several.
void join_ranks(Console& console);
// Alone, unless it has joined.
const Communicator& communicator();
// The cores that this process may use, less those of other ranks that may use the same.
size_t own_cores();

// Throws for what the ranks cannot do together.
void check_job(const Arguments& arguments, const TrainOptions& options);

// Each rank reads its own copy of the file.
void require_same_start(const Pipeline& start, const std::string& path);

void leave_ranks();
// Says why this process fails, unless rank 0 has a reason too, and gives its exit status.
int fail(Console& console, const Text& message, int status);

}  // namespace workings::cli
