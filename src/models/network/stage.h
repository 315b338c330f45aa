#pragma once

#include <deque>
#include <memory>
#include <string>

#include "base/communicator.h"
#include "models/network/layer.h"
#include "models/recorder.h"

// A layer at work. Each of its parts is a stage, with its buffers, its forward pass and its
// backward pass.
namespace workings {

struct Purpose {
  bool training = false;
  bool recording = false;
  size_t threads = 1;  // at most
};

// Named buffers for some rows of a batch.
class Workspace {
 public:
  Workspace(size_t rows, Purpose purpose) : rows_(rows), purpose_(purpose) {}

  size_t rows() const { return rows_; }
  const Purpose& purpose() const { return purpose_; }

  // Zeros, or absent unless needed. One with a name is recorded.
  View add(const std::string& name, size_t cols, bool needed = true);
  View add_scratch(size_t rows, size_t cols, bool needed = true);
  // "z", "a", "slope", "da" and "delta", each followed by the suffix.
  LayerBuffers add_outputs(const std::string& suffix, size_t cols, bool has_slope);

  ConstView find(const std::string& name) const;
  void record(size_t rows, Recorder& recorder) const;

 private:
  size_t rows_;
  Purpose purpose_;
  std::deque<std::pair<std::string, Matrix>> buffers_;
};

// One run over the first `rows` rows of a workspace.
struct Pass {
  const float* parameters = nullptr;
  size_t rows = 0;
  size_t threads = 1;
  bool training = false;
  // In training:
  uint64_t noise = 0;                 // differs from step to step
  size_t batch_rows = 0;              // a batch may take several passes
  std::span<const size_t> positions;  // of the rows in the batch
  const Communicator* communicator = &Communicator::self;
  size_t all_rows = 0;  // in this pass of all the ranks
};

// A few stored rows of one block: the unit in which gradients are computed and applied.
struct Slice {
  size_t stage;
  size_t block;  // among the stage's own
  Range rows;
  Range span;  // in the flat buffers
  bool penalised;
};

class Stage {
 public:
  // `in` is the stage before's `out`. The first has only `a`, and gets no error back.
  explicit Stage(const LayerBuffers& in) : in_(in) {}
  virtual ~Stage() = default;

  const LayerBuffers& in() const { return in_; }
  const LayerBuffers& out() const { return out_; }

  // If so, it is called once with all the rows. Any other is called by each thread with its own.
  virtual bool needs_all_rows() const { return false; }
  // From in.a to out.a and out.slope.
  virtual void forward(const Pass& pass, Range rows, size_t thread) = 0;
  // From out.delta to in.delta.
  virtual void backward(const Pass& pass, Range rows, size_t thread) = 0;

  virtual std::vector<Slice> slices() const { return {}; }
  // Over all the rows.
  virtual void gradient(const Pass&, const Slice&, float* /*gradients*/) const {}

  // What it added to the batch's loss in the last training pass.
  virtual double own_loss() const { return 0; }
  // Moves its running statistics this far towards the last training pass's.
  virtual void remember(float* /*parameters*/, double /*momentum*/) const {}
  // What the workspace does not record by itself.
  virtual void record(Recorder&) const {}

 protected:
  // Cuts a block's weights into slices of a multiple of `unit` rows. Its bias is one more.
  static void cut(const Dense& dense, size_t block, std::vector<Slice>& slices, size_t unit = 12);

  LayerBuffers in_;
  LayerBuffers out_;
};

// Where a stage stands. Its buffers' names end in the suffix.
struct StageSite {
  Workspace& workspace;
  LayerBuffers in;
  std::string suffix;
};

using StagePtr = std::unique_ptr<Stage>;
// `bypass` is the error that a skip connection carries around the layer, if it has one.
StagePtr make_stage(const Dense& dense, const StageSite& site, ConstView bypass = {});
StagePtr make_stage(const Convolution& convolution, const StageSite& site);
StagePtr make_stage(const Kan& kan, const StageSite& site);
StagePtr make_stage(const Mixture& mixture, const StageSite& site);
StagePtr make_stage(const BatchNorm& norm, const StageSite& site);
StagePtr make_dropout(float chance, size_t layer, const StageSite& site);
StagePtr make_skip(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& out);

}  // namespace workings
