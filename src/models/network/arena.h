#pragma once

#include "base/function_ref.h"
#include "models/network/network.h"
#include "models/network/stage.h"

namespace workings {

// A network's stages in their order, with their buffers. Those of layer 1 have the suffix "1"; its
// batch norm's "1n", its dropout's "1d" and its skip connection's "1s".
class Arena {
 public:
  Arena(const Network& network, size_t rows, Purpose purpose);

  // Takes the rows through every stage and calls `at_end` for each thread's share of them, which
  // in training leaves the loss's gradient in output().delta; then takes that back again.
  void run(const Pass& pass, const Features& features, std::span<const Row> rows,
           FunctionRef<void(Range)> at_end) const;

  ConstView input_of(size_t layer) const { return stages_[cores_[layer]]->in().a; }
  const LayerBuffers& output() const { return stages_.back()->out(); }
  const std::vector<StagePtr>& stages() const { return stages_; }
  ConstView buffer(const std::string& name) const { return workspace_.find(name); }
  Workspace& workspace() { return workspace_; }

  void record(size_t rows, Recorder& recorder) const;

 private:
  void add_layer(const Layer& layer, const LayerBuffers& in);

  Workspace workspace_;
  View x_;
  std::vector<StagePtr> stages_;
  std::vector<size_t> cores_;  // each layer's first stage
};

// Calls `use` with the arena after each block of rows has been predicted in it.
void for_predicted_blocks(const Network& network, const Features& features,
                          std::span<const Row> rows, bool recording,
                          FunctionRef<void(const Arena&, Range block)> use);

}  // namespace workings
