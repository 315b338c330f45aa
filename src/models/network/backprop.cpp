#include "models/network/backprop.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/flush_denormals.h"
#include "base/parallel.h"

namespace workings {
namespace {

// A larger batch goes through in chunks, which bounds the arena and the length of a float sum.
constexpr size_t most_chunk_rows = 512;
constexpr size_t least_thread_rows = 16;

std::vector<Slice> cut_into_slices(const Network& network) {
  std::vector<Slice> slices;
  for (size_t l = 0; l < network.layers().size(); ++l) {
    const Dense& layer = network.layers()[l];
    const size_t height = 12 * divide_up(128, padded(layer.outputs));
    for (size_t r = 0; r < layer.inputs; r += height) {
      const Range rows{r, std::min(layer.inputs, r + height)};
      slices.push_back({l, rows, layer.span_of(rows), false});
    }
    const Range bias{layer.inputs, layer.inputs + 1};
    if (layer.has_bias) slices.push_back({l, bias, layer.span_of(bias), true});
  }
  return slices;
}

}  // namespace

Backprop::Backprop(const Network& network, const Examples& examples, size_t batch_rows)
    : network_(network),
      examples_(examples),
      chunk_rows_(std::min(batch_rows, most_chunk_rows)),
      arena_(network, chunk_rows_, {.training = true}),
      slices_(cut_into_slices(network)),
      tuner_(network.useful_threads(chunk_rows_)),
      by_neuron_(std::min(tuner_.threads(), divide_up(chunk_rows_, least_thread_rows))),
      shares_(chunk_rows_),
      losses_(chunk_rows_),
      gradients_(network.parameters().size()),
      totals_(batch_rows > chunk_rows_ ? gradients_.size() : 0) {
  for (std::vector<Matrix>& copies : by_neuron_) {
    copies.resize(network.layers().size());
    for (size_t l = 1; l < copies.size(); ++l) {
      copies[l] = Matrix(network.layers()[l].outputs, network.layers()[l].inputs);
    }
  }
}

double Backprop::run(std::span<const Row> batch, FunctionRef<void(const Slice&)> ready,
                     Recorder* recorder) {
  std::optional<Arena> recording;
  if (recorder != nullptr) {
    recording.emplace(network_, chunk_rows_, Arena::Purpose{.training = true, .recording = true});
  }
  const Arena& arena = recording ? *recording : arena_;

  double loss = 0;
  for (size_t first = 0; first < batch.size(); first += chunk_rows_) {
    const size_t rows = std::min(chunk_rows_, batch.size() - first);
    const auto began = std::chrono::steady_clock::now();
    loss += pass(arena, batch.subspan(first, rows), batch.size(), Direction::both);
    for_each_slice([&](const Slice& slice) {
      gradient(arena, rows, slice);
      if (rows < batch.size()) {
        for (size_t i = slice.span.begin; i < slice.span.end; ++i) {
          totals_[i] = (first == 0 ? 0 : totals_[i]) + gradients_[i];
          gradients_[i] = static_cast<float>(totals_[i]);
        }
      }
      if (first + rows == batch.size()) ready(slice);
    });
    tuner_.took(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(),
                rows);
    if (recorder != nullptr) {
      arena.record(rows, *recorder);
      for (size_t r = 0; r < rows; ++r) {
        recorder->keep("shares", std::span(&shares_[r], 1));
        recorder->keep("losses", std::span(&losses_[r], 1));
      }
    }
  }
  return loss;
}

double Backprop::mean_loss(std::span<const Row> rows) {
  double loss = 0;
  for (size_t first = 0; first < rows.size(); first += chunk_rows_) {
    const auto chunk = rows.subspan(first, std::min(chunk_rows_, rows.size() - first));
    loss += pass(arena_, chunk, rows.size(), Direction::forward);
  }
  return loss;
}

double Backprop::pass(const Arena& arena, std::span<const Row> rows, size_t batch_rows,
                      Direction direction) {
  const size_t parts = std::min(tuner_.threads(), divide_up(rows.size(), least_thread_rows));
  parallel_for(parts, [&](size_t part) {
    const FlushDenormals flush;
    const Range mine = share(rows.size(), part, parts);
    forward(arena, rows, mine, batch_rows);
    if (direction == Direction::both) backward(arena, mine, by_neuron_[part]);
  });
  double loss = 0;
  for (size_t r = 0; r < rows.size(); ++r) loss += static_cast<double>(shares_[r]) * losses_[r];
  return loss;
}

void Backprop::forward(const Arena& arena, std::span<const Row> rows, Range mine,
                       size_t batch_rows) {
  std::ranges::fill(arena.y.slice(mine).storage(), 0.0F);
  for (size_t r = mine.begin; r < mine.end; ++r) {
    const double target = examples_.targets[rows[r]];
    if (examples_.task == Task::classification) {
      arena.y(r, static_cast<size_t>(target)) = 1;
    } else {
      arena.y(r, 0) = static_cast<float>(target);
    }
    const float weight = examples_.weights.empty() ? 1 : examples_.weights[rows[r]];
    shares_[r] = weight / static_cast<float>(batch_rows);
  }
  const ConstView scores =
      arena.forward(examples_.features, rows.subspan(mine.begin, mine.size()), mine.begin);
  kernels::loss_and_gradient(network_.loss(), {.scores = scores,
                                               .targets = arena.y.slice(mine),
                                               .shares = &shares_[mine.begin],
                                               .predictions = arena.y_hat.slice(mine),
                                               .gradients = arena.layers.back().delta.slice(mine),
                                               .losses = &losses_[mine.begin]});
}

void Backprop::backward(const Arena& arena, Range mine, std::vector<Matrix>& by_neuron) const {
  // The loss left ∂L/∂a in the last layer's δ.
  const LayerBuffers last = arena.layers.back().slice(mine);
  if (last.da) std::ranges::copy(last.delta.storage(), last.da.data);
  if (last.slope) kernels::multiply(last.delta, last.slope);

  for (size_t l = arena.layers.size() - 1; l > 0; --l) {
    // Transposing again on each thread is cheaper than fetching a copy from another core.
    kernels::transpose(network_.layers()[l].weights(network_.parameters().data()),
                       by_neuron[l].view());
    Dense::backward(by_neuron[l].view(), arena.layers[l].delta.slice(mine),
                    arena.layers[l - 1].slice(mine));
  }
}

void Backprop::for_each_slice(FunctionRef<void(const Slice&)> task) const {
  const size_t parts = tuner_.threads();
  parallel_for(parts, [&](size_t part) {
    const FlushDenormals flush;
    const Range mine = share(gradients_.size(), part, parts);
    for (const Slice& slice : slices_) {
      const size_t middle = (slice.span.begin + slice.span.end) / 2;
      if (middle >= mine.begin && middle < mine.end) task(slice);
    }
  });
}

void Backprop::gradient(const Arena& arena, size_t rows, const Slice& slice) {
  const Dense& layer = network_.layers()[slice.layer];
  const ConstView delta = arena.layers[slice.layer].delta.slice({0, rows});
  if (slice.is_bias) {
    layer.bias_gradient(delta, gradients_.data());
  } else {
    layer.weight_gradient(arena.input_of(slice.layer), delta, slice.rows, gradients_.data());
  }
}

}  // namespace workings
