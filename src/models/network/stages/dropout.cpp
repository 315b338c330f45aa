#include "models/network/stage.h"

namespace workings {
namespace {

// a = mask ⊙ x, where the mask is 0 or 1/(1 − p). So the mask is also the derivative.
class DropoutStage final : public Stage {
 public:
  DropoutStage(float probability, const StageSite& site)
      : Stage(site.in),
        keep_(1 - probability),
        layer_id_(site.layer_id),
        keep_probabilities_(1, in_.a.cols) {
    out_ = site.workspace.add_outputs(site.suffix, in_.a.cols, true);
    std::fill_n(keep_probabilities_.view().data, keep_probabilities_.cols(), keep_);
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    const LayerBuffers own = out_.slice(rows);
    std::ranges::copy(in_.a.slice(rows).storage(), own.a.data);
    if (!pass.training) return;
    const uint64_t key = mix_bits(pass.dropout_seed + layer_id_);
    for (size_t r = rows.begin; r < rows.end; ++r)
      kernels::draw_uniform(key, pass.positions[r], out_.derivative.slice({r, r + 1}));
    kernels::bernoulli_mask(own.derivative, own.derivative, keep_probabilities_.view(), 1 / keep_);
    kernels::multiply(own.a, own.derivative);
  }

  void backward(const Pass&, Range rows, size_t) override {
    std::ranges::copy(out_.delta.slice(rows).storage(), in_.delta.row(rows.begin));
    in_.slice(rows).backward_activation();
  }

 private:
  float keep_;
  uint64_t layer_id_;
  Matrix keep_probabilities_;
};

}  // namespace

StagePtr make_dropout(float probability, const StageSite& site) {
  return std::make_unique<DropoutStage>(probability, site);
}

}  // namespace workings
