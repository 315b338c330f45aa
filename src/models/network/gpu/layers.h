#pragma once

#include "kernels/gpu/gpu.h"
#include "models/network/network.h"

namespace workings {

// A dense network on a GPU, with buffers for some rows. Its functions only queue their work.
class GpuLayers {
 public:
  using Cells = gpu::Cells<float>;

  // Throws for a network that is not dense. Borrows the GPU.
  GpuLayers(gpu::Gpu& gpu, const Network& network, size_t most_rows);

  // Laid out as the network's.
  const gpu::Resident<float>& parameters() const { return parameters_; }
  Cells x() const { return layers_.front().x; }
  Cells outputs() const { return layers_.back().a; }
  Cells output_gradients() const { return layers_.back().da; }

  // From x to the outputs. With no `step`, it runs as in prediction.
  void forward(size_t rows, const gpu::StepValues* step) const;
  // From the outputs' gradients to the parameters'.
  void backward(size_t rows, float* gradients) const;
  // With the batch statistics of the last training pass.
  void update_running_statistics(size_t rows, double momentum) const;

 private:
  struct Buffers {
    Layer layer;  // without its skip connection
    float skip;
    Dense dense;
    Cells x;
    Cells z;  // the backward pass overwrites it with δ
    Cells a;
    Cells derivative;
    Cells da;  // ∂L/∂a
    Cells normalized;
    Cells statistics;
  };

  Cells add(size_t rows, size_t cols);
  Cells block(const Dense& dense) const { return block(dense, parameters_.data()); }
  static Cells block(const Dense& dense, float* flat) {
    return {flat + dense.offset, padded(dense.outputs)};
  }
  gpu::NormCells norm_of(const Buffers& own, bool measured) const;

  gpu::Gpu& gpu_;
  gpu::Resident<float> parameters_;
  std::vector<gpu::Resident<float>> memory_;
  std::vector<Buffers> layers_;
};

// Calls `use(rows as dense floats, their positions in the list)` for each block.
void for_gathered_blocks(const Features& features, std::span<const Row> rows,
                         FunctionRef<void(ConstView, Range)> use);

// The last layer's outputs, for each row.
Matrix scores_on_gpu(const Network& network, const Features& features, std::span<const Row> rows);

}  // namespace workings
