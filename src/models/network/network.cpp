#include "models/network/network.h"

#include <algorithm>

#include "base/error.h"
#include "base/flush_denormals.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "models/network/arena.h"

namespace workings {
namespace {

constexpr size_t most_parameters = size_t{1} << 30;
constexpr size_t prediction_rows = 96;

double decide(const Predictions& predictions, size_t row) {
  if (predictions.scores.cols() == 1) return as_written(predictions.scores(row, 0));
  const Matrix& votes =
      predictions.probabilities.cols() > 0 ? predictions.probabilities : predictions.scores;
  const float* first = votes.view().row(row);
  return static_cast<double>(std::max_element(first, first + votes.cols()) - first);
}

}  // namespace

Network::Network(std::vector<Dense> layers, Loss loss) : layers_(std::move(layers)), loss_(loss) {
  size_t size = 0;
  for (Dense& layer : layers_) {
    if (layer.stored_rows() > (most_parameters - size) / padded(layer.outputs)) {
      throw Error(
          tr("the network would have more than {0} weights; use fewer inputs or a smaller "
             "--hidden",
             most_parameters));
    }
    layer.offset = size;
    size = layer.span_of({0, layer.stored_rows()}).end;
  }
  parameters_.resize(size);
}

size_t Network::parameter_count() const {
  size_t count = 0;
  for (const Dense& layer : layers_) count += layer.stored_rows() * layer.outputs;
  return count;
}

std::string Network::weights_hash() const {
  Hash hash;
  for (const Dense& layer : layers_) {
    const ConstView weights = layer.weights(parameters_.data());
    for (size_t r = 0; r < layer.stored_rows(); ++r) {
      hash.add(std::span(weights.row(r), layer.outputs));
    }
  }
  return hash.hex();
}

size_t Network::useful_threads(size_t rows) const {
  constexpr size_t least_multiplications = 150'000;
  return std::clamp<size_t>(rows * parameters_.size() / least_multiplications, 1, thread_count());
}

Predictions Network::predict(const Features& features, std::span<const Row> rows,
                             Recorder* recorder) const {
  Predictions result{Matrix(rows.size(), outputs()),
                     Matrix(rows.size(), gives_probabilities() ? outputs() : 0),
                     std::vector<double>(rows.size())};
  const size_t parts = recorder != nullptr ? 1 : useful_threads(rows.size());
  parallel_for(parts, [&](size_t part) {
    const FlushDenormals flush;
    const Range mine = share(rows.size(), part, parts);
    const Arena arena(*this, std::min(mine.size(), prediction_rows),
                      {.recording = recorder != nullptr});
    for (size_t first = mine.begin; first < mine.end; first += prediction_rows) {
      const Range block{first, std::min(mine.end, first + prediction_rows)};
      const ConstView scores = arena.forward(features, rows.subspan(first, block.size()));
      std::ranges::copy(scores.storage(), result.scores.view().row(first));
      if (gives_probabilities()) kernels::softmax(scores, result.probabilities.view().slice(block));
      for (size_t r = block.begin; r < block.end; ++r) result.values[r] = decide(result, r);
      if (recorder != nullptr) arena.record(block.size(), *recorder);
    }
  });
  if (recorder != nullptr) {
    recorder->keep("y_hat", (gives_probabilities() ? result.probabilities : result.scores).view());
  }
  return result;
}

}  // namespace workings
