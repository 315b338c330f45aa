#include "models/network/backend.h"
#include "models/network/backprop.h"

namespace workings {
namespace {

float* part_of(Buffer& state, const Slice& slice) {
  return state.empty() ? nullptr : &state[slice.span.begin];
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Learner& learner)
      : parameters_(learner.network.parameters()),
        output_offset_(learner.network.output_offset()),
        optimizer_(learner.optimizer),
        backprop_(learner.network, learner.examples, learner.batch_rows) {}

  double step(std::span<const Row> batch, uint64_t dropout_seed, const UpdateRule& rule,
              Recorder* recorder) override {
    UpdateRule bias_rule = rule;
    bias_rule.l1 = bias_rule.l2 = bias_rule.weight_decay = 0;
    UpdateRule output_rule = rule;
    output_rule.l2 = rule.output_l2();
    const auto update = [&](const Slice& slice) {
      const UpdateRule& weight_rule = slice.span.begin < output_offset_ ? rule : output_rule;
      kernels::update(slice.penalised ? weight_rule : bias_rule,
                      {.parameters = {part_of(parameters_, slice), slice.span.size()},
                       .gradients = &backprop_.gradients()[slice.span.begin],
                       .velocity = part_of(optimizer_.velocity, slice),
                       .squares = part_of(optimizer_.squares, slice)});
    };
    const double loss = backprop_.run(batch, dropout_seed, update, recorder);
    backprop_.update_running_statistics(parameters_.data(), BatchNorm::momentum);
    return loss;
  }

  double differentiate(std::span<const Row> batch, uint64_t dropout_seed,
                       Recorder* recorder) override {
    const auto no_update = [](const Slice&) {};
    return backprop_.run(batch, dropout_seed, no_update, recorder);
  }
  const Buffer& gradients() override { return backprop_.gradients(); }
  void adopt_statistics() override { backprop_.update_running_statistics(parameters_.data(), 1); }
  double mean_loss(std::span<const Row> rows) override { return backprop_.mean_loss(rows); }

 private:
  Buffer& parameters_;
  size_t output_offset_;
  OptimizerState& optimizer_;
  Backprop backprop_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Learner& learner) {
  return std::make_unique<CpuBackend>(learner);
}

}  // namespace workings
