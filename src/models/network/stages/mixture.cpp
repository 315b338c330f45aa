#include <numeric>

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "kernels/loss.h"
#include "models/network/stage.h"

namespace workings {
namespace {

View row_of(View matrix, size_t row) { return matrix.slice({row, row + 1}); }

// Each row takes a seat with each of its top k experts. An expert's seats lie together, so it
// computes only for its own rows, in one product a layer.
class MixtureStage final : public Stage {
 public:
  MixtureStage(const Mixture& mixture, const StageSite& site)
      : Stage(site.in),
        mixture_(mixture),
        suffix_(site.suffix),
        count_(mixture.experts.size()),
        seated_(site.workspace.rows() * mixture.top_k, site.workspace.purpose()),
        choices_(seated_.rows()),
        seats_(seated_.rows()),
        sitters_(seated_.rows()),
        starts_(count_ + 1),
        taken_(count_) {
    Workspace& workspace = site.workspace;
    const auto [training, recording, threads] = workspace.purpose();
    gate_ = workspace.add_outputs(site.suffix + "g", count_, false);
    chances_ = workspace.add("p" + site.suffix, count_);
    chance_errors_ = workspace.add("dp" + site.suffix, count_, training);
    awake_ = workspace.add("awake" + site.suffix, count_);
    loads_ = workspace.add("load" + site.suffix, count_, training && recording);
    out_ = workspace.add_outputs(site.suffix, mixture.experts[0].back().outputs, false);
    steps_.push_back({.a = seated_.add("", in_.a.cols),
                      .delta = seated_.add("", in_.a.cols, static_cast<bool>(in_.delta))});
    by_neuron_.resize(training ? threads : 0);
    for (const Dense& dense : mixture.experts[0]) {
      steps_.push_back(
          seated_.add_outputs("", dense.outputs, dense.activation != Activation::identity));
      for (auto& own : by_neuron_)
        own.push_back(workspace.add_scratch(dense.outputs, dense.inputs));
    }
    gate_by_neuron_ = workspace.add_scratch(count_, in_.a.cols, static_cast<bool>(in_.delta));
  }

  bool needs_all_rows() const override { return true; }

  // a = Σ pₑ × expertₑ(x), over the experts that are awake
  void forward(const Pass& pass, Range rows, size_t) override {
    for_rows(pass, [&](Range mine) {
      mixture_.gate.forward(pass.parameters, in_.a.slice(mine), gate_.slice(mine));
      kernels::softmax(gate_.a.slice(mine), chances_.slice(mine));
      for (size_t r = mine.begin; r < mine.end; ++r) choose(r);
    });
    take_seats(rows.size());
    for_experts(pass, [&](size_t e, Range seats, size_t) {
      for (size_t seat = seats.begin; seat < seats.end; ++seat) {
        std::copy_n(in_.a.row(sitters_[seat]), in_.a.stride(), steps_[0].a.row(seat));
      }
      for (size_t l = 0; l + 1 < steps_.size(); ++l) {
        mixture_.experts[e][l].forward(pass.parameters, steps_[l].a.slice(seats),
                                       steps_[l + 1].slice(seats));
      }
    });
    std::ranges::fill(out_.a.slice(rows).storage(), 0.0F);
    for (size_t c = 0; c < rows.size() * mixture_.top_k; ++c) {
      const size_t r = c / mixture_.top_k;
      kernels::combine(row_of(out_.a, r), chances_(r, choices_[c]),
                       row_of(steps_.back().a, seats_[c]), 1, row_of(out_.a, r));
    }
  }

  void backward(const Pass& pass, Range rows, size_t) override {
    std::ranges::fill(chance_errors_.storage(), 0.0F);
    for_experts(pass, [&](size_t e, Range seats, size_t thread) {
      expert_backward(pass, e, seats, thread);
    });
    // Back through the softmax: δ = p ⊙ (∂L/∂p − Σ p ∂L/∂p)
    for (size_t r = 0; r < rows.size(); ++r) {
      const float* p = chances_.row(r);
      const float* errors = chance_errors_.row(r);
      const float mean = std::inner_product(p, p + count_, errors, 0.0F);
      for (size_t e = 0; e < count_; ++e) gate_.delta(r, e) = p[e] * (errors[e] - mean);
    }
    balance(pass);
    if (!in_.delta) return;
    kernels::transpose(mixture_.gate.weights(pass.parameters), gate_by_neuron_);
    Dense::backward(gate_by_neuron_, gate_.delta, {.delta = in_.delta.slice(rows)});
    for (size_t c = 0; c < rows.size() * mixture_.top_k; ++c) {
      const View error = row_of(in_.delta, c / mixture_.top_k);
      kernels::combine(error, 1, row_of(steps_[0].delta, seats_[c]), 1, error);
    }
    in_.slice(rows).through_activation();
  }

  std::vector<Slice> slices() const override {
    std::vector<Slice> slices;
    size_t block = 0;
    cut(mixture_.gate, block++, slices);
    for (const auto& expert : mixture_.experts) {
      for (const Dense& dense : expert) cut(dense, block++, slices);
    }
    return slices;
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    if (slice.block == 0) {
      return mixture_.gate.gradient(in_.a, gate_.delta.slice({0, pass.rows}), slice.rows,
                                    gradients);
    }
    const size_t e = (slice.block - 1) / (steps_.size() - 1);
    const size_t l = (slice.block - 1) % (steps_.size() - 1);
    mixture_.experts[e][l].gradient(steps_[l].a.slice(seats_of(e)),
                                    steps_[l + 1].delta.slice(seats_of(e)), slice.rows, gradients);
  }

