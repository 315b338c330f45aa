#pragma once

#include "features/schema.h"
#include "files/read.h"

namespace workings {

// Completes `options` with what a trained model knows about its files.
ReadOptions read_options_for(const Schema& schema, ReadOptions options);

// Completes `options` so that a --test file is read in the same way as the training table.
ReadOptions read_options_like(const Table& training, ReadOptions options);

// Every rank reads the whole file, so all fit the same schema without exchanging anything. Throws
// if the ranks see different files.
Table read_on_every_rank(const std::string& path, const ReadOptions& options,
                         const Communicator& communicator, Notes& notes);

}  // namespace workings
