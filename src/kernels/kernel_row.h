#pragma once

#include "kernels/kernel_function.h"
#include "kernels/panels.h"

// The SVM's kernel functions.
namespace workings::kernels {

// out[p] = K(query, point p), for the points of some panels. Distances are summed from
// differences, so nothing cancels. The float version is only for kernels that use the distance.
void kernel_row(const KernelFunction& kernel, const Panels& points, Range panels,
                const float* query, float* out);
void kernel_row(const KernelFunction& kernel, const Panels& points, Range panels,
                const float* query, double* out);

// Turns one panel's worth of dot products, or squared distances, into kernel values.
void apply_kernel(const KernelFunction& kernel, double* values);

// One panel's RBF values from ‖u‖² + ‖v‖² − 2 u·v, which is safe only for centred points.
void rbf_from_dots(double gamma, float query_norm, const float* norms, const float* dots,
                   float* out);
// The squared norm of each point of the panel.
void squared_norms(ConstView panel, float* out);

}  // namespace workings::kernels
