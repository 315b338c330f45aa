#include "models/network/stage.h"

namespace workings {
namespace {

class DenseStage final : public Stage {
 public:
  DenseStage(const Dense& dense, const StageSite& site, ConstView bypass)
      : Stage(site.in), dense_(dense), bypass_(bypass) {
    out_ = site.workspace.add_outputs(site.suffix, dense.outputs,
                                      dense.activation != Activation::identity);
    while (in_.delta && by_neuron_.size() < site.workspace.purpose().threads) {
      by_neuron_.push_back(site.workspace.add_scratch(dense.outputs, dense.inputs));
    }
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    dense_.forward(pass.parameters, in_.a.slice(rows), out_.slice(rows));
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    if (!in_.delta) return;
    // Transposing again on each thread is cheaper than fetching a copy from another core.
    kernels::transpose(dense_.weights(pass.parameters), by_neuron_[thread]);
    const LayerBuffers before = in_.slice(rows);
    if (!bypass_) return Dense::backward(by_neuron_[thread], out_.delta.slice(rows), before);
    Dense::backward(by_neuron_[thread], out_.delta.slice(rows), {.delta = before.delta});
    kernels::combine(before.delta, 1, before.delta, 1, bypass_.slice(rows));
    before.through_activation();
  }

  std::vector<Slice> slices() const override {
    std::vector<Slice> slices;
    cut(dense_, 0, slices);
    return slices;
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    dense_.gradient(in_.a, out_.delta.slice({0, pass.rows}), slice.rows, gradients);
  }

 private:
  Dense dense_;
  ConstView bypass_;
  std::vector<View> by_neuron_;  // each thread's own copy of W
};

}  // namespace

StagePtr make_stage(const Dense& dense, const StageSite& site, ConstView bypass) {
  return std::make_unique<DenseStage>(dense, site, bypass);
}

}  // namespace workings
