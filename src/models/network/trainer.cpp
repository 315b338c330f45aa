#include "models/network/trainer.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace workings {
namespace {

constexpr size_t epoch_limit = 1000;
constexpr double validation_fraction = 0.1;
// With fewer, a validation loss is noise, and the training loss is watched instead.
constexpr size_t least_rows_to_validate = 50;

bool stops_early(const NetworkOptions& options) {
  return !options.epochs || options.early_stopping;
}

Split split_for_validation(const Examples& examples, const Rows& rows,
                           const NetworkOptions& options, uint64_t seed) {
  if (!stops_early(options) || rows.size() < least_rows_to_validate) return {rows, {}};
  return split_rows(rows, examples.targets, examples.task, validation_fraction,
                    Random(seed, Stream::validation));
}

float* part_of(Buffer& state, const Slice& slice) {
  return state.empty() ? nullptr : &state[slice.span.begin];
}

}  // namespace

Trainer::Trainer(Network start, const Examples& examples, const Rows& rows,
                 const NetworkOptions& options, uint64_t seed)
    : options_(options),
      seed_(seed),
      network_(std::move(start)),
      rows_(split_for_validation(examples, rows, options, seed)),
      batch_rows_(std::min(options.batch.value_or(BatchSize{}).rows, rows_.kept.size())),
      backprop_(network_, examples, batch_rows_),
      rate_(options.rate.value_or(0)),
      rule_{.optimizer = options.optimizer,
            .l1 = options.l1,
            .l2 = options.l2,
            .epsilon_in_root = options.epsilon_in_root},
      velocity_(keeps_velocity(options.optimizer) ? network_.parameters().size() : 0),
      squares_(keeps_squares(options.optimizer) ? network_.parameters().size() : 0),
      order_(rows_.kept) {
  if (stops_early(options)) early_stopping_.emplace(steps_per_epoch());
}

void Trainer::step(Recorder* recorder) {
  take_batch();
  ++steps_;
  if (recorder != nullptr) record_state("", *recorder);
  const double loss =
      options_.optimizer == Optimizer::lbfgs ? lbfgs_step(recorder) : first_order_step(recorder);
  if (recorder != nullptr) record_state("new_", *recorder);
  require_finite(std::isfinite(loss));

  epoch_rows_ += batch_.size();
  epoch_loss_ +=
      (loss - epoch_loss_) * static_cast<double>(batch_.size()) / static_cast<double>(epoch_rows_);
  if (epoch_rows_ == order_.size()) end_epoch();
}

void Trainer::take_batch() {
  if (epoch_rows_ == 0 && !options_.no_shuffle && batch_rows_ < order_.size()) {
    std::ranges::copy(rows_.kept, order_.begin());
    Random(seed_, Stream::batches, epochs_).shuffle(std::span(order_));
  }
  batch_ =
      std::span(order_).subspan(epoch_rows_, std::min(batch_rows_, order_.size() - epoch_rows_));
}

double Trainer::first_order_step(Recorder* recorder) {
  rule_.rate = rate_;
  if (rule_.optimizer == Optimizer::adam) {
    rule_.velocity_correction = 1 - std::pow(UpdateRule::momentum, steps_);
    rule_.squares_correction = 1 - std::pow(UpdateRule::adam_decay, steps_);
  }
  UpdateRule bias_rule = rule_;
  bias_rule.l1 = bias_rule.l2 = 0;
  const auto update = [&](const Slice& slice) {
    kernels::update(slice.is_bias ? bias_rule : rule_,
                    {.parameters = {part_of(network_.parameters(), slice), slice.span.size()},
                     .gradients = &backprop_.gradients()[slice.span.begin],
                     .velocity = part_of(velocity_, slice),
                     .squares = part_of(squares_, slice)});
  };
  const double loss = backprop_.run(batch_, update, recorder);
  if (recorder != nullptr) recorder->keep("gradients", backprop_.gradients());
  return loss;
}

