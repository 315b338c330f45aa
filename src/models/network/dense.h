#pragma once

#include <algorithm>

#include "kernels/cellwise.h"
#include "kernels/product.h"

namespace workings {

// A layer's buffers for some rows of a batch. All but `a` may be absent.
struct LayerBuffers {
  View z;           // the pre-activation; kept only for a recorder
  View a;           // φ(z)
  View derivative;  // φ′(z); absent for the identity
  View da;          // ∂L/∂a; kept only for a recorder
  View delta;       // δ = ∂L/∂z

  LayerBuffers slice(Range rows) const {
    return {z.slice(rows), a.slice(rows), derivative.slice(rows), da.slice(rows),
            delta.slice(rows)};
  }

  // Turns `delta` from ∂L/∂a into δ = φ′(z) ⊙ ∂L/∂a.
  void backward_activation() const {
    if (da) std::ranges::copy(delta.storage(), da.data);
    if (derivative) kernels::multiply(delta, derivative);
  }
};

// a = φ(Wx + b). A batch has one sample per row, so every formula appears transposed, and the
// weights are stored as Wᵀ: a row per input, then the bias as one more row. The layer borrows
// them from the network's flat buffer; gradients and optimizer state share that layout.
struct Dense {
  size_t inputs = 0;
  size_t outputs = 0;
  bool has_bias = true;
  Activation activation = Activation::identity;
  size_t offset = 0;

  size_t stored_rows() const { return inputs + (has_bias ? 1 : 0); }
  size_t size() const { return stored_rows() * padded(outputs); }
  Range span_of(Range rows) const {
    return {offset + rows.begin * padded(outputs), offset + rows.end * padded(outputs)};
  }
  template <class T>
  BasicView<T> weights(T* flat) const {
    return {flat + offset, inputs, outputs};
  }
  template <class T>
  T* bias(T* flat) const {
    return has_bias ? weights(flat).row(inputs) : nullptr;
  }

  // z = Wx + b, a = φ(z)
  void forward(const float* parameters, ConstView x, const LayerBuffers& own) const {
    forward(parameters, kernels::as_is(x), own);
  }
  void forward(const float* parameters, kernels::Left x, const LayerBuffers& own) const {
    kernels::product(x, weights(parameters), own.a,
                     {.bias = bias(parameters),
                      .sums = own.z,
                      .activation = activation,
                      .derivatives = own.derivative});
  }

  // The previous layer's δ = φ′(z) ⊙ Wᵀδ. `by_neuron` is W, a row per neuron.
  static void backward(ConstView by_neuron, ConstView delta, const LayerBuffers& before) {
    kernels::product(kernels::as_is(delta), by_neuron, before.delta,
                     {.sums = before.da, .factors = before.derivative});
  }

  // For a range of stored rows: ∂L/∂W = δxᵀ, or ∂L/∂b = δ
  void gradient(ConstView x, ConstView delta, Range rows, float* gradients) const {
    if (rows.begin == inputs) return kernels::column_sums(delta, bias(gradients));
    kernels::product(kernels::transposed(x, rows.begin), delta, weights(gradients).slice(rows));
  }
};

}  // namespace workings
