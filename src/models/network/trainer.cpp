#include "models/network/trainer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "models/network/edges.h"

namespace workings {
namespace {

constexpr size_t epoch_limit = 1000;  // for each of a KAN's grids
constexpr std::array<size_t, 3> regrid_epochs{16, 32, 64};
constexpr double validation_fraction = 0.1;
// With fewer, a validation loss is too noisy, and the training loss is watched instead.
constexpr size_t least_rows_to_validate = 50;

bool stops_early(const NetworkOptions& options) {
  return !options.epochs || options.early_stopping;
}

Split split_for_validation(const Examples& examples, const Rows& rows,
                           const NetworkOptions& options, uint64_t seed) {
  if (!stops_early(options) || rows.size() < least_rows_to_validate) return {rows, {}};
  return split_rows(rows, RowLabels::of(examples), validation_fraction,
                    Random(seed, Stream::validation));
}

UpdateRule rule_for(const NetworkOptions& options) {
  const UpdateRule usual;
  return {.optimizer = options.optimizer,
          .l1 = options.l1,
          .weight_decay = options.weight_decay.value_or(0),
          .doubles_output_l2 = options.doubles_output_l2,
          .epsilon_in_root = options.epsilon_in_root,
          .nesterov = options.nesterov,
          .momentum = options.momentum.value_or(usual.momentum),
          .adam_decay = options.adam_decay.value_or(usual.adam_decay)};
}

}  // namespace

Trainer::Trainer(Network start, const Examples& examples, const Rows& rows,
                 const NetworkOptions& options, uint64_t seed, Device device,
                 const Rows* validation)
    : options_(options),
      seed_(seed),
      device_(device),
      examples_(examples),
      network_(std::move(start)),
      rows_(validation != nullptr ? Split{rows, *validation}
                                  : split_for_validation(examples, rows, options, seed)),
      batch_rows_(std::min(options.batch.value_or(BatchSize{}).rows, rows_.train.size())),
      joins_last_row_(network_.has_batch_norm() && rows_.train.size() % batch_rows_ == 1),
      rule_(rule_for(options)),
      order_(rows_.train) {
  if (stops_early(options)) early_stopping_.emplace(steps_per_epoch(), options);
  if (options.averages_weights) average_.emplace(network_, steps_per_epoch());
  if ((!options.grid.empty() || options.prune > 0) &&
      !std::ranges::all_of(network_.layers(), [](const Layer& layer) { return layer.as<Kan>(); })) {
    throw Error(tr("--grid and --prune need a network of KAN layers alone"));
  }
  if (!options.grid.empty()) due_regrid_ = options.grid[0];
  reset_optimizer();
}

double Trainer::bytes_needed(size_t size, Optimizer optimizer) {
  // Gradients, the optimizer's state, the best network and the result.
  constexpr size_t copies = 5;
  return static_cast<double>(copies * size * sizeof(float)) +
         (optimizer == Optimizer::lbfgs ? Lbfgs::bytes_needed(size) : 0);
}

void Trainer::reset_optimizer() {
  const size_t size = network_.parameters().size();
  require_memory(bytes_needed(size, options_.optimizer));
  optimizer_.velocity.assign(keeps_velocity(options_.optimizer) ? size : 0, 0);
  optimizer_.squares.assign(keeps_squares(options_.optimizer) ? size : 0, 0);
  backend_ = (device_ == Device::cpu ? make_cpu_backend : make_gpu_backend)(
      {network_, optimizer_, examples_, batch_rows_ + (joins_last_row_ ? 1 : 0)});
  learning_rate_ = options_.rate.value_or(0);
  updates_ = 0;
}

void Trainer::set_optimizer_state(const OptimizerState& state) {
  for (const auto& [from, to] :
       {std::pair{&state.velocity, &optimizer_.velocity}, {&state.squares, &optimizer_.squares}}) {
    if (from->empty()) continue;
    if (from->size() != to->size())
      throw Error(tr("the optimizer {0} keeps no such state", name_of(options_.optimizer)));
    *to = *from;
  }
  backend_->send();
}

void Trainer::regrid_if_due() {
  if (const std::optional<size_t> intervals = std::exchange(due_regrid_, {})) {
    const bool from_best = *intervals > 0 && has_best();
    network_ = regrid(from_best ? *early_stopping_->best() : network_, examples_.features,
                      rows_.train, *intervals, *examples_.communicator);
    lbfgs_.reset();
    if (*intervals > 0) reset_optimizer();
  }
}

const Network& Trainer::ready_network() {
  regrid_if_due();
  return network();
}

void Trainer::step(Recorder* recorder) {
  assert(recorder == nullptr || device_ == Device::cpu);
  regrid_if_due();
  take_batch();
  ++steps_;
  ++updates_;
  rule_.l2 = options_.l2 + options_.alpha.value_or(0) /
                               (static_cast<double>(batch_.size()) * examples_.mean_weight);
  if (recorder != nullptr) record_state("", *recorder);
  const double loss =
      options_.optimizer == Optimizer::lbfgs ? lbfgs_step(recorder) : first_order_step(recorder);
  if (average_ && average_->weight_at(steps_) > 0) average_->update(network(), steps_);
  if (recorder != nullptr) record_state("new_", *recorder);
  require_finite(std::isfinite(loss));

  epoch_rows_ += batch_.size();
  epoch_loss_ +=
      (loss - epoch_loss_) * static_cast<double>(batch_.size()) / static_cast<double>(epoch_rows_);
  if (epoch_rows_ == order_.size()) end_epoch();
}

void Trainer::shuffle_rows() {
  if (options_.no_shuffle || batch_rows_ >= order_.size()) return;
  std::ranges::copy(rows_.train, order_.begin());
  Random(seed_, Stream::batches, epochs_).shuffle(std::span(order_));
}

void Trainer::take_batch() {
  if (epoch_rows_ == 0) shuffle_rows();
  const size_t left = order_.size() - epoch_rows_;
  batch_ = std::span(order_).subspan(
      epoch_rows_, left <= batch_rows_ + (joins_last_row_ ? 1 : 0) ? left : batch_rows_);
}

double Trainer::first_order_step(Recorder* recorder) {
  rule_.learning_rate = learning_rate_;
  if (options_.schedule == Schedule::linear && options_.epochs) {
    rule_.learning_rate *= 1 - static_cast<double>(steps_ - 1) /
                                   static_cast<double>(*options_.epochs * steps_per_epoch());
  }
  if (rule_.optimizer == Optimizer::adam) rule_.set_step(updates_);
  if (options_.epsilon) rule_.epsilon = *options_.epsilon / std::sqrt(rule_.squares_correction);
  return backend_->step(batch_, dropout_seed(), rule_, recorder);
}

double Trainer::lbfgs_step(Recorder* recorder) {
  Buffer& parameters = network_.parameters();
  const std::vector<TrainedSpan> spans = network_.trained_spans();
  const auto move_to = [&](const Lbfgs::Vector& point) {
    backend_->fetch();
    for (const auto [span, penalised] : spans) {
      for (size_t i = span.begin; i < span.end; ++i) parameters[i] = static_cast<float>(point[i]);
    }
    backend_->send();
  };
  const auto risk = [&](const Lbfgs::Vector& point, Lbfgs::Vector& gradient) {
    move_to(point);
    double value = backend_->differentiate(batch_, dropout_seed(), nullptr);
    const Buffer& gradients = backend_->gradients();
    for (const auto [span, penalised] : spans) {
      const double own = span.begin < network_.output_offset() ? rule_.l2 : rule_.output_l2();
      const double l2 = penalised ? own : 0;
      for (size_t i = span.begin; i < span.end; ++i) {
        gradient[i] = gradients[i] + l2 * point[i];
        value += l2 * point[i] * point[i] / 2;
      }
    }
    return value;
  };
  if (recorder != nullptr) backend_->differentiate(batch_, dropout_seed(), recorder);
  if (!lbfgs_) {
    lbfgs_.emplace(Lbfgs::Vector(parameters.begin(), parameters.end()), risk);
  } else if (network_.any_layer([](const Layer& layer) { return layer.dropout > 0; })) {
    lbfgs_->evaluate_again(risk);  // each step has new dropout masks
  }
  has_converged_ = !lbfgs_->step(risk);
  // The last point tried is the one taken, and its statistics are those of all the rows.
  if (!has_converged_) backend_->adopt_statistics();
  move_to(lbfgs_->point());
  rule_.learning_rate = lbfgs_->last_length();
  if (recorder != nullptr) {
    const Lbfgs::Vector& direction = lbfgs_->last_direction();
    recorder->keep("direction", Buffer(direction.begin(), direction.end()));
  }
  return lbfgs_->value();
}

void Trainer::record_state(const std::string& prefix, Recorder& recorder) const {
  recorder.keep(prefix + "parameters", network_.parameters());
  if (!optimizer_.velocity.empty()) recorder.keep(prefix + "velocity", optimizer_.velocity);
  if (!optimizer_.squares.empty()) recorder.keep(prefix + "squares", optimizer_.squares);
  if (average_) recorder.keep(prefix + "average", average_->network().parameters());
}

void Trainer::end_epoch() {
  // ReLU turns NaN into 0, so a finite loss does not prove that the weights are finite.
  require_finite(
      std::ranges::all_of(network().parameters(), [](float w) { return std::isfinite(w); }));
  stopped_ = check_stopping();
  epoch_rows_ = 0;
  ++epochs_;
  ++grid_epochs_;
  if (options_.grid.empty()) return;
  if (stopped_ && ++grid_ < options_.grid.size()) {
    stopped_.reset();
    grid_epochs_ = 0;
    due_regrid_ = options_.grid[grid_];
    if (early_stopping_) early_stopping_->renew_patience();
  } else if (grid_ == 0 && std::ranges::count(regrid_epochs, grid_epochs_) > 0) {
    // The hidden layers' ranges change most in the first epochs, so the grids are refitted then.
    if (2 * grid_epochs_ <= options_.epochs.value_or(epoch_limit)) due_regrid_ = 0;
  }
}

double Trainer::loss_of_model(const Rows& rows) {
  if (!average_) return backend_->mean_loss(rows);
  const auto exchange = [&] {
    backend_->fetch();
    std::ranges::swap_ranges(network_.parameters(), average_->network().parameters());
    backend_->send();
  };
  exchange();
  const double loss = backend_->mean_loss(rows);
  exchange();
  return loss;
}

std::optional<Stopped> Trainer::check_stopping() {
  if (early_stopping_) {
    const bool validates = !rows_.held_out.empty();
    const double loss = loss_of_model(validates ? rows_.held_out : rows_.train);
    require_finite(std::isfinite(loss));
    if (validates) validation_loss_ = loss;
    const double watched =
        validates && watched_loss_
            ? watched_loss_(model().predict(examples_.features, rows_.held_out), rows_.held_out)
            : NAN;
    const auto advice =
        early_stopping_->after_epoch(std::isnan(watched) ? loss : watched, model(), steps_);
    if (advice == EarlyStopping::Advice::reduce_learning_rate) learning_rate_ /= 2;
    if (advice == EarlyStopping::Advice::stop)
      return validates ? Stopped::early_stopping : Stopped::converged;
  }
  if (has_converged_) return Stopped::converged;
  if (!options_.epochs)
    return grid_epochs_ + 1 == epoch_limit ? std::optional(Stopped::epoch_limit) : std::nullopt;
  const size_t last =
      shard_range(*options_.epochs, grid_, std::max<size_t>(1, options_.grid.size())).end;
  return epochs_ + 1 >= last ? std::optional(Stopped::epochs) : std::nullopt;
}

void Trainer::require_finite(bool finite) const {
  if (finite) return;
  throw Error(
      tr("training diverged in epoch {0}: the loss is no longer a finite number. Try a "
         "lower --lr{?, or --scale robust}",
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

double Trainer::risk() const {
  if (options_.optimizer == Optimizer::lbfgs) return epoch_loss_;
  double sum = 0;
  for (const auto [span, penalised] : network_.trained_spans()) {
    if (!penalised) continue;
    const float* first = &network().parameters()[span.begin];
    const bool is_doubled = rule_.doubles_output_l2 && span.begin >= network_.output_offset();
    sum +=
        (is_doubled ? 2 : 1) * std::transform_reduce(first, first + span.size(), 0.0, std::plus(),
                                                     [](double w) { return w * w; });
  }
  const double weight = static_cast<double>(order_.size()) * examples_.mean_weight;
  const double alphas = options_.alpha.value_or(0) * static_cast<double>(steps_per_epoch());
  return epoch_loss_ + (options_.l2 + alphas / weight) * sum / 2;
}

Network Trainer::pruned(const Network& network) const {
  return options_.prune > 0 ? prune(network, examples_.features, rows_.train, options_.prune)
                            : network;
}

}  // namespace workings
