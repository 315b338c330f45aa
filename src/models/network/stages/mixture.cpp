#include <numeric>

#include "kernels/loss.h"
#include "models/network/stages/sequence.h"

namespace workings {
namespace {

View row_of(View matrix, size_t row) { return matrix.slice({row, row + 1}); }

// The stages of one expert. Their buffers have a row for each slot of the mixture. In layer 1, the
// input of expert 3 has the suffix "1e3_0", and its second layer "1e3_2".
struct Expert {
  Expert(const Mixture& mixture, size_t index, const StageSite& site, const Workspace* shared)
      : workspace(site.workspace, mixture.top_k, shared),
        layers(mixture.experts[index], site_of(index, site, workspace)) {}

  static StageSite site_of(size_t index, const StageSite& site, Workspace& own) {
    const std::string suffix = site.suffix + "e" + std::to_string(index + 1) + "_";
    const size_t inputs = site.in.a.cols;
    const LayerBuffers x{
        .a = own.add("a", suffix + "0", inputs),
        .delta = own.add("delta", suffix + "0", inputs, static_cast<bool>(site.in.delta))};
    return {own, x, suffix, site.nested_id(index)};
  }

  Workspace workspace;
  Sequence layers;
};

// Each row is dispatched to k slots, one for each of its top k experts. An expert's slots are
// consecutive, so its layers run on them as on a smaller batch.
class MixtureStage final : public Stage {
 public:
  MixtureStage(const Mixture& mixture, const StageSite& site)
      : Stage(site.in),
        gate_(mixture.gate),
        count_(mixture.experts.size()),
        top_k_(mixture.top_k),
        balance_(mixture.balance),
        starts_(count_ + 1),
        routed_rows_(count_) {
    Workspace& workspace = site.workspace;
    const auto [training, recording, threads] = workspace.purpose();
    logits_ = workspace.add_outputs(site.suffix + "g", count_, false);
    p_ = workspace.add("p", site.suffix, count_);
    dp_ = workspace.add("dp", site.suffix, count_, training);
    mask_ = workspace.add("top_k_mask", site.suffix, count_);
    loads_ = workspace.add("load", site.suffix, count_, training && recording);
    gate_by_neuron_ = workspace.add_scratch("W", count_, in_.a.cols, static_cast<bool>(in_.delta));
    out_ = workspace.add_outputs(site.suffix, mixture.experts[0].back().outputs(), false);
    experts_.reserve(count_);
    for (size_t e = 0; e < count_; ++e)
      experts_.emplace_back(mixture, e, site, e > 0 ? &experts_[e - 1].workspace : nullptr);
    routes_.resize(workspace.rows() * top_k_);
    slot_rows_.resize(routes_.size());
    slot_positions_.resize(training ? routes_.size() : 0);
    runs_in_turn_ = std::ranges::any_of(
        experts_, [](const Expert& expert) { return expert.layers.needs_all_rows(); });
  }

  bool needs_all_rows() const override { return true; }

  // a = Σ pₑ × expertₑ(x), over the row's top k experts
  void forward(const Pass& pass, Range rows, size_t) override {
    for_each_thread(pass, [&](Range mine, size_t) {
      gate_.forward(pass.parameters, in_.a.slice(mine), logits_.slice(mine));
      kernels::softmax(logits_.a.slice(mine), p_.slice(mine));
      for (size_t r = mine.begin; r < mine.end; ++r) select_top_k(r);
    });
    dispatch(pass);
    for_experts(pass, [&](size_t e, Range slots, size_t thread) {
      Sequence& expert = experts_[e].layers;
      for (size_t slot = slots.begin; slot < slots.end; ++slot)
        std::copy_n(in_.a.row(slot_rows_[slot]), in_.a.stride(), expert.in().a.row(slot));
      expert.forward(pass_of(e, pass), slots, thread);
    });
    std::ranges::fill(out_.a.slice(rows).storage(), 0.0F);
    for (size_t r = rows.begin; r < rows.end; ++r) {
      for (const auto [e, slot] : routes_of(r)) {
        kernels::combine(row_of(out_.a, r), p_(r, e), row_of(experts_[e].layers.out().a, slot), 1,
                         row_of(out_.a, r));
      }
    }
  }

