#pragma once

#include "models/network/stage.h"

namespace workings {

// The stages of a sequence of layers. It is itself a stage, so sequences nest.
//
// The buffers of layer 2 have the suffix "2", those of its batch norm "2n", and those of its
// dropout "2d". If it is a residual connection, its sum is "2s" and its branch is "2r1", "2r2" and
// so on; but the one layer inside a skip is "2". All these follow the site's own suffix.
class Sequence final : public Stage {
 public:
  Sequence(const std::vector<Layer>& layers, const StageSite& site);

  const std::vector<StagePtr>& stages() const { return stages_; }
  ConstView input_of(size_t layer) const { return layer_inputs_[layer]; }
  // Where its trained parameters end in the flat buffer. Only known in training.
  size_t parameters_end() const { return parameter_ends_.back(); }

  bool needs_all_rows() const override { return needs_all_rows_; }
  void forward(const Pass& pass, Range rows, size_t thread) override;
  void backward(const Pass& pass, Range rows, size_t thread) override;
  void add_slices(std::vector<Slice>& slices) const override;
  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override;
  void add_auxiliary_loss(double& loss) const override;
  void update_running_statistics(float* parameters, double momentum) const override;
  void record(Recorder& recorder) const override;

 private:
  void add(StagePtr stage);
  void add_layer(const Layer& layer, const StageSite& site);
  void add_residual(const Residual& residual, bool is_skip, const StageSite& site);
  void run(const Stage& stage, const Pass& pass, Range rows, size_t thread,
           FunctionRef<void(Range, size_t)> task) const;

  std::vector<StagePtr> stages_;
  std::vector<ConstView> layer_inputs_;
  std::vector<size_t> parameter_ends_;  // for each stage, of all the stages up to it
  bool needs_all_rows_ = false;
};

}  // namespace workings
