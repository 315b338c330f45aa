#include "models/network/stage.h"

namespace workings {
namespace {

// a = x + scale × F(x). The error's own way back to x is added by the branch's dense stage.
class SkipStage final : public Stage {
 public:
  SkipStage(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& out)
      : Stage(branch), scale_(scale), x_(x) {
    out_ = out;
  }

  void forward(const Pass&, Range rows, size_t) override {
    kernels::combine(out_.a.slice(rows), scale_, in_.a.slice(rows), 1, x_.slice(rows));
  }

  void backward(const Pass&, Range rows, size_t) override {
    const ConstView error = out_.delta.slice(rows);
    kernels::combine(in_.delta.slice(rows), scale_, error, 0, error);
    in_.slice(rows).through_activation();
  }

 private:
  float scale_;
  ConstView x_;
};

}  // namespace

StagePtr make_skip(float scale, ConstView x, const LayerBuffers& branch, const LayerBuffers& out) {
  return std::make_unique<SkipStage>(scale, x, branch, out);
}

}  // namespace workings
