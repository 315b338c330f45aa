#pragma once

#include "models/network/network.h"
#include "models/network/stages/sequence.h"

namespace workings {

// A whole network's stages and their buffers, for up to a given number of rows.
class Arena {
 public:
  Arena(const Network& network, size_t rows, Purpose purpose);

  // Gathers the rows, runs the forward pass, and calls `at_end` for each thread's part of them. In
  // training, `at_end` must leave the loss's gradient in output().delta for the backward pass.
  void run(const Pass& pass, const Features& features, std::span<const Row> rows,
           FunctionRef<void(Range)> at_end) const;

  const Sequence& layers() const { return layers_; }
  const LayerBuffers& output() const { return layers_.out(); }
  ConstView buffer(const std::string& name) const { return workspace_.find(name); }
  Workspace& workspace() { return workspace_; }

  void record(size_t rows, Recorder& recorder) const;

 private:
  Workspace workspace_;
  Sequence layers_;
};

// Predicts the rows in blocks, and calls `use` while the arena holds each block's values.
void for_predicted_blocks(const Network& network, const Features& features,
                          std::span<const Row> rows, bool recording,
                          FunctionRef<void(const Arena&, Range block)> use);

}  // namespace workings