  void backward(const Pass& pass, Range rows, size_t) override {
    std::ranges::fill(dp_.slice(rows).storage(), 0.0F);
    for_experts(pass, [&](size_t e, Range slots, size_t thread) {
      expert_backward(pass, e, slots, thread);
    });
    // Back through the softmax: δ = p ⊙ (∂L/∂p − Σ p ∂L/∂p)
    for (size_t r = rows.begin; r < rows.end; ++r) {
      const float* p = p_.row(r);
      const float* dp = dp_.row(r);
      const float mean = std::inner_product(p, p + count_, dp, 0.0F);
      for (size_t e = 0; e < count_; ++e) logits_.delta(r, e) = p[e] * (dp[e] - mean);
    }
    balance_loads(pass);
    if (!in_.delta) return;
    kernels::transpose(gate_.weights(pass.parameters), gate_by_neuron_);
    Dense::backward(gate_by_neuron_, logits_.delta.slice(rows), {.delta = in_.delta.slice(rows)});
    for (size_t r = rows.begin; r < rows.end; ++r) {
      const View dx = row_of(in_.delta, r);
      for (const auto [e, slot] : routes_of(r))
        kernels::combine(dx, 1, row_of(experts_[e].layers.in().delta, slot), 1, dx);
    }
    in_.slice(rows).backward_activation();
  }

  void add_slices(std::vector<Slice>& slices) const override {
    cut(gate_, slices);
    for (const Expert& expert : experts_) expert.layers.add_slices(slices);
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    if (slice.span.begin < gate_.offset + gate_.size()) {
      return gate_.gradient(in_.a.slice(pass.rows), logits_.delta.slice(pass.rows), slice.rows,
                            gradients);
    }
    const auto owner = std::ranges::upper_bound(
        experts_, slice.span.begin, {},
        [](const Expert& expert) { return expert.layers.parameters_end(); });
    owner->layers.gradient(pass_of(owner - experts_.begin(), pass), slice, gradients);
  }

  void add_auxiliary_loss(double& loss) const override {
    loss += balance_loss_;
    for (const Expert& expert : experts_) expert.layers.add_auxiliary_loss(loss);
  }

  void update_running_statistics(float* parameters, double momentum) const override {
    for (const Expert& expert : experts_)
      expert.layers.update_running_statistics(parameters, momentum);
  }

  void record(Recorder& recorder) const override {
    for (size_t e = 0; e < count_; ++e) {
      experts_[e].workspace.record(slots_of(e), recorder);
      experts_[e].layers.record(recorder);
    }
  }

 private:
  struct Route {
    size_t expert;
    size_t slot;
  };

  std::span<Route> routes_of(size_t row) { return {&routes_[row * top_k_], top_k_}; }
  Range slots_of(size_t expert) const { return {starts_[expert], starts_[expert + 1]}; }

  // The pass as one expert sees it: its rows are the expert's slots.
  Pass pass_of(size_t expert, Pass pass) const {
    pass.rows = slots_of(expert);
    pass.positions = slot_positions_;
    pass.all_rows = static_cast<size_t>(routed_rows_[expert]);
    return pass;
  }

  // Threads divide all the slots evenly, so two of them may work for one expert. But if an expert
  // needs all its rows at once, as with batch norm, the experts run one after another.
  void for_experts(const Pass& pass, FunctionRef<void(size_t, Range, size_t)> task) const {
    if (runs_in_turn_) {
      for (size_t e = 0; e < count_; ++e) task(e, slots_of(e), 0);
      return;
    }
    const Pass all_slots{.rows = {0, starts_.back()}, .threads = pass.threads};
    for_each_thread(all_slots, [&](Range mine, size_t thread) {
      for (size_t e = 0; e < count_; ++e) {
        const Range slots{std::max(mine.begin, starts_[e]), std::min(mine.end, starts_[e + 1])};
        if (slots.begin < slots.end) task(e, slots, thread);
      }
    });
  }

