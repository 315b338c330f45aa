#include "models/network/arena.h"

#include "kernels/gather.h"

namespace workings {

Arena::Arena(const Network& network, size_t rows, Purpose purpose)
    : layers(network.layers().size()), network_(network) {
  std::vector<View*> wanted;
  const auto want = [&](View& view, size_t cols, bool needed = true) {
    if (!needed) return;
    view = {nullptr, rows, cols};
    wanted.push_back(&view);
  };
  want(x, network.inputs());
  for (size_t l = 0; l < layers.size(); ++l) {
    const Dense& dense = network.layers()[l];
    const bool bends = dense.activation != Activation::identity;
    want(layers[l].z, dense.outputs, purpose.recording);
    want(layers[l].a, dense.outputs);
    want(layers[l].slope, dense.outputs, purpose.training && bends);
    want(layers[l].da, dense.outputs, purpose.training && purpose.recording);
    want(layers[l].delta, dense.outputs, purpose.training);
  }
  want(y, network.outputs(), purpose.training);
  want(y_hat, network.outputs(), purpose.training);

  size_t size = 0;
  for (const View* view : wanted) size += rows * view->stride();
  memory_.resize(size);
  float* next = memory_.data();
  for (View* view : wanted) {
    view->data = next;
    next += rows * view->stride();
  }
}

ConstView Arena::forward(const Features& features, std::span<const Row> rows, size_t first) const {
  const Range mine{first, first + rows.size()};
  kernels::gather(features, rows, x.slice(mine));
  for (size_t l = 0; l < layers.size(); ++l) {
    network_.layers()[l].forward(network_.parameters().data(), input_of(l).slice(mine),
                                 layers[l].slice(mine));
  }
  return layers.back().a.slice(mine);
}

void Arena::record(size_t rows, Recorder& recorder) const {
  const auto keep = [&](const std::string& name, View view) {
    if (view) recorder.keep(name, view.slice({0, rows}));
  };
  keep("x", x);
  for (size_t l = 0; l < layers.size(); ++l) {
    const std::string number = std::to_string(l + 1);
    keep("z" + number, layers[l].z);
    keep("a" + number, layers[l].a);
    keep("slope" + number, layers[l].slope);
    keep("da" + number, layers[l].da);
    keep("delta" + number, layers[l].delta);
  }
  keep("y", y);
  keep("y_hat", y_hat);
}

}  // namespace workings
