#include "models/network/stage.h"

namespace workings {
namespace {

// a = mask ⊙ x, where the mask is 0 or 1/(1 − p). So the mask is also the slope.
class DropoutStage final : public Stage {
 public:
  DropoutStage(float chance, size_t layer, const StageSite& site)
      : Stage(site.in), keep_(1 - chance), layer_(layer), chances_(1, in_.a.cols) {
    out_ = site.workspace.add_outputs(site.suffix, in_.a.cols, true);
    std::fill_n(chances_.view().data, chances_.cols(), keep_);
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    const LayerBuffers own = out_.slice(rows);
    std::ranges::copy(in_.a.slice(rows).storage(), own.a.data);
    if (!pass.training) return;
    const uint64_t key = mix_bits(pass.noise + layer_);
    for (size_t r = rows.begin; r < rows.end; ++r)
      kernels::draw_uniform(key, pass.positions[r], out_.slope.slice({r, r + 1}));
    kernels::mark_below(own.slope, own.slope, chances_.view(), 1 / keep_);
    kernels::multiply(own.a, own.slope);
  }

  void backward(const Pass&, Range rows, size_t) override {
    std::ranges::copy(out_.delta.slice(rows).storage(), in_.delta.row(rows.begin));
    in_.slice(rows).through_activation();
  }

 private:
  float keep_;
  size_t layer_;
  Matrix chances_;
};

}  // namespace

StagePtr make_dropout(float chance, size_t layer, const StageSite& site) {
  return std::make_unique<DropoutStage>(chance, layer, site);
}

}  // namespace workings
