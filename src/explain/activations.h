#pragma once

#include "kernels/activation.h"
#include "sheet/worksheet.h"

// Each activation as a person would write it.
namespace workings {

struct ActivationWords {
  Text name;
  std::string pytorch;
  Text caption;  // one sentence on what it does
  Equation formula;
};
ActivationWords words_for(Activation activation);

// φ(z). Where there are two equal forms, `near`, a value of z, picks the one that cannot overflow.
Formula activation_formula(Activation activation, const Formula& z, double near);
// φ′(z), given a = φ(z).
Formula derivative_formula(Activation activation, const Formula& z, const Formula& a, double near);

// The curve, with a dot for each cell of z and a.
Plot activation_plot(const Worksheet& sheet, Activation activation, GridRef z, GridRef a);

}  // namespace workings
