// Training with the examples, the parameters and the optimizer's state all on a GPU. A step sends
// its list of rows, and takes back their losses.
#include "models/network/backend.h"

#include <map>
#include <utility>

#include "models/network/gpu/layers.h"

namespace workings {
namespace {

using gpu::Resident;

// Validation goes in passes of at least this many rows, however small the batches.
constexpr size_t least_pass_rows = 1024;

std::vector<gpu::LineRole> line_roles(const Network& network) {
  std::vector<gpu::LineRole> roles(network.parameters().size() / line_floats);
  for (const auto [span, penalised] : network.trained_spans()) {
    const gpu::LineRole weights =
        span.begin < network.output_offset() ? gpu::LineRole::penalised : gpu::LineRole::output;
    std::fill_n(&roles[span.begin / line_floats], span.size() / line_floats,
                penalised ? weights : gpu::LineRole::unpenalised);
  }
  return roles;
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const Learner& learner)
      : learner_(learner),
        size_(learner.network.parameters().size()),
        most_rows_(std::max(learner.batch_rows,
                            std::min(least_pass_rows, learner.examples.targets.size()))),
        gpu_(gpu::open_gpu()),
        layers_(*gpu_, learner.network, most_rows_),
        velocity_(*gpu_, learner.optimizer.velocity),
        squares_(*gpu_, learner.optimizer.squares),
        gradients_(*gpu_, size_),
        roles_(*gpu_, line_roles(learner.network)),
        features_(*gpu_, row_count(learner.examples.features) * padded(learner.network.inputs())),
        targets_(*gpu_, std::vector<float>(learner.examples.targets.begin(),
                                           learner.examples.targets.end())),
        weights_(*gpu_, learner.examples.weights),
        values_(*gpu_, 1),
        batch_(*gpu_, most_rows_),
        losses_(*gpu_, most_rows_),
        fetched_losses_(most_rows_) {
    const Features& features = learner.examples.features;
    for_gathered_blocks(features, all_rows(row_count(features)), [&](ConstView x, Range block) {
      features_.upload(x.storage(), block.begin * x.stride());
    });
  }

  double step(std::span<const Row> batch, uint64_t dropout_seed, const UpdateRule& rule,
              Recorder*) override {
    send_batch(batch, {kernels::factors_of(rule), dropout_seed});
    const auto work = [&] {
      backpropagate();
      gpu_->launch(gpu::UpdateParameters{rule.optimizer,
                                         values_.data(),
                                         roles_.data(),
                                         {{layers_.parameters().data(), size_},
                                          gradients_.data(),
                                          velocity_.data(),
                                          squares_.data()}});
      layers_.update_running_statistics(rows_, BatchNorm::momentum);
    };
    // The first step of each size is done directly, since it may have kernels to load.
    const auto [graph, is_new] = graphs_.try_emplace(rows_);
    if (is_new) {
      work();
    } else {
      if (!graph->second) graph->second = gpu_->record(work);
      graph->second();
    }
    is_ahead_ = true;
    return fetch_loss(rows_);
  }

  double differentiate(std::span<const Row> batch, uint64_t dropout_seed, Recorder*) override {
    send_batch(batch, {.dropout_seed = dropout_seed});
    backpropagate();
    return fetch_loss(rows_);
  }

  const Buffer& gradients() override {
    fetched_gradients_.resize(size_);
    gradients_.download(fetched_gradients_);
    return fetched_gradients_;
  }

  void adopt_statistics() override {
    layers_.update_running_statistics(rows_, 1);
    is_ahead_ = true;
  }

  double mean_loss(std::span<const Row> rows) override {
    double loss = 0;
    for (size_t first = 0; first < rows.size(); first += most_rows_) {
      const size_t count = std::min(most_rows_, rows.size() - first);
      batch_.upload(rows.subspan(first, count));
      find_losses(count, rows.size(), nullptr);
      loss += fetch_loss(count);
    }
    return loss;
  }

  void fetch() override {
    if (!std::exchange(is_ahead_, false)) return;
    layers_.parameters().download(learner_.network.parameters());
    velocity_.download(learner_.optimizer.velocity);
    squares_.download(learner_.optimizer.squares);
  }

  void send() override {
    assert(!is_ahead_);
    layers_.parameters().upload(learner_.network.parameters());
    velocity_.upload(learner_.optimizer.velocity);
    squares_.upload(learner_.optimizer.squares);
  }

 private:
  void send_batch(std::span<const Row> batch, const gpu::StepValues& values) {
    rows_ = batch.size();
    batch_.upload(batch);
    values_.upload({&values, 1});
  }

  void find_losses(size_t rows, size_t batch_rows, const gpu::StepValues* step) const {
    const Network& network = learner_.network;
    gpu_->launch(gpu::GatherRows{rows,
                                 network.inputs(),
                                 batch_.data(),
                                 {features_.data(), padded(network.inputs())},
                                 layers_.x()});
    layers_.forward(rows, step);
    gpu_->launch(gpu::LossAndGradient{.rows = rows,
                                      .cols = network.outputs(),
                                      .loss = network.loss(),
                                      .has_classes = learner_.examples.task == Task::classification,
                                      .batch_rows = static_cast<float>(batch_rows),
                                      .batch = batch_.data(),
                                      .targets = targets_.data(),
                                      .weights = weights_.data(),
                                      .outputs = layers_.outputs(),
                                      .da = layers_.output_gradients(),
                                      .losses = losses_.data()});
  }

  void backpropagate() const {
    find_losses(rows_, rows_, values_.data());
    layers_.backward(rows_, gradients_.data());
  }

  double fetch_loss(size_t rows) {
    const std::span losses(fetched_losses_.data(), rows);
    losses_.download(losses);
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  Learner learner_;
  size_t size_;  // of the flat buffers
  size_t most_rows_;
  std::shared_ptr<gpu::Gpu> gpu_;
  GpuLayers layers_;
  Resident<float> velocity_;
  Resident<float> squares_;
  Resident<float> gradients_;
  Resident<gpu::LineRole> roles_;
  Resident<float> features_;
  Resident<float> targets_;
  Resident<float> weights_;
  Resident<gpu::StepValues> values_;
  Resident<Row> batch_;
  Resident<double> losses_;
  std::map<size_t, std::function<void()>> graphs_;  // a step, for each size of batch

  size_t rows_ = 0;        // of the last batch
  bool is_ahead_ = false;  // the GPU's parameters are newer than the learner's
  std::vector<double> fetched_losses_;
  Buffer fetched_gradients_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Learner& learner) {
  return std::make_unique<GpuBackend>(learner);
}

}  // namespace workings
