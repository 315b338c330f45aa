#include "models/network/stage.h"

namespace workings {
namespace {

// Between a padded row for each position, and the plain run of numbers that layers exchange.
void pack(ConstView from, float* to) {
  if (from.cols == from.stride()) return void(std::ranges::copy(from.storage(), to));
  for (size_t r = 0; r < from.rows; ++r) std::copy_n(from.row(r), from.cols, to + r * from.cols);
}

void unpack(const float* from, View to) {
  if (to.cols == to.stride()) return void(std::copy_n(from, to.storage().size(), to.data));
  for (size_t r = 0; r < to.rows; ++r) std::copy_n(from + r * to.cols, to.cols, to.row(r));
}

// One image at a time, so that its patches and unpooled maps never leave the cache. Its outputs
// are the pooled values, with the slopes of those that won.
class ConvolutionStage final : public Stage {
 public:
  ConvolutionStage(const Convolution& convolution, const StageSite& site)
      : Stage(site.in), sweep_(convolution.sweep), filters_(convolution.filters) {
    Workspace& workspace = site.workspace;
    const auto [training, recording, threads] = workspace.purpose();
    const size_t filters = filters_.outputs;
    const size_t positions = sweep_.positions();
    const size_t pooled = convolution.result().size() / filters;
    out_ = workspace.add_outputs(site.suffix, pooled * filters,
                                 filters_.activation != Activation::identity);
    winners_ = workspace.add("", pooled * padded(filters), training);
    image_gradients_ = workspace.add("", filters_.size(), training);
    kept_ = {.z = workspace.add("map_z" + site.suffix, positions * filters, recording),
             .a = workspace.add("map_a" + site.suffix, positions * filters, recording),
             .delta = workspace.add("map_delta" + site.suffix, positions * filters,
                                    recording && training)};
    while (benches_.size() < threads) {
      benches_.push_back({
          .framed = workspace.add_scratch(1, sweep_.framed_size()).data,
          .patches = workspace.add_scratch(positions + 1, sweep_.terms()).slice({0, positions}),
          .maps = {.z = workspace.add_scratch(positions, filters, recording),
                   .a = workspace.add_scratch(positions, filters),
                   .slope =
                       workspace.add_scratch(positions, filters, static_cast<bool>(out_.slope)),
                   .delta = workspace.add_scratch(positions, filters, training)},
          .pooled = workspace.add_scratch(pooled, filters),
          .pooled_slopes = workspace.add_scratch(pooled, filters),
          .by_neuron = workspace.add_scratch(filters, sweep_.terms(), static_cast<bool>(in_.delta)),
      });
    }
  }

  void forward(const Pass& pass, Range rows, size_t thread) override {
    const Bench& bench = benches_[thread];
    for (size_t r = rows.begin; r < rows.end; ++r) {
      kernels::unfold(sweep_, in_.a.row(r), bench.framed, bench.patches);
      filters_.forward(pass.parameters, bench.patches, bench.maps);
      kernels::max_pool(
          sweep_, bench.maps.a, bench.maps.slope,
          {bench.pooled.data, bench.pooled_slopes.data, winners_ ? winners_.row(r) : nullptr});
      pack(bench.pooled, out_.a.row(r));
      if (out_.slope) pack(bench.pooled_slopes, out_.slope.row(r));
      if (!kept_.z) continue;
      pack(bench.maps.z, kept_.z.row(r));
      pack(bench.maps.a, kept_.a.row(r));
    }
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    const Bench& bench = benches_[thread];
    const View delta = bench.maps.delta;
    if (in_.delta) kernels::transpose(filters_.weights(pass.parameters), bench.by_neuron);
    Dense own = filters_;
    own.offset = 0;
    for (size_t r = rows.begin; r < rows.end; ++r) {
      unpack(out_.delta.row(r), bench.pooled);
      // The forward pass may have left φ(0) in the padding.
      for (size_t p = 0; p < bench.pooled.rows && delta.cols < delta.stride(); ++p) {
        std::fill(bench.pooled.row(p) + delta.cols, bench.pooled.row(p + 1), 0.0F);
      }
      kernels::unpool(sweep_, bench.pooled.data, winners_.row(r), delta);
      if (kept_.delta) pack(delta, kept_.delta.row(r));
      kernels::unfold(sweep_, in_.a.row(r), bench.framed, bench.patches);
      own.gradient(bench.patches, delta, {0, own.inputs}, image_gradients_.row(r));
      if (own.has_bias)
        own.gradient({}, delta, {own.inputs, own.inputs + 1}, image_gradients_.row(r));
      if (!in_.delta) continue;
      Dense::backward(bench.by_neuron, delta, {.delta = bench.patches});
      kernels::fold(sweep_, bench.patches, bench.framed, in_.delta.row(r));
      in_.slice({r, r + 1}).through_activation();
    }
  }

  std::vector<Slice> slices() const override {
    std::vector<Slice> slices;
    cut(filters_, 0, slices);
    return slices;
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    kernels::sum_rows(image_gradients_.slice({0, pass.rows}),
                      {slice.span.begin - filters_.offset, slice.span.end - filters_.offset},
                      gradients + slice.span.begin);
  }

 private:
  // A thread's room for one image.
  struct Bench {
    float* framed;
    View patches;
    LayerBuffers maps;  // a row for each position
    View pooled;
    View pooled_slopes;
    View by_neuron;
  };

  Sweep sweep_;
  Dense filters_;
  View winners_;
  View image_gradients_;  // each image's own, so that their sum has one order on any threads
  LayerBuffers kept_;     // the maps, for a recorder
  std::vector<Bench> benches_;
};

}  // namespace

StagePtr make_stage(const Convolution& convolution, const StageSite& site) {
  return std::make_unique<ConvolutionStage>(convolution, site);
}

}  // namespace workings
