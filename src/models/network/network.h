#pragma once

#include <vector>

#include "base/function_ref.h"
#include "kernels/loss.h"
#include "models/model.h"
#include "models/network/layer.h"
#include "models/recorder.h"

namespace workings {

// A range of trained parameters in the flat buffers. It is always whole cache lines.
struct TrainedSpan {
  Range span;
  bool penalised;
};

// Gives each block its place in a flat buffer of parameters, and returns the buffer's size.
size_t assign_offsets(std::vector<Layer>& layers);

// Layers and their parameters. With cross-entropy, a softmax follows the last layer.
class Network {
 public:
  // Lays the layers out in one buffer of zeros.
  Network(std::vector<Layer> layers, LossFunction loss);

  const std::vector<Layer>& layers() const { return layers_; }
  // Looks only at the top level.
  template <class Core>
  bool has() const {
    return std::ranges::any_of(layers_, [](const Layer& layer) { return layer.as<Core>(); });
  }
  // Also looks at nested layers.
  bool any_layer(FunctionRef<bool(const Layer&)> predicate) const;
  bool has_batch_norm() const {
    return any_layer([](const Layer& layer) { return layer.norm.has_value(); });
  }
  const Transformer* transformer() const { return layers_.front().as<Transformer>(); }
  // For each sample. A pass's memory grows with it, so passes take fewer samples.
  size_t tokens() const { return transformer() != nullptr ? transformer()->tokenizer.tokens() : 1; }
  LossFunction loss() const { return loss_; }
  Task task() const { return outputs() == 1 ? Task::regression : Task::classification; }
  Buffer& parameters() { return parameters_; }
  const Buffer& parameters() const { return parameters_; }
  size_t parameter_count() const;  // of those that are trained
  std::vector<TrainedSpan> trained_spans() const;
  size_t output_offset() const;  // where the last layer's parameters begin

  size_t inputs() const { return layers_.front().inputs(); }
  size_t outputs() const { return layers_.back().outputs(); }
  bool gives_probabilities() const { return loss_.kind == Loss::cross_entropy; }
  std::string weights_hash() const;
  Predictions predict(const Features& features, std::span<const Row> rows) const {
    return predict(features, rows, nullptr);
  }
  // Records "x", "z1", "a1", … and "y_hat".
  Predictions predict(const Features& features, std::span<const Row> rows,
                      Recorder* recorder) const;
  Predictions predict_on_gpu(const Features& features, std::span<const Row> rows) const;
  Predictions allocate_predictions(size_t rows) const;
  // Fills in these rows of the result from the first rows of the last layer's output.
  void store_predictions(ConstView scores, Range rows, Predictions& result) const;

  // How many threads a pass over this many rows can keep busy enough to pay for the hand-off.
  size_t useful_threads(size_t rows) const;

 private:
  std::vector<Layer> layers_;
  LossFunction loss_;
  Buffer parameters_;
};

}  // namespace workings
