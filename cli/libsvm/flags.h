#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace workings::cli::libsvm {

// A command line in LIBSVM's manner: flags, each followed by its values, and then the files.
class Flags {
 public:
  Flags(std::vector<std::string> words, uint64_t seed) : words_(std::move(words)), seed_(seed) {}

  uint64_t seed() const { return seed_; }

  // The next flag, with its dash; none once the files begin.
  std::optional<std::string> next();
  Error unknown() const;

  // Each takes a value of that flag.
  std::string text();
  double number();
  int integer(int least = INT32_MIN, int most = INT32_MAX);

  std::vector<std::string> files(size_t least, size_t most) const;

 private:
  std::vector<std::string> words_;
  uint64_t seed_;
  size_t position_ = 0;
  std::string flag_;
};

// Throws now, not after the work, if `path` cannot be written or is one of the inputs.
void require_output(const std::string& path, const std::vector<std::string>& inputs);

}  // namespace workings::cli::libsvm
