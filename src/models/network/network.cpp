#include "models/network/network.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "models/network/arena.h"
#include "models/network/gpu/layers.h"

namespace workings {
namespace {

constexpr size_t most_parameters = size_t{1} << 30;

double decide(const Predictions& predictions, size_t row) {
  if (predictions.scores.cols() == 1) return as_written(predictions.scores(row, 0));
  const Matrix& votes =
      predictions.probabilities.cols() > 0 ? predictions.probabilities : predictions.scores;
  const float* first = votes.view().row(row);
  return static_cast<double>(std::max_element(first, first + votes.cols()) - first);
}

}  // namespace

size_t assign_offsets(std::vector<Layer>& layers) {
  size_t size = 0;
  for (Layer& layer : layers) {
    Layer::for_blocks(layer, [&](Dense& block, Role) {
      if (block.stored_rows() > (most_parameters - size) / padded(block.outputs)) {
        throw Error(
            tr("the network would have more than {0} weights; use fewer inputs or a smaller "
               "--hidden",
               most_parameters));
      }
      block.offset = size;
      size += block.size();
    });
  }
  return size;
}

Network::Network(std::vector<Layer> layers, LossFunction loss)
    : layers_(std::move(layers)), loss_(loss) {
  parameters_.resize(assign_offsets(layers_));
}

bool Network::any_layer(FunctionRef<bool(const Layer&)> predicate) const {
  bool found = false;
  for (const Layer& layer : layers_)
    Layer::for_layers(layer, [&](const Layer& each) { found = found || predicate(each); });
  return found;
}

size_t Network::output_offset() const {
  size_t offset = parameters_.size();
  Layer::for_blocks(layers_.back(),
                    [&](const Dense& block, Role) { offset = std::min(offset, block.offset); });
  return offset;
}

size_t Network::parameter_count() const {
  size_t count = 0;
  for (const Layer& layer : layers_) {
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      if (role != Role::untrained) count += block.stored_rows() * block.outputs;
    });
  }
  return count;
}

std::vector<TrainedSpan> Network::trained_spans() const {
  std::vector<TrainedSpan> spans;
  for (const Layer& layer : layers_) {
    Layer::for_blocks(layer, [&](const Dense& block, Role role) {
      if (role == Role::untrained) return;
      spans.push_back({block.span_of({0, block.inputs}), role == Role::weights});
      if (block.has_bias) spans.push_back({block.span_of({block.inputs, block.inputs + 1}), false});
    });
  }
  return spans;
}

std::string Network::weights_hash() const {
  Hash hash;
  for (const Layer& layer : layers_) {
    Layer::for_blocks(layer, [&](const Dense& block, Role) {
      const ConstView weights = block.weights(parameters_.data());
      for (size_t r = 0; r < block.stored_rows(); ++r)
        hash.add(std::span(weights.row(r), block.outputs));
    });
  }
  return hash.hex();
}

size_t Network::useful_threads(size_t rows) const {
  constexpr size_t least_multiplications = 150'000;
  size_t each = 0;
  for (const Layer& layer : layers_) each += layer.multiplications();
  return std::clamp<size_t>(rows * each / least_multiplications, 1, thread_count());
}

Predictions Network::allocate_predictions(size_t rows) const {
  return {Matrix(rows, outputs()), Matrix(rows, gives_probabilities() ? outputs() : 0),
          std::vector<double>(rows)};
}

void Network::store_predictions(ConstView scores, Range rows, Predictions& result) const {
  scores.rows = rows.size();
  std::ranges::copy(scores.storage(), result.scores.view().row(rows.begin));
  if (gives_probabilities()) kernels::softmax(scores, result.probabilities.view().slice(rows));
  for (size_t r = rows.begin; r < rows.end; ++r) result.values[r] = decide(result, r);
}

Predictions Network::predict(const Features& features, std::span<const Row> rows,
                             Recorder* recorder) const {
  Predictions result = allocate_predictions(rows.size());
  const size_t parts = recorder != nullptr ? 1 : useful_threads(rows.size());
  parallel_for(parts, [&](size_t part) {
    const Range mine = shard_range(rows.size(), part, parts);
    const auto take = [&](const Arena& arena, Range block) {
      store_predictions(arena.output().a, {mine.begin + block.begin, mine.begin + block.end},
                        result);
      if (recorder != nullptr) arena.record(block.size(), *recorder);
    };
    for_predicted_blocks(*this, features, rows.subspan(mine.begin, mine.size()),
                         recorder != nullptr, take);
  });
  if (recorder != nullptr) {
    recorder->keep("y_hat", (gives_probabilities() ? result.probabilities : result.scores).view());
  }
  return result;
}

Predictions Network::predict_on_gpu(const Features& features, std::span<const Row> rows) const {
  Predictions result = allocate_predictions(rows.size());
  store_predictions(scores_on_gpu(*this, features, rows).view(), {0, rows.size()}, result);
  return result;
}

}  // namespace workings
