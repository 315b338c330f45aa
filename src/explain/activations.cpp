#include "explain/activations.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sheet/layout.h"

namespace workings {
namespace {

constexpr double far_from_zero = 30;

Formula exp_of(Formula x) { return apply(Op::exp, std::move(x)); }

Formula by_sign(const Formula& z, Formula if_positive, Formula otherwise) {
  return {Op::if_positive, {z, std::move(if_positive), std::move(otherwise)}};
}

Formula sigmoid(const Formula& z, double near) {
  return near < -far_from_zero ? exp_of(z) / (1 + exp_of(z)) : 1 / (1 + exp_of(-z));
}

Formula gelu_tanh(const Formula& z) {
  return apply(Op::tanh, gelu_slope * (z + gelu_cubic * Formula(Op::power, {z, 3})));
}

}  // namespace

ActivationWords words_for(Activation activation) {
  switch (activation) {
    case Activation::step:
      return {tr("step"), "# step", tr("A step gives 1 for a positive sum, and otherwise 0."),
              eq("step")};
    case Activation::sigmoid:
      return {"sigmoid", "nn.Sigmoid()",
              tr("The sigmoid squeezes each sum into the range from 0 to 1."), eq("sigmoid")};
    case Activation::tanh:
      return {"tanh", "nn.Tanh()", tr("tanh squeezes each sum into the range from −1 to 1."),
              eq("tanh")};
    case Activation::softplus:
      return {"softplus", "nn.Softplus()",
              tr("Softplus is a smooth ReLU: near 0 for a negative sum, and near the sum for a "
                 "positive one."),
              eq("softplus")};
    case Activation::relu:
      return {"ReLU", "nn.ReLU()",
              tr("ReLU keeps a positive sum, and turns any other into 0: that neuron is inactive."),
              eq("relu")};
    case Activation::leaky_relu:
      return {"leaky ReLU", "nn.LeakyReLU()",
              tr("Leaky ReLU keeps a positive sum, and a hundredth of any other."),
              eq("leaky_relu")};
    case Activation::elu:
      return {"ELU", "nn.ELU()", tr("ELU keeps a positive sum, and bends any other towards −1."),
              eq("elu")};
    case Activation::selu:
      return {"SELU", "nn.SELU()",
              tr("SELU is ELU with two constants that keep a deep network's activations near mean "
                 "0 and variance 1."),
              eq("selu")};
    case Activation::gelu:
      return {"GELU", "nn.GELU()",
              tr("GELU multiplies each sum z by Φ(z), the probability that a standard normal "
                 "number is below z."),
              eq("gelu")};
    case Activation::gelu_tanh:
      return {"GELU", "nn.GELU(\"tanh\")",
              tr("GELU is a smooth ReLU: near 0 for a negative sum, and near the sum for a "
                 "positive one. This is its approximation by tanh, which GPT-2 uses."),
              eq("gelu_tanh")};
    case Activation::swish:
      return {"Swish", "nn.SiLU()", tr("Swish multiplies each sum by its own sigmoid."),
              eq("swish")};
    case Activation::identity: break;
  }
  return {tr("identity"), "", tr("This layer has no activation, so each sum passes unchanged."),
          eq("activation")};
}

Formula activation_formula(Activation activation, const Formula& z, double near) {
  switch (activation) {
    case Activation::step: return by_sign(z, 1, 0);
    case Activation::sigmoid: return sigmoid(z, near);
    case Activation::tanh: return apply(Op::tanh, z);
    case Activation::softplus:
      return near > far_from_zero ? z + apply(Op::ln, 1 + exp_of(-z))
                                  : apply(Op::ln, 1 + exp_of(z));
    case Activation::relu: return {Op::max, {0, z}};
    case Activation::leaky_relu: return by_sign(z, z, leaky_relu_slope * z);
    case Activation::elu: return by_sign(z, z, exp_of(z) - 1);
    case Activation::selu: return selu_scale * by_sign(z, z, selu_alpha * (exp_of(z) - 1));
    case Activation::gelu: return z * apply(Op::normal_cdf, z);
    case Activation::gelu_tanh: return z * (1 + gelu_tanh(z)) / 2;
    case Activation::swish:
      return near < -far_from_zero ? z * sigmoid(z, near) : z / (1 + exp_of(-z));
    case Activation::identity: break;
  }
  return z;
}

Formula derivative_formula(Activation activation, const Formula& z, const Formula& a, double near) {
  switch (activation) {
    case Activation::step: return 0;
    case Activation::sigmoid: return a * (1 - a);
    case Activation::tanh: return 1 - squared(a);
    case Activation::softplus: return sigmoid(z, near);
    case Activation::relu: return by_sign(z, 1, 0);
    case Activation::leaky_relu: return by_sign(z, 1, leaky_relu_slope);
    case Activation::elu: return by_sign(z, 1, a + 1);
    case Activation::selu: return by_sign(z, selu_scale, a + Formula(selu_scale) * selu_alpha);
    case Activation::gelu:
      return apply(Op::normal_cdf, z) +
             z * exp_of(-squared(z) / 2) / std::sqrt(2 * std::numbers::pi);
    case Activation::gelu_tanh:
      return (1 + gelu_tanh(z)) / 2 +
             z / 2 * (1 - squared(gelu_tanh(z))) * gelu_slope * (1 + 3 * gelu_cubic * squared(z));
    case Activation::swish: return a + (1 - a) * sigmoid(z, near);
    case Activation::identity: break;
  }
  return 1;
}

Plot activation_plot(const Worksheet& sheet, Activation activation, GridRef z, GridRef a) {
  Series dots{Mark::dots};
  double reach = 2;
  for (size_t i = 0; i < sheet[z].cells.size(); ++i) {
    dots.points.emplace_back(CellId{z.index, i}, CellId{a.index, i});
    reach = std::max(reach, std::floor(std::abs(sheet[z].cells[i].value)) + 1);
  }
  Plot plot{
      .title = words_for(activation).name,
      .x = {-reach, reach},
      .y = {0, 1},
      .height = std::clamp(
          static_cast<double>(sheet[z].rows.size()) * on_screen.cell_height / plot_unit, 2.0, 4.0)};
  Series curve;
  for (int i = -32; i <= 32; ++i) {
    const double x = reach * i / 32;
    const double y = sheet.evaluate(activation_formula(activation, x, x)).value;
    curve.points.emplace_back(x, y);
    plot.y = {std::min(plot.y.low, y), std::max(plot.y.high, std::round(y))};
  }
  plot.series = {curve, dots};
  return plot;
}

}  // namespace workings
