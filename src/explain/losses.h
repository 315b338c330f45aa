#pragma once

#include "base/text.h"
#include "kernels/loss.h"
#include "sheet/equation.h"
#include "sheet/formula.h"

// Each loss in words and as formulas of the output ŷ and the target y.
namespace workings {

Text loss_caption(LossFunction loss);
Equation loss_equation(LossFunction loss);
Text gradient_caption(LossFunction loss);

// For a loss with a single output.
Formula loss_formula(LossFunction loss, const Formula& y_hat, const Formula& y);
Formula gradient_formula(LossFunction loss, const Formula& y_hat, const Formula& y);

}  // namespace workings
