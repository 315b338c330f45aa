#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/network/dense.h"
#include "models/recorder.h"

namespace workings {

struct Purpose {
  bool training = false;
  bool recording = false;
  size_t threads = 1;  // at most
};

// Owns the buffers of a sequence of stages. A buffer's name is its kind and then a suffix that
// identifies its stage, as in "delta2".
class Workspace {
 public:
  Workspace(size_t rows, Purpose purpose) : rows_(rows), pass_rows_(rows), purpose_(purpose) {}
  // For one expert of a mixture, with `top_k` rows for each row of a pass in `outer`. Experts work
  // on separate rows, so they can use the same memory: for as long as this workspace is asked for
  // the same kinds and sizes as `shared` was, it returns those buffers.
  Workspace(const Workspace& outer, size_t top_k, const Workspace* shared);

  size_t rows() const { return rows_; }
  const Purpose& purpose() const { return purpose_; }

  // A buffer of zeros with rows() rows, which is recorded. It is absent unless `needed`.
  View add(std::string_view kind, const std::string& suffix, size_t cols, bool needed = true);
  // The same with any number of rows, and not recorded.
  View add_scratch(std::string_view kind, size_t rows, size_t cols, bool needed = true);
  // The kinds "z", "a", "derivative", "da" and "delta", as far as the purpose needs them.
  LayerBuffers add_outputs(const std::string& suffix, size_t cols, bool has_derivative);

  ConstView find(const std::string& name) const;
  void record(Range rows, Recorder& recorder) const;

 private:
  struct Entry {
    std::string kind;
    std::string name;  // empty if it is not recorded
    View view;
  };

  size_t rows_;
  size_t pass_rows_;  // the most that one pass uses
  Purpose purpose_;
  std::span<const Entry> shared_;  // those that the next buffers may reuse
  std::vector<Entry> entries_;
  std::vector<Matrix> memory_;
};

}  // namespace workings
