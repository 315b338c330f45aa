#pragma once

#include <memory>

#include "base/communicator.h"
#include "base/function_ref.h"
#include "base/random.h"
#include "models/network/layer.h"
#include "models/network/workspace.h"

// A Layer only describes. Its stages compute: each has its buffers, its forward pass, its backward
// pass and the gradient of its parameters.
namespace workings {

// One forward pass, and in training its backward pass, over some rows of a workspace.
struct Pass {
  const float* parameters = nullptr;
  Range rows;
  size_t threads = 1;
  bool training = false;
  // In training:
  uint64_t dropout_seed = 0;          // differs from step to step
  size_t batch_rows = 0;              // a batch may take several passes
  std::span<const size_t> positions;  // for each row of the workspace, its index in the batch
  const Communicator* communicator = &Communicator::self;
  size_t all_rows = 0;  // in this pass, over all the MPI ranks
};

// Divides the pass's rows among its threads, and calls `task(rows, thread)` on each.
void for_each_thread(const Pass& pass, FunctionRef<void(Range, size_t)> task);

// A few stored rows of one block: the unit in which gradients are computed and applied.
struct Slice {
  Range rows;
  Range span;  // in the flat buffers
  bool penalised;
};

class Stage {
 public:
  // `in` is the previous stage's `out`. The network's input has only `a`, and gets no gradient.
  explicit Stage(const LayerBuffers& in) : in_(in) {}
  virtual ~Stage() = default;

  const LayerBuffers& in() const { return in_; }
  const LayerBuffers& out() const { return out_; }

  // Such a stage is called once, with all the pass's rows. Any other stage is called by each thread
  // with that thread's rows.
  virtual bool needs_all_rows() const { return false; }
  // From in.a to out.a and out.derivative.
  virtual void forward(const Pass& pass, Range rows, size_t thread) = 0;
  // From out.delta to in.delta.
  virtual void backward(const Pass& pass, Range rows, size_t thread) = 0;

  // Appends the slices of its trained parameters, in the order of the flat buffer.
  virtual void add_slices(std::vector<Slice>&) const {}
  // Writes one slice's gradient, summed over all the pass's rows.
  virtual void gradient(const Pass&, const Slice&, float* /*gradients*/) const {}

  // Adds its own term of the loss in the last training pass, such as a load-balancing loss.
  virtual void add_auxiliary_loss(double& /*loss*/) const {}
  // running = (1 − momentum) × running + momentum × the last training pass's statistics
  virtual void update_running_statistics(float* /*parameters*/, double /*momentum*/) const {}
  // Records whatever is not in its workspace.
  virtual void record(Recorder&) const {}

 protected:
  // Cuts a block's weights into slices of a multiple of `unit` rows. Its bias is one more slice.
  static void cut(const Dense& dense, std::vector<Slice>& slices, size_t unit = 12);

  LayerBuffers in_;
  LayerBuffers out_;
};

// Where a stage stands in the network.
struct StageSite {
  Workspace& workspace;
  LayerBuffers in;
  std::string suffix;     // of its buffers' names
  uint64_t layer_id = 0;  // gives each layer its own dropout masks

  // The layers of the `index`th sequence inside this layer count their ids from here.
  uint64_t nested_id(size_t index) const { return mix_bits(mix_bits(layer_id) + index); }
};

using StagePtr = std::unique_ptr<Stage>;
StagePtr make_stage(const Dense& dense, const StageSite& site);
StagePtr make_stage(const Convolution& convolution, const StageSite& site);
StagePtr make_stage(const Kan& kan, const StageSite& site);
StagePtr make_stage(const Mixture& mixture, const StageSite& site);
StagePtr make_stage(const BatchNorm& norm, const StageSite& site);
StagePtr make_stage(const LayerNorm& norm, const StageSite& site);
StagePtr make_stage(const Transformer& transformer, const StageSite& site);
StagePtr make_dropout(float probability, const StageSite& site);
// A residual connection is a fork, then its branch's stages, and then a join that fills `sum`.
StagePtr make_fork(const LayerBuffers& x, const LayerBuffers& sum);
StagePtr make_join(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& sum);

}  // namespace workings
