#include "models/network/gpu/layers.h"

#include "base/error.h"
#include "kernels/gather.h"

namespace workings {
namespace {

size_t block_rows_for(const Features& features, size_t rows) {
  constexpr size_t most_floats = size_t{4} << 20;
  return std::min(rows, std::clamp<size_t>(most_floats / feature_count(features), 1, 4096));
}

}  // namespace

GpuLayers::GpuLayers(gpu::Gpu& gpu, const Network& network, size_t most_rows)
    : gpu_(gpu), parameters_(gpu, network.parameters()) {
  for (const Layer& outer : network.layers()) {
    const Layer& layer = outer.without_skip();
    if (layer.as<Residual>() != nullptr)
      throw Error(tr("--device cuda takes a residual connection only around a single dense layer"));
    if (layer.as<Dense>() == nullptr)
      throw Error(tr("--device cuda takes only networks whose layers are all dense"));
    const size_t width = layer.outputs();
    const bool is_first = layers_.empty();
    layers_.push_back(
        {.layer = layer,
         .skip = outer.skip(),
         .dense = *layer.as<Dense>(),
         .x = is_first ? add(most_rows, layer.inputs() + 1) : layers_.back().a,
         .z = add(most_rows, width),
         .a = add(most_rows, width + 1),
         .derivative = add(most_rows, width),
         // A skip connection passes ∂L/∂a back unchanged, so the two layers share that
         // buffer.
         .da = outer.skip() != 0 && !is_first ? layers_.back().da : add(most_rows, width),
         .normalized = add(layer.norm ? most_rows : 0, width),
         .statistics = add(layer.norm ? 2 : 0, width)});
  }
}

GpuLayers::Cells GpuLayers::add(size_t rows, size_t cols) {
  return {memory_.emplace_back(gpu_, rows * padded(cols)).data(), padded(cols)};
}

gpu::NormCells GpuLayers::norm_of(const Buffers& own, bool measured) const {
  const std::optional<BatchNorm>& norm = own.layer.norm;
  if (!norm) return {};
  return {measured ? own.statistics : block(norm->running), block(norm->scale), own.normalized,
          static_cast<float>(BatchNorm::epsilon)};
}

void GpuLayers::forward(size_t rows, const gpu::StepValues* step) const {
  // A single row has no variance, so it uses the running statistics, as in prediction.
  const bool measures = step != nullptr && rows > 1;
  for (size_t l = 0; l < layers_.size(); ++l) {
    const Buffers& own = layers_[l];
    const size_t width = own.dense.outputs;
    // z = Wx + b
    gpu::product(gpu_, {rows, width, own.dense.stored_rows()}, {own.x}, {block(own.dense)}, own.z);
    if (own.layer.norm && measures)
      gpu_.launch(gpu::BatchStatistics{rows, width, own.z, own.statistics});
    gpu_.launch(gpu::FinishLayer{.rows = rows,
                                 .cols = width,
                                 .x = own.x,
                                 .z = own.z,
                                 .norm = norm_of(own, measures),
                                 .activation = own.layer.activation(),
                                 .keep = step != nullptr ? 1 - own.layer.dropout : 1,
                                 .layer = l + 1,
                                 .step = step,
                                 .skip = own.skip,
                                 .a = own.a,
                                 .derivative = own.derivative});
  }
}

void GpuLayers::backward(size_t rows, float* gradients) const {
  for (size_t l = layers_.size(); l-- > 0;) {
    const Buffers& own = layers_[l];
    const size_t width = own.dense.outputs;
    const Cells delta = own.z;
    gpu_.launch(gpu::ActivationBackward{rows, width, own.da, own.derivative, delta});
    if (own.layer.norm) {
      const Cells sums = block(own.layer.norm->scale, gradients);
      const float inverse_rows = rows > 1 ? 1 / static_cast<float>(rows) : 0;
      gpu_.launch(gpu::NormGradient{rows, width, delta, own.normalized, sums});
      gpu_.launch(
          gpu::NormBackward{rows, width, inverse_rows, norm_of(own, rows > 1), sums, delta});
    }
    // ∂L/∂W = δxᵀ, ∂L/∂b = δ
    gpu::product(gpu_, {own.dense.stored_rows(), width, rows}, {own.x, true}, {delta},
                 block(own.dense, gradients));
    if (l == 0) return;
    // ∂L/∂x = Wᵀδ
    gpu::product(gpu_, {rows, own.dense.inputs, width}, {delta}, {block(own.dense), true},
                 layers_[l - 1].da, own.skip != 0);
  }
}

void GpuLayers::update_running_statistics(size_t rows, double momentum) const {
  for (const Buffers& own : layers_) {
    if (!own.layer.norm || rows < 2) continue;
    gpu_.launch(gpu::UpdateRunningStatistics{rows, own.dense.outputs, momentum, own.statistics,
                                             block(own.layer.norm->running)});
  }
}

void for_gathered_blocks(const Features& features, std::span<const Row> rows,
                         FunctionRef<void(ConstView, Range)> use) {
  Matrix gathered(block_rows_for(features, rows.size()), feature_count(features));
  for (size_t first = 0; first < rows.size(); first += gathered.rows()) {
    const View own = gathered.view().slice({0, std::min(gathered.rows(), rows.size() - first)});
    kernels::gather(features, rows.subspan(first, own.rows), own);
    use(own, {first, first + own.rows});
  }
}

Matrix scores_on_gpu(const Network& network, const Features& features, std::span<const Row> rows) {
  const std::shared_ptr<gpu::Gpu> gpu = gpu::open_gpu();
  const size_t most_rows = block_rows_for(features, rows.size());
  const GpuLayers layers(*gpu, network, most_rows);
  const gpu::Resident<Row> in_order(*gpu, all_rows(most_rows));
  const gpu::Resident<float> inputs(*gpu, most_rows * padded(network.inputs()));
  Matrix found(most_rows, network.outputs() + 1);
  Matrix scores(rows.size(), network.outputs());
  for_gathered_blocks(features, rows, [&](ConstView x, Range block) {
    inputs.upload(x.storage());
    gpu->launch(
        gpu::GatherRows{x.rows, x.cols, in_order.data(), {inputs.data(), x.stride()}, layers.x()});
    layers.forward(x.rows, nullptr);
    gpu->download(found.view().data, layers.outputs().data,
                  found.view().slice({0, x.rows}).storage().size_bytes());
    for (size_t r = 0; r < x.rows; ++r)
      std::copy_n(found.view().row(r), scores.cols(), scores.view().row(block.begin + r));
  });
  return scores;
}

}  // namespace workings
