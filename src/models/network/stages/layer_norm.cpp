#include "kernels/layer_norm.h"

#include "models/network/stage.h"

namespace workings {
namespace {

class LayerNormStage final : public Stage {
 public:
  LayerNormStage(const LayerNorm& norm, const StageSite& site)
      : Stage(site.in),
        scale_(norm.scale),
        statistics_(site.workspace.add("statistics", site.suffix, kernels::row_statistics)),
        normalized_(site.workspace.add("normalized", site.suffix, scale_.outputs)),
        moments_(site.workspace.purpose().training ? 2 * padded(scale_.outputs) : 0) {
    out_ = site.workspace.add_outputs(site.suffix, scale_.outputs, false);
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    kernels::layer_norm(in_.a.slice(rows), scale_of(pass), static_cast<float>(LayerNorm::epsilon),
                        kept(rows), out_.a.slice(rows));
  }

  void backward(const Pass& pass, Range rows, size_t) override {
    if (!in_.delta) return;
    kernels::layer_norm_backward(out_.delta.slice(rows), scale_of(pass), kept(rows),
                                 in_.delta.slice(rows));
    in_.slice(rows).backward_activation();
  }

  // One slice holds γ and β, and neither is regularized.
  void add_slices(std::vector<Slice>& slices) const override {
    slices.push_back({{0, 2}, scale_.span_of({0, 2}), false});
  }

  // ∂L/∂γ = Σ δx̂, ∂L/∂β = Σ δ
  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    kernels::column_moments(out_.delta.slice(pass.rows), normalized_.slice(pass.rows),
                            &moments_[padded(scale_.outputs)], moments_.data());
    std::ranges::transform(moments_, gradients + slice.span.begin,
                           [](double sum) { return static_cast<float>(sum); });
  }

 private:
  ConstView scale_of(const Pass& pass) const {
    return {pass.parameters + scale_.offset, 2, scale_.outputs};
  }
  kernels::NormalizedRows kept(Range rows) const {
    return {statistics_.slice(rows), normalized_.slice(rows)};
  }

  Dense scale_;
  View statistics_;
  View normalized_;
  mutable std::vector<double> moments_;  // for the one thread that has the slice
};

}  // namespace

StagePtr make_stage(const LayerNorm& norm, const StageSite& site) {
  return std::make_unique<LayerNormStage>(norm, site);
}

}  // namespace workings
