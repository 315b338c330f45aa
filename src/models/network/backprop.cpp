#include "models/network/backprop.h"

#include <algorithm>

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "base/stopwatch.h"

namespace workings {
namespace {

// A larger batch goes through in chunks, which bounds the arena and the length of a float sum.
// Batch norm needs it whole.
constexpr size_t most_chunk_rows = 512;
constexpr size_t least_thread_rows = 16;

}  // namespace

Backprop::Bench::Bench(const Network& network, size_t rows, Purpose purpose)
    : arena(network, rows, purpose),
      y(arena.workspace().add("y", network.outputs())),
      y_hat(arena.workspace().add("y_hat", network.outputs())) {}

Backprop::Backprop(const Network& network, const Examples& examples, size_t batch_rows)
    : network_(network),
      examples_(examples),
      chunk_rows_(network.normalises() ? batch_rows : std::min(batch_rows, most_chunk_rows)),
      tuner_(network.useful_threads(chunk_rows_)),
      purpose_{.training = true, .threads = pass_over(chunk_rows_).threads},
      bench_(std::in_place, network, chunk_rows_, purpose_),
      shares_(chunk_rows_),
      losses_(chunk_rows_),
      gradients_(network.parameters().size()),
      totals_(batch_rows > chunk_rows_ ? gradients_.size() : 0) {
  for (size_t s = 0; s < bench_->arena.stages().size(); ++s) {
    for (const Slice& slice : bench_->arena.stages()[s]->slices())
      slices_.emplace_back(slice).stage = s;
  }
}

Pass Backprop::pass_over(size_t rows) const {
  return {network_.parameters().data(), rows,
          std::min(tuner_.threads(), divide_up(rows, least_thread_rows))};
}

double Backprop::run(std::span<const Row> batch, uint64_t noise,
                     FunctionRef<void(const Slice&)> ready, Recorder* recorder) {
  if (purpose_.recording != (recorder != nullptr)) {
    purpose_.recording = recorder != nullptr;
    bench_.emplace(network_, chunk_rows_, purpose_);
  }
  const Arena& arena = bench_->arena;
  double loss = 0;
  for (size_t first = 0; first < batch.size(); first += chunk_rows_) {
    const Stopwatch clock;
    Pass pass = pass_over(std::min(chunk_rows_, batch.size() - first));
    pass.training = true;
    pass.noise = noise;
    pass.first_row = first;
    pass.batch_rows = batch.size();
    loss += loss_of(pass, batch.subspan(first, pass.rows));
    for (const StagePtr& stage : arena.stages()) loss += stage->own_loss();
    for_each_slice([&](const Slice& slice) {
      arena.stages()[slice.stage]->gradient(pass, slice, gradients_.data());
      if (pass.rows < batch.size()) {
        for (size_t i = slice.span.begin; i < slice.span.end; ++i) {
          totals_[i] = (first == 0 ? 0 : totals_[i]) + gradients_[i];
          gradients_[i] = static_cast<float>(totals_[i]);
        }
      }
      if (first + pass.rows == batch.size()) ready(slice);
    });
    tuner_.took(clock.seconds(), pass.rows);
    if (recorder == nullptr) continue;
    arena.record(pass.rows, *recorder);
    for (size_t r = 0; r < pass.rows; ++r) {
      recorder->keep("shares", std::span(&shares_[r], 1));
      recorder->keep("losses", std::span(&losses_[r], 1));
    }
  }
  return loss;
}

void Backprop::remember(float* parameters, double momentum) const {
  for (const StagePtr& stage : bench_->arena.stages()) stage->remember(parameters, momentum);
}

double Backprop::mean_loss(std::span<const Row> rows) {
  double loss = 0;
  for (size_t first = 0; first < rows.size(); first += chunk_rows_) {
    Pass pass = pass_over(std::min(chunk_rows_, rows.size() - first));
    pass.batch_rows = rows.size();
    loss += loss_of(pass, rows.subspan(first, pass.rows));
  }
  return loss;
}

double Backprop::loss_of(const Pass& pass, std::span<const Row> rows) {
  bench_->arena.run(pass, examples_.features, rows,
                    [&](Range mine) { compare_with_targets(pass, rows, mine); });
  double loss = 0;
  for (size_t r = 0; r < rows.size(); ++r) loss += static_cast<double>(shares_[r]) * losses_[r];
  return loss;
}

void Backprop::compare_with_targets(const Pass& pass, std::span<const Row> rows, Range mine) {
  const View y = bench_->y;
  std::ranges::fill(y.slice(mine).storage(), 0.0F);
  for (size_t r = mine.begin; r < mine.end; ++r) {
    const double target = examples_.targets[rows[r]];
    if (examples_.task == Task::classification) {
      y(r, static_cast<size_t>(target)) = 1;
    } else {
      y(r, 0) = static_cast<float>(target);
    }
    const float weight = examples_.weights.empty() ? 1 : examples_.weights[rows[r]];
    shares_[r] = weight / static_cast<float>(pass.batch_rows);
  }
  const LayerBuffers output = bench_->arena.output().slice(mine);
  kernels::loss_and_gradient(network_.loss(), {.scores = output.a,
                                               .targets = y.slice(mine),
                                               .shares = &shares_[mine.begin],
                                               .predictions = bench_->y_hat.slice(mine),
                                               .gradients = output.delta,
                                               .losses = &losses_[mine.begin]});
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

}  // namespace workings