double Trainer::lbfgs_step(Recorder* recorder) {
  Buffer& parameters = network_.parameters();
  const auto no_update = [](const Slice&) {};
  if (recorder != nullptr) {
    backprop_.run(batch_, no_update, recorder);
    recorder->keep("gradients", backprop_.gradients());
  }
  const auto move_to = [&](const Lbfgs::Vector& point) {
    std::ranges::transform(point, parameters.begin(),
                           [](double x) { return static_cast<float>(x); });
  };
  const auto risk = [&](const Lbfgs::Vector& point, Lbfgs::Vector& gradient) {
    move_to(point);
    double value = backprop_.run(batch_, no_update);
    for (const Slice& slice : backprop_.slices()) {
      const double l2 = slice.is_bias ? 0 : options_.l2;
      for (size_t i = slice.span.begin; i < slice.span.end; ++i) {
        gradient[i] = backprop_.gradients()[i] + l2 * point[i];
        value += l2 * point[i] * point[i] / 2;
      }
    }
    return value;
  };
  if (!lbfgs_) lbfgs_.emplace(Lbfgs::Vector(parameters.begin(), parameters.end()), risk);
  if (!lbfgs_->step(risk)) stopped_ = Stopped::converged;
  move_to(lbfgs_->point());
  rule_.rate = lbfgs_->last_length();
  if (recorder != nullptr) {
    const Lbfgs::Vector& direction = lbfgs_->last_direction();
    recorder->keep("direction", Buffer(direction.begin(), direction.end()));
  }
  return lbfgs_->value();
}

void Trainer::record_state(const std::string& prefix, Recorder& recorder) const {
  recorder.keep(prefix + "parameters", network_.parameters());
  if (!velocity_.empty()) recorder.keep(prefix + "velocity", velocity_);
  if (!squares_.empty()) recorder.keep(prefix + "squares", squares_);
}

void Trainer::end_epoch() {
  // ReLU turns NaN into 0, so a finite loss does not vouch for the weights.
  require_finite(
      std::ranges::all_of(network_.parameters(), [](float w) { return std::isfinite(w); }));
  if (early_stopping_) {
    const bool validates = !rows_.set_aside.empty();
    const double loss = backprop_.mean_loss(validates ? rows_.set_aside : rows_.kept);
    require_finite(std::isfinite(loss));
    if (validates) validation_loss_ = loss;
    const auto advice = early_stopping_->after_epoch(loss, network_.parameters(), steps_);
    if (advice == EarlyStopping::Advice::slow_down) rate_ /= 2;
    if (advice == EarlyStopping::Advice::stop) {
      stopped_ = validates ? Stopped::early_stopping : Stopped::converged;
    }
  }
  epoch_rows_ = 0;
  if (++epochs_ == options_.epochs.value_or(epoch_limit) && !stopped_) {
    stopped_ = options_.epochs ? Stopped::epochs : Stopped::epoch_limit;
  }
}

void Trainer::require_finite(bool finite) const {
  if (finite) return;
  throw Error(
      tr("training diverged in epoch {0}: the loss is no longer a finite number. Try a "
         "lower --lr, or --scale zscore",
         epochs_ + 1));
}

Progress Trainer::progress() const {
  // Where no number of epochs was set, the end is not known, and the bar shows the current epoch.
  const size_t span = options_.epochs.value_or(1) * steps_per_epoch();
  return {.epoch = divide_up(steps_, steps_per_epoch()),
          .epochs = options_.epochs,
          .fraction = static_cast<double>((steps_ - 1) % span + 1) / static_cast<double>(span),
          .loss = epoch_loss_,
          .validation_loss = validation_loss_};
}

Network Trainer::result() const {
  Network network = network_;
  if (early_stopping_) network.parameters() = early_stopping_->best_parameters();
  return network;
}

}  // namespace workings
