#include "models/network/backprop.h"

#include <algorithm>
#include <bit>

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

constexpr size_t least_thread_rows = 16;

// A large batch goes through in chunks, which bounds the arena and the length of a float sum.
// Batch norm needs the whole batch. A mixture's loads are measured for each chunk, so its chunks
// must not depend on the number of ranks.
size_t chunk_rows_for(const Network& network, size_t batch_rows, const Communicator& communicator) {
  const size_t most_own_rows = std::clamp<size_t>(std::bit_floor(2400 / network.tokens()), 4, 512);
  if (network.has_batch_norm()) return batch_rows;
  const bool routes =
      network.any_layer([](const Layer& layer) { return layer.as<Mixture>() != nullptr; });
  return std::min(batch_rows, most_own_rows * (routes ? 1 : communicator.size()));
}

}  // namespace

Backprop::Buffers::Buffers(const Network& network, size_t rows, Purpose purpose)
    : arena(network, rows, purpose),
      y(arena.workspace().add("y", "", network.outputs())),
      y_hat(arena.workspace().add("y_hat", "", network.outputs())) {}

Backprop::Backprop(const Network& network, const Examples& examples, size_t batch_rows)
    : network_(network),
      examples_(examples),
      chunk_rows_(chunk_rows_for(network, batch_rows, *examples.communicator)),
      tuner_(network.useful_threads(chunk_rows_)),
      purpose_{.training = true, .threads = threads_for(chunk_rows_)},
      buffers_(std::in_place, network, chunk_rows_, purpose_),
      positions_(chunk_rows_),
      local_rows_(chunk_rows_),
      loss_weights_(chunk_rows_),
      losses_(chunk_rows_),
      gradients_(network.parameters().size()),
      totals_(batch_rows > chunk_rows_ ? gradients_.size() : 0) {
  buffers_->arena.layers().add_slices(slices_);
}

size_t Backprop::threads_for(size_t rows) const {
  const size_t least = divide_up(least_thread_rows, network_.tokens());
  return std::clamp<size_t>(divide_up(rows, least), 1, tuner_.threads());
}

Pass Backprop::take_chunk(std::span<const Row> batch, size_t first) {
  const size_t end = std::min(first + chunk_rows_, batch.size());
  const Communicator& communicator = *examples_.communicator;
  size_t rows = 0;
  for (size_t position = first; position < end; ++position) {
    if (!communicator.shard().holds(batch[position])) continue;
    positions_[rows] = position;
    local_rows_[rows++] = communicator.shard().local_row(batch[position]);
  }
  return {.parameters = network_.parameters().data(),
          .rows = {0, rows},
          .threads = threads_for(rows),
          .batch_rows = batch.size(),
          .positions = positions_,
          .communicator = &communicator,
          .all_rows = end - first};
}

double Backprop::run(std::span<const Row> batch, uint64_t dropout_seed,
                     FunctionRef<void(const Slice&)> ready, Recorder* recorder) {
  if (purpose_.recording != (recorder != nullptr)) {
    purpose_.recording = recorder != nullptr;
    buffers_.emplace(network_, chunk_rows_, purpose_);
  }
  const Communicator& communicator = *examples_.communicator;
  double loss = 0;
  for (size_t first = 0; first < batch.size(); first += chunk_rows_) {
    const Stopwatch clock;
    Pass pass = take_chunk(batch, first);
    pass.training = true;
    pass.dropout_seed = dropout_seed;
    loss += loss_of(pass, batch);
    buffers_->arena.layers().add_auxiliary_loss(loss);
    for_each_slice([&](const Slice& slice) {
      add_gradient(pass, slice, first == 0);
      if (first + pass.all_rows == batch.size() && communicator.is_alone()) ready(slice);
    });
    tuner_.took(clock.seconds(), pass.all_rows);
    if (recorder != nullptr) record(pass.rows.size(), *recorder);
  }
  if (recorder != nullptr) recorder->keep("gradients", gradients_);
  if (communicator.is_alone()) return loss;
  communicator.sum(gradients_);
  for_each_slice(ready);
  return communicator.total(loss);
}

void Backprop::add_gradient(const Pass& pass, const Slice& slice, bool is_first) {
  if (pass.rows.size() == 0) {
    std::fill_n(&gradients_[slice.span.begin], slice.span.size(), 0.0F);
  } else {
    buffers_->arena.layers().gradient(pass, slice, gradients_.data());
  }
  if (pass.all_rows == pass.batch_rows) return;
  for (size_t i = slice.span.begin; i < slice.span.end; ++i) {
    totals_[i] = (is_first ? 0 : totals_[i]) + gradients_[i];
    gradients_[i] = static_cast<float>(totals_[i]);
  }
}

void Backprop::record(size_t rows, Recorder& recorder) const {
  buffers_->arena.record(rows, recorder);
  for (size_t r = 0; r < rows; ++r) {
    recorder.keep("loss_weights", std::span(&loss_weights_[r], 1));
    recorder.keep("losses", std::span(&losses_[r], 1));
  }
}

void Backprop::update_running_statistics(float* parameters, double momentum) const {
  buffers_->arena.layers().update_running_statistics(parameters, momentum);
}

double Backprop::mean_loss(std::span<const Row> rows) {
  double loss = 0;
  for (size_t first = 0; first < rows.size(); first += chunk_rows_)
    loss += loss_of(take_chunk(rows, first), rows);
  return examples_.communicator->total(loss);
}

double Backprop::loss_of(const Pass& pass, std::span<const Row> batch) {
  buffers_->arena.run(pass, examples_.features, {local_rows_.data(), pass.rows.size()},
                      [&](Range mine) { loss_and_gradient(pass, batch, mine); });
  double loss = 0;
  for (size_t r = 0; r < pass.rows.end; ++r)
    loss += static_cast<double>(loss_weights_[r]) * losses_[r];
  return loss;
}

void Backprop::loss_and_gradient(const Pass& pass, std::span<const Row> batch, Range mine) {
  const View y = buffers_->y;
  std::ranges::fill(y.slice(mine).storage(), 0.0F);
  for (size_t r = mine.begin; r < mine.end; ++r) {
    const Row row = batch[positions_[r]];
    const double target = examples_.targets[row];
    if (examples_.task == Task::classification) {
      y(r, static_cast<size_t>(target)) = 1;
    } else {
      y(r, 0) = static_cast<float>(target);
    }
    const float weight = examples_.weights.empty() ? 1 : examples_.weights[row];
    loss_weights_[r] = weight / static_cast<float>(pass.batch_rows);
  }
  const LayerBuffers output = buffers_->arena.output().slice(mine);
  kernels::loss_and_gradient(network_.loss(), {.outputs = output.a,
                                               .targets = y.slice(mine),
                                               .weights = loss_weights_.data() + mine.begin,
                                               .predictions = buffers_->y_hat.slice(mine),
                                               .gradients = output.delta,
                                               .losses = losses_.data() + mine.begin});
}

void Backprop::for_each_slice(FunctionRef<void(const Slice&)> task) const {
  const size_t parts = tuner_.threads();
  parallel_for(parts, [&](size_t part) {
    const FlushDenormals flush;
    const Range mine = shard_range(gradients_.size(), part, parts);
    for (const Slice& slice : slices_) {
      const size_t middle = (slice.span.begin + slice.span.end) / 2;
      if (middle >= mine.begin && middle < mine.end) task(slice);
    }
  });
}

}  // namespace workings
