#include "course/demos/demos.h"
#include "explain/activations.h"
#include "kernels/loss.h"
#include "kernels/product.h"
#include "sheet/chart.h"

namespace workings {

Section activation_demo(const std::vector<Activation>& activations) {
  constexpr size_t points = 128;
  constexpr float reach = 4;
  const auto z_of = [&](size_t i) {
    return reach * (2 * (static_cast<float>(i) + 0.5F) / points - 1);
  };
  std::vector<Plot> plots;
  for (const Activation activation : activations) {
    Matrix values(1, points);
    Matrix derivatives(1, points);
    for (size_t i = 0; i < points; ++i) values(0, i) = z_of(i);
    std::ranges::fill(derivatives.view().storage(), 1.0F);  // the kernel leaves out the identity's
    kernels::activate_in_place(values.view(),
                               {.activation = activation, .derivatives = derivatives.view()});
    std::vector<Series> series{{Mark::trace, {}, 1, "φ(z)"},
                               {Mark::trace, {}, 2, tr("derivative φ′(z)")}};
    for (size_t i = 0; i < points; ++i) {
      add_point(series[0], z_of(i), values(0, i));
      add_point(series[1], z_of(i), derivatives(0, i));
    }
    Plot& plot = plots.emplace_back(chart("z", {}, std::move(series)));
    plot.title = words_for(activation).name;
    plot.width = 6.5;
    plot.height = 5.5;
  }
  return gallery(std::move(plots), activations.size() == 4 ? 2 : 3);
}

// The target is 1. The cross-entropy's is the first of two classes, whose other logit is 0.
Section loss_function_demo(const std::vector<Loss>& losses) {
  constexpr size_t points = 128;
  constexpr float reach = 3;
  std::vector<Plot> plots;
  for (const Loss loss : losses) {
    const bool classifies = loss == Loss::cross_entropy;
    Matrix outputs(points, classifies ? 2 : 1);
    Matrix targets = outputs;
    Matrix predictions = outputs;
    Matrix gradients = outputs;
    for (size_t i = 0; i < points; ++i) {
      const float along = (static_cast<float>(i) + 0.5F) / points;
      outputs(i, 0) = classifies ? std::log(along / (1 - along)) : 1 + reach * (2 * along - 1);
      targets(i, 0) = 1;
    }
    const std::vector<float> weights(points, 1);
    std::vector<float> values(points);
    kernels::loss_and_gradient(loss, {outputs.view(), targets.view(), weights.data(),
                                      predictions.view(), gradients.view(), values.data()});
    std::vector<Series> series{{Mark::trace, {}, 1, tr("loss L")},
                               {Mark::trace, {}, 2, tr("gradient δ")}};
    for (size_t i = 0; i < points; ++i) {
      const double x = classifies ? predictions(i, 0) : predictions(i, 0) - 1;
      add_point(series[0], x, values[i]);
      add_point(series[1], x, gradients(i, 0));
    }
    Plot& plot = plots.emplace_back(
        chart(classifies ? tr("probability of the true class") : "ŷ − y", {}, std::move(series)));
    plot.title = classifies               ? tr("cross-entropy")
                 : loss == Loss::squared  ? tr("squared loss")
                 : loss == Loss::absolute ? tr("absolute loss")
                                          : name_of(loss);
    plot.width = 9;
    plot.height = 7.5;
  }
  return gallery(std::move(plots), 3);
}

}  // namespace workings
