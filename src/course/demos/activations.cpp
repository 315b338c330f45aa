#include "explain/activations.h"

#include "course/demos/demos.h"
#include "kernels/product.h"
#include "sheet/chart.h"

namespace workings {

std::vector<Band> activation_demo(const std::vector<Activation>& activations) {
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

}  // namespace workings
