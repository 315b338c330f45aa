#include "models/network/rbm.h"

#include <cmath>

#include "base/error.h"
#include "base/flush_denormals.h"
#include "kernels/gather.h"

namespace workings {
namespace {

constexpr size_t batch_size = 64;
constexpr size_t least_epochs = 10;
constexpr size_t least_steps = 1000;
// A Gaussian unit's reconstruction has no bound, so it needs smaller steps.
constexpr double binary_rate = 0.05;
constexpr double gaussian_rate = 0.005;

// Calls `use(first row, those rows' features)`.
void for_batches(const Features& features, std::span<const Row> rows,
                 FunctionRef<void(size_t, ConstView)> use) {
  Matrix x(batch_size, feature_count(features));
  for (size_t first = 0; first < rows.size(); first += batch_size) {
    const View batch = x.view().slice({0, std::min(batch_size, rows.size() - first)});
    kernels::gather(features, rows.subspan(first, batch.rows), batch);
    use(first, batch);
  }
}

}  // namespace

Rbm::Rbm(const Dense& layer, bool binary, size_t batch_rows)
    : offset_(layer.offset),
      up_{layer.inputs, layer.outputs, layer.has_bias, Activation::sigmoid},
      visible_(binary ? Activation::sigmoid : Activation::identity),
      down_(layer.outputs, layer.inputs),
      inputs_(2 * batch_rows, layer.inputs),
      hidden_(2 * batch_rows, layer.outputs),
      draws_(batch_rows, layer.outputs),
      sample_(batch_rows, layer.outputs),
      gradients_(layer.size()),
      velocity_(layer.size()),
      visible_bias_(padded(layer.inputs)),
      visible_gradient_(visible_bias_),
      visible_velocity_(visible_bias_),
      factors_(padded(layer.outputs)) {}

void Rbm::step(ConstView x, uint64_t seed, const UpdateRule& rule, float* parameters,
               Recorder* recorder) {
  const FlushDenormals flush;
  float* own = parameters + offset_;
  const Range data{0, x.rows};
  const Range reconstructed{x.rows, 2 * x.rows};
  const View x_back = inputs_.view().slice(reconstructed);
  const View h = hidden_.view().slice(data);
  const View h_back = hidden_.view().slice(reconstructed);
  const View draws = draws_.view().slice(data);
  const View sample = sample_.view().slice(data);
  std::ranges::copy(x.storage(), inputs_.view().data);

  // One step of Gibbs sampling: sample the hidden units, reconstruct x, and compute h again.
  up_.forward(own, x, {.a = h});
  kernels::draw_uniform(seed, 0, draws);
  kernels::bernoulli_mask(sample, draws, h, 1);
  kernels::transpose(up_.weights(own), down_.view());
  kernels::product(kernels::as_is(sample), down_.view(), x_back,
                   {.bias = visible_bias_.data(), .activation = visible_});
  up_.forward(own, x_back, {.a = h_back});
  if (recorder != nullptr) {
    for (const auto& [name, view] : {std::pair<const char*, ConstView>{"x", x},
                                     {"h", h},
                                     {"draws", draws},
                                     {"sample", sample},
                                     {"x_back", x_back},
                                     {"h_back", h_back}})
      recorder->keep(name, view);
  }

  // The gradient is the mean of h′x′ᵀ − hxᵀ: one product, once each half of h has been
  // multiplied by ∓1/n.
  const float inverse_rows = 1 / static_cast<float>(x.rows);
  for (const auto& [half, factor] : {std::pair{h, -inverse_rows}, {h_back, inverse_rows}}) {
    std::fill_n(factors_.begin(), up_.outputs, factor);
    kernels::rescale_columns(half, half, {.factors = factors_.data()});
  }
  const ConstView both = hidden_.view().slice({0, reconstructed.end});
  up_.gradient(inputs_.view(), both, {0, up_.inputs}, gradients_.data());
  if (up_.has_bias) up_.gradient({}, both, {up_.inputs, up_.inputs + 1}, gradients_.data());
  kernels::combine(x_back, inverse_rows, x_back, -inverse_rows, x);
  kernels::column_sums(x_back, visible_gradient_.data());
  kernels::update(rule, {{own, up_.size()}, gradients_.data(), velocity_.data(), nullptr});
  kernels::update(rule,
                  {visible_bias_, visible_gradient_.data(), visible_velocity_.data(), nullptr});
  if (recorder == nullptr) return;
  recorder->keep("gradients", gradients_);
  recorder->keep("new_parameters", std::span(own, up_.size()));
}

bool suits_binary_units(const Features& features, const Rows& rows) {
  bool suits = true;
  for_batches(features, rows, [&](size_t, ConstView x) {
    for (size_t r = 0; r < x.rows && suits; ++r)
      suits = std::all_of(x.row(r), x.row(r) + x.cols, [](float v) { return v >= 0 && v <= 1; });
  });
  return suits;
}

void pretrain(Network& network, const Features& features, const Rows& rows, uint64_t seed,
              const ProgressListener& listener) {
  const size_t layers = network.layers().size() - 1;
  const size_t epochs =
      std::max(least_epochs, divide_up(least_steps, divide_up(rows.size(), batch_size)));
  float* parameters = network.parameters().data();
  Features below;
  Rows order = rows;
  for (size_t l = 0; l < layers; ++l) {
    const Dense& layer = *network.layers()[l].without_skip().as<Dense>();
    const Features& input = l == 0 ? features : below;
    const bool binary = suits_binary_units(input, order);
    const UpdateRule rule{Optimizer::momentum, binary ? binary_rate : gaussian_rate};
    Rbm rbm(layer, binary, batch_size);
    Random random(seed, Stream::pretraining, l);
    for (size_t epoch = 0; epoch < epochs; ++epoch) {
      random.shuffle(std::span(order));
      for_batches(input, order, [&](size_t, ConstView x) {
        rbm.step(x, random.bits(), rule, parameters);
        if (listener)
          listener({.fraction = static_cast<double>(l * epochs + epoch) /
                                static_cast<double>(layers * epochs)});
      });
    }
    if (!std::ranges::all_of(network.parameters(), [](float w) { return std::isfinite(w); })) {
      throw Error(tr("pretraining diverged in layer {0}. Try --scale minmax", l + 1));
    }
    Matrix above(order.size(), layer.outputs);
    for_batches(input, order, [&](size_t first, ConstView x) {
      layer.forward(parameters, x, {.a = above.view().slice({first, first + x.rows})});
    });
    below = std::move(above);
    order = all_rows(order.size());
  }
}

}  // namespace workings
