#include "models/network/stage.h"

namespace workings {
namespace {

class DenseStage final : public Stage {
 public:
  DenseStage(const Dense& dense, const StageSite& site) : Stage(site.in), dense_(dense) {
    out_ = site.workspace.add_outputs(site.suffix, dense.outputs,
                                      dense.activation != Activation::identity);
    while (in_.delta && by_neuron_.size() < site.workspace.purpose().threads)
      by_neuron_.push_back(site.workspace.add_scratch("W", dense.outputs, dense.inputs));
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    dense_.forward(pass.parameters, in_.a.slice(rows), out_.slice(rows));
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    if (!in_.delta) return;
    // Transposing again on each thread is cheaper than fetching a copy from another core.
    kernels::transpose(dense_.weights(pass.parameters), by_neuron_[thread]);
    Dense::backward(by_neuron_[thread], out_.delta.slice(rows), in_.slice(rows));
  }

  void add_slices(std::vector<Slice>& slices) const override { cut(dense_, slices); }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    dense_.gradient(in_.a.slice(pass.rows), out_.delta.slice(pass.rows), slice.rows, gradients);
  }

 private:
  Dense dense_;
  std::vector<View> by_neuron_;  // each thread's own copy of W
};

}  // namespace

StagePtr make_stage(const Dense& dense, const StageSite& site) {
  return std::make_unique<DenseStage>(dense, site);
}

}  // namespace workings
