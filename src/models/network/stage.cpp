#include "models/network/stage.h"

#include "base/parallel.h"

namespace workings {

View Workspace::add(const std::string& name, size_t cols, bool needed) {
  return needed ? buffers_.emplace_back(name, Matrix(rows_, cols)).second.view() : View{};
}

View Workspace::add_scratch(size_t rows, size_t cols, bool needed) {
  return needed ? buffers_.emplace_back("", Matrix(rows, cols)).second.view() : View{};
}

LayerBuffers Workspace::add_outputs(const std::string& suffix, size_t cols, bool has_slope) {
  const auto [training, recording, threads] = purpose_;
  return {.z = add("z" + suffix, cols, recording),
          .a = add("a" + suffix, cols),
          .slope = add("slope" + suffix, cols, training && has_slope),
          .da = add("da" + suffix, cols, training && recording),
          .delta = add("delta" + suffix, cols, training)};
}

ConstView Workspace::find(const std::string& name) const {
  const auto found = std::ranges::find(buffers_, name, &std::pair<std::string, Matrix>::first);
  return found == buffers_.end() ? ConstView{} : found->second.view();
}

void Workspace::record(size_t rows, Recorder& recorder) const {
  for (const auto& [name, matrix] : buffers_) {
    if (!name.empty()) recorder.keep(name, matrix.view().slice({0, rows}));
  }
}

void Stage::cut(const Dense& dense, size_t block, std::vector<Slice>& slices, size_t unit) {
  // A taller slice uses a wide layer's errors more often while they are cached, but every thread
  // needs some.
  const size_t most_units = dense.outputs < 64 ? 1 : 8;
  const size_t units =
      std::min(most_units, dense.inputs / (unit * std::max<size_t>(2, thread_count())));
  const size_t height = unit * std::max(units, divide_up(128, padded(dense.outputs)));
  for (size_t r = 0; r < dense.inputs; r += height) {
    const Range rows{r, std::min(dense.inputs, r + height)};
    slices.push_back({0, block, rows, dense.span_of(rows), true});
  }
  const Range bias{dense.inputs, dense.inputs + 1};
  if (dense.has_bias) slices.push_back({0, block, bias, dense.span_of(bias), false});
}

}  // namespace workings
