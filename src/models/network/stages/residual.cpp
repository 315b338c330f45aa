#include "models/network/stage.h"

// a = x + scale × F(x). The stages of the branch F stand between a fork and a join.
namespace workings {
namespace {

// Gives the branch x's own buffers, without the derivative of the activation that made x. So the
// branch leaves its part of ∂L/∂x there, and the part that bypassed it is added.
class ForkStage final : public Stage {
 public:
  ForkStage(const LayerBuffers& x, const LayerBuffers& sum) : Stage(x), bypass_(sum.delta) {
    out_ = {.a = x.a, .delta = x.delta};
  }

  void forward(const Pass&, Range, size_t) override {}

  void backward(const Pass&, Range rows, size_t) override {
    if (!in_.delta) return;
    const LayerBuffers x = in_.slice(rows);
    kernels::combine(x.delta, 1, x.delta, 1, bypass_.slice(rows));
    x.backward_activation();
  }

 private:
  ConstView bypass_;
};

class JoinStage final : public Stage {
 public:
  JoinStage(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& sum)
      : Stage(branch), scale_(scale), x_(x) {
    out_ = sum;
  }

  void forward(const Pass&, Range rows, size_t) override {
    kernels::combine(out_.a.slice(rows), scale_, in_.a.slice(rows), 1, x_.slice(rows));
  }

  // ∂L/∂F = scale × δ
  void backward(const Pass&, Range rows, size_t) override {
    const ConstView delta = out_.delta.slice(rows);
    kernels::combine(in_.delta.slice(rows), scale_, delta, 0, delta);
    in_.slice(rows).backward_activation();
  }

 private:
  float scale_;
  ConstView x_;
};

}  // namespace

StagePtr make_fork(const LayerBuffers& x, const LayerBuffers& sum) {
  return std::make_unique<ForkStage>(x, sum);
}

StagePtr make_join(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& sum) {
  return std::make_unique<JoinStage>(scale, x, branch, sum);
}

}  // namespace workings