  double own_loss() const override { return balance_loss_; }

  // Expert 3's second layer in layer 1 is "1e3_2", and its input is "a1e3_0".
  void record(Recorder& recorder) const override {
    for (size_t e = 0; e < count_; ++e) {
      for (size_t l = 0; l < steps_.size(); ++l) {
        const auto [z, a, slope, da, delta] = steps_[l].slice(seats_of(e));
        const std::string name = suffix_ + "e" + std::to_string(e + 1) + "_" + std::to_string(l);
        for (const auto& [prefix, view] :
             {std::pair{"z", z}, {"a", a}, {"da", da}, {"delta", delta}}) {
          if (view) recorder.keep(prefix + name, view);
        }
      }
    }
  }

 private:
  Range seats_of(size_t expert) const { return {starts_[expert], starts_[expert + 1]}; }

  static void for_rows(const Pass& pass, FunctionRef<void(Range)> task) {
    parallel_for(pass.threads, [&](size_t thread) {
      const FlushDenormals flush;
      task(shard_range(pass.rows, thread, pass.threads));
    });
  }

  // Threads share the seats evenly, so two may work for one expert.
  void for_experts(const Pass& pass, FunctionRef<void(size_t, Range, size_t)> task) const {
    parallel_for(pass.threads, [&](size_t thread) {
      const FlushDenormals flush;
      const Range mine = shard_range(starts_.back(), thread, pass.threads);
      for (size_t e = 0; e < count_; ++e) {
        const Range seats{std::max(mine.begin, starts_[e]), std::min(mine.end, starts_[e + 1])};
        if (seats.begin < seats.end) task(e, seats, thread);
      }
    });
  }

  // Of equals, the first.
  void choose(size_t row) {
    const float* scores = gate_.a.row(row);
    float* awake = awake_.row(row);
    std::fill_n(awake, count_, 0.0F);
    for (size_t k = 0; k < mixture_.top_k; ++k) {
      size_t best = std::find(awake, awake + count_, 0.0F) - awake;
      for (size_t e = best + 1; e < count_; ++e)
        best = awake[e] == 0 && scores[e] > scores[best] ? e : best;
      awake[best] = 1;
      choices_[row * mixture_.top_k + k] = best;
    }
  }

  // A counting sort, which keeps each expert's rows in their order.
  void take_seats(size_t rows) {
    const size_t seats = rows * mixture_.top_k;
    std::ranges::fill(starts_, 0);
    for (size_t c = 0; c < seats; ++c) ++starts_[choices_[c]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t c = seats; c-- > 0;) {
      seats_[c] = --starts_[choices_[c]];
      sitters_[seats_[c]] = c / mixture_.top_k;
    }
  }

  // Each row's loss gains balance × Σ (loadₑ − 1) zₑ, where a load is 1 for an even share of the
  // seats. On the scores z rather than on p, it still reaches an expert whose p has sunk to 0.
  void balance(const Pass& pass) {
    balance_loss_ = 0;
    for (size_t e = 0; e < count_; ++e) taken_[e] = static_cast<float>(seats_of(e).size() * count_);
    pass.communicator->sum(taken_);
    for (size_t e = 0; e < count_; ++e) {
      const float load = taken_[e] / static_cast<float>(pass.all_rows * mixture_.top_k);
      const float pressure = mixture_.balance * (load - 1) / static_cast<float>(pass.batch_rows);
      double scores = 0;
      for (size_t r = 0; r < pass.rows; ++r) {
        gate_.delta(r, e) += pressure;
        scores += gate_.a(r, e);
        if (loads_) loads_(r, e) = load;
      }
      balance_loss_ += pressure * scores;
    }
  }

  // The expert's error is p × δ, and its chance's is δ · output.
  void expert_backward(const Pass& pass, size_t e, Range seats, size_t thread) {
    for (size_t seat = seats.begin; seat < seats.end; ++seat) {
      const size_t r = sitters_[seat];
      const ConstView delta = row_of(out_.delta, r);
      chance_errors_(r, e) =
          std::inner_product(delta.data, delta.data + delta.cols, steps_.back().a.row(seat), 0.0F);
      kernels::combine(row_of(steps_.back().delta, seat), chances_(r, e), delta, 0, delta);
    }
    steps_.back().slice(seats).through_activation();
    for (size_t l = steps_.size() - 1; l-- > 0 && steps_[l].delta;) {
      kernels::transpose(mixture_.experts[e][l].weights(pass.parameters), by_neuron_[thread][l]);
      Dense::backward(by_neuron_[thread][l], steps_[l + 1].delta.slice(seats),
                      steps_[l].slice(seats));
    }
  }

  Mixture mixture_;
  std::string suffix_;
  size_t count_;
  LayerBuffers gate_;
  View chances_;
  View chance_errors_;
  View awake_;
  View loads_;  // for a recorder
  double balance_loss_ = 0;

  Workspace seated_;
  std::vector<LayerBuffers> steps_;           // by seat: the input, then each of an expert's layers
  std::vector<size_t> choices_;               // k experts for each row
  std::vector<size_t> seats_;                 // for each choice
  std::vector<size_t> sitters_;               // each seat's row
  std::vector<size_t> starts_;                // each expert's first seat
  std::vector<float> taken_;                  // each expert's seats, times the number of experts
  std::vector<std::vector<View>> by_neuron_;  // for each thread and layer
  View gate_by_neuron_;
};

}  // namespace

StagePtr make_stage(const Mixture& mixture, const StageSite& site) {
  return std::make_unique<MixtureStage>(mixture, site);
}

}  // namespace workings