  // Ties go to the first expert.
  void select_top_k(size_t row) {
    const float* logits = logits_.a.row(row);
    float* mask = mask_.row(row);
    std::fill_n(mask, count_, 0.0F);
    for (Route& route : routes_of(row)) {
      size_t best = std::find(mask, mask + count_, 0.0F) - mask;
      for (size_t e = best + 1; e < count_; ++e)
        best = mask[e] == 0 && logits[e] > logits[best] ? e : best;
      mask[best] = 1;
      route.expert = best;
    }
  }

  // Gives each route its slot by a counting sort, which keeps each expert's rows in their order.
  void dispatch(const Pass& pass) {
    std::ranges::fill(starts_, 0);
    for (size_t r = pass.rows.begin; r < pass.rows.end; ++r) {
      for (const Route& route : routes_of(r)) ++starts_[route.expert];
    }
    for (size_t e = 0; e < count_; ++e) routed_rows_[e] = static_cast<double>(starts_[e]);
    if (pass.training) pass.communicator->sum(routed_rows_);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t r = pass.rows.end; r-- > pass.rows.begin;) {
      for (Route& route : routes_of(r)) {
        route.slot = --starts_[route.expert];
        slot_rows_[route.slot] = r;
        if (pass.training) slot_positions_[route.slot] = pass.positions[r];
      }
    }
  }

  // The load-balancing loss adds balance × Σ (loadₑ − 1) zₑ to each row's loss, where a load of 1
  // is an even share of the slots. It acts on the logits z rather than on p, so that its gradient
  // still reaches an expert whose p has fallen to 0.
  void balance_loads(const Pass& pass) {
    balance_loss_ = 0;
    if (pass.all_rows == 0) return;  // inside an expert that got no rows
    for (size_t e = 0; e < count_; ++e) {
      const float load = static_cast<float>(routed_rows_[e] * static_cast<double>(count_)) /
                         static_cast<float>(pass.all_rows * top_k_);
      const float dz = balance_ * (load - 1) / static_cast<float>(pass.batch_rows);
      double logits = 0;
      for (size_t r = pass.rows.begin; r < pass.rows.end; ++r) {
        logits_.delta(r, e) += dz;
        logits += logits_.a(r, e);
        if (loads_) loads_(r, e) = load;
      }
      balance_loss_ += dz * logits;
    }
  }

  // ∂L/∂expertₑ = pₑ × δ, and ∂L/∂pₑ = δ · expertₑ(x)
  void expert_backward(const Pass& pass, size_t e, Range slots, size_t thread) {
    Sequence& expert = experts_[e].layers;
    const LayerBuffers& output = expert.out();
    for (size_t slot = slots.begin; slot < slots.end; ++slot) {
      const size_t r = slot_rows_[slot];
      const ConstView delta = row_of(out_.delta, r);
      dp_(r, e) = std::inner_product(delta.data, delta.data + delta.cols, output.a.row(slot), 0.0F);
      kernels::combine(row_of(output.delta, slot), p_(r, e), delta, 0, delta);
    }
    output.slice(slots).backward_activation();
    expert.backward(pass_of(e, pass), slots, thread);
  }

  Dense gate_;
  size_t count_;  // of experts
  size_t top_k_;
  float balance_;
  LayerBuffers logits_;
  View p_;
  View dp_;     // ∂L/∂p
  View mask_;   // 1 for each row's top k experts
  View loads_;  // for a recorder
  View gate_by_neuron_;
  double balance_loss_ = 0;

  std::vector<Expert> experts_;
  bool runs_in_turn_ = false;
  std::vector<Route> routes_;           // k for each row
  std::vector<size_t> slot_rows_;       // the row in each slot
  std::vector<size_t> slot_positions_;  // that row's index in the batch
  std::vector<size_t> starts_;          // each expert's first slot
  std::vector<double> routed_rows_;     // to each expert; in training, over all the MPI ranks
};

}  // namespace

StagePtr make_stage(const Mixture& mixture, const StageSite& site) {
  return std::make_unique<MixtureStage>(mixture, site);
}

}  // namespace workings
