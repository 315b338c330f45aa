#include "explain/losses.h"

namespace workings {

Text loss_caption(LossFunction loss) {
  switch (loss.kind) {
    case Loss::cross_entropy:
      return tr(
          "The label becomes a one-hot target y, which picks out the probability of "
          "the right class. The cross-entropy loss is −ln of it: 0 if the network "
          "is sure and right, and larger the more it doubts.");
    case Loss::absolute:
      return tr(
          "The label becomes the target y. The loss is the absolute error between ŷ and y, "
          "which is lowest on average at the median.");
    case Loss::quantile:
      return tr(
          "The label becomes the target y. The pinball loss costs {0} for each unit that ŷ "
          "is too low, and {1} for each unit that it is too high.",
          loss.quantile, 1 - loss.quantile);
    case Loss::poisson:
      return tr(
          "The label becomes the target y, and ŷ is the logarithm of its predicted mean. The "
          "loss is half the Poisson deviance: exp(ŷ) − y + y × (ln y − ŷ).");
    case Loss::gamma:
      return tr(
          "The label becomes the target y, and ŷ is the logarithm of its predicted mean. The "
          "loss is half the gamma deviance: y × exp(−ŷ) − 1 − (ln y − ŷ).");
    case Loss::squared: break;
  }
  return tr("The label becomes the target y. The loss is half the squared error between ŷ and y.");
}

Equation loss_equation(LossFunction loss) {
  switch (loss.kind) {
    case Loss::cross_entropy: return eq("cross_entropy");
    case Loss::absolute: return eq("absolute_loss");
    case Loss::quantile: return eq("quantile_loss");
    case Loss::poisson: return eq("poisson_loss");
    case Loss::gamma: return eq("gamma_loss");
    case Loss::squared: break;
  }
  return eq("squared_loss");
}

Text gradient_caption(LossFunction loss) {
  switch (loss.kind) {
    case Loss::cross_entropy:
      return tr(
          "Softmax and cross-entropy together have a simple gradient with respect to "
          "the logits: the prediction minus the target.");
    case Loss::absolute:
    case Loss::quantile:
      return tr(
          "The gradient of this loss depends only on whether ŷ is too high or too low, and "
          "not on how far.");
    case Loss::poisson:
      return tr("The gradient of the Poisson loss is the predicted mean minus the target.");
    case Loss::gamma:
      return tr("The gradient of the gamma loss is 1 minus the target over the predicted mean.");
    case Loss::squared: break;
  }
  return tr("The gradient of the squared loss is the prediction minus the target.");
}

Formula loss_formula(LossFunction loss, const Formula& y_hat, const Formula& y) {
  const Formula log_ratio = apply(Op::ln, y) - y_hat;
  switch (loss.kind) {
    case Loss::absolute: return {Op::max, {y_hat - y, y - y_hat}};
    case Loss::quantile:
      return {Op::max, {(1 - loss.quantile) * (y_hat - y), loss.quantile * (y - y_hat)}};
    case Loss::poisson:
      return {Op::if_positive,
              {y, apply(Op::exp, y_hat) - y + y * log_ratio, apply(Op::exp, y_hat)}};
    case Loss::gamma: return y * apply(Op::exp, -y_hat) - 1 - log_ratio;
    default: return squared(y_hat - y) / 2;
  }
}

Formula gradient_formula(LossFunction loss, const Formula& y_hat, const Formula& y) {
  switch (loss.kind) {
    case Loss::absolute: return {Op::if_positive, {y_hat - y, 1, -1}};
    case Loss::quantile: return {Op::if_positive, {y_hat - y, 1 - loss.quantile, -loss.quantile}};
    case Loss::poisson: return apply(Op::exp, y_hat) - y;
    case Loss::gamma: return 1 - y * apply(Op::exp, -y_hat);
    default: return y_hat - y;
  }
}

}  // namespace workings
