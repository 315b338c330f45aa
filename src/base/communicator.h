#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/shard.h"

namespace workings {

// An MPI communicator: the processes (ranks) that train one network together. Every rank must call
// the same collective operations in the same order, and all get the same result.
//
// This base class is a single process, for which the collectives change nothing.
class Communicator {
 public:
  static const Communicator self;  // like MPI_COMM_SELF

  Communicator() = default;
  Communicator(size_t rank, size_t size) : shard_{rank, size} {}
  virtual ~Communicator() = default;

  size_t rank() const { return shard_.index; }
  size_t size() const { return shard_.count; }
  bool is_alone() const { return size() == 1; }
  bool is_root() const { return rank() == 0; }
  // The rows whose features this rank holds.
  Shard shard() const { return shard_; }

  // All-reduce, in place.
  virtual void sum(std::span<float>) const {}
  virtual void sum(std::span<double>) const {}
  virtual void max(std::span<double>) const {}
  // Every rank's bytes, in the order of the ranks.
  virtual std::vector<std::string> all_gather(const std::string& bytes) const { return {bytes}; }

  // The sum of one number from each rank.
  template <class Number>
  Number total(Number local) const {
    auto value = static_cast<double>(local);
    sum({&value, 1});
    return static_cast<Number>(value);
  }
  bool any(bool local) const { return total(local); }
  // Whether all the ranks have the same bytes.
  bool agree(const std::string& bytes) const {
    return all_gather(bytes) == std::vector(size(), bytes);
  }

 private:
  Shard shard_;
};

inline const Communicator Communicator::self;

}  // namespace workings
