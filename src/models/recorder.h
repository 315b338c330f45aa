#pragma once

#include <map>
#include <string>

#include "base/matrix.h"

namespace workings {

// Copies of the buffers that a computation worked in, by name. The computation runs the same
// kernels with a recorder as without one.
class Recorder {
 public:
  // Appends to any rows that are already kept under this name.
  void keep(const std::string& name, ConstView rows);
  void keep(const std::string& name, std::span<const float> row);

  bool has(const std::string& name) const { return buffers_.contains(name); }
  ConstView operator[](const std::string& name) const;
  View edit(const std::string& name);

 private:
  struct Kept {
    Buffer values;
    size_t rows = 0;
    size_t cols = 0;
  };
  std::map<std::string, Kept> buffers_;
};

}  // namespace workings
