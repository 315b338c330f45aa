#pragma once

#include <variant>

#include "base/random.h"
#include "base/row.h"
#include "kernels/gpu/scalar.h"
#include "kernels/loss.h"
#include "kernels/maths/norm.h"
#include "kernels/maths/regression_loss.h"

// What a GPU does besides matrix products. A kernel is called once for each number below its
// count(), in any order and all at once. Every pointer is to the GPU's memory.
namespace workings::gpu {

template <class T>
struct Cells {
  T* data = nullptr;
  size_t stride = 0;

  WORKINGS_ON_GPU T& operator()(size_t r, size_t c) const { return data[r * stride + c]; }
};

// What differs from step to step. A recorded kernel keeps its arguments, so it reads these from
// memory.
struct StepValues {
  kernels::UpdateFactors factors;
  uint64_t dropout_seed;
};

// A batch's rows, each followed by a 1. That column lets a product handle the bias too.
struct GatherRows {
  size_t rows;
  size_t cols;
  const Row* batch;
  Cells<float> features;
  Cells<float> x;

  size_t count() const { return rows * (cols + 1); }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    const size_t r = i / (cols + 1);
    const size_t c = i % (cols + 1);
    x(r, c) = c < cols ? features(batch[r], c) : 1;
  }
};

struct NormCells {
  Cells<float> statistics;  // μ, σ²; absent without batch norm
  Cells<float> scale;       // γ, β
  Cells<float> normalized;  // ẑ
  float epsilon;

  WORKINGS_ON_GPU float inverse_deviation(size_t c) const {
    return 1 / sqrtf(statistics(1, c) + epsilon);
  }
};

struct BatchStatistics {
  size_t rows;
  size_t cols;
  Cells<float> z;
  Cells<float> statistics;

  size_t count() const { return cols; }
  WORKINGS_ON_GPU void operator()(size_t c) const {
    double sum = 0;
    double squares = 0;
    for (size_t r = 0; r < rows; ++r) {
      const double value = z(r, c);
      sum += value;
      squares += value * value;
    }
    const kernels::ColumnStatistics batch =
        kernels::statistics_of(sum, squares, static_cast<double>(rows));
    statistics(0, c) = batch.mean;
    statistics(1, c) = batch.variance;
  }
};

struct UpdateRunningStatistics {
  size_t rows;
  size_t cols;
  double momentum;
  Cells<float> statistics;
  Cells<float> running;

  size_t count() const { return cols; }
  WORKINGS_ON_GPU void operator()(size_t c) const {
    const kernels::ColumnStatistics moved = kernels::running_average(
        {running(0, c), running(1, c)}, {statistics(0, c), statistics(1, c)},
        static_cast<double>(rows), momentum);
    running(0, c) = moved.mean;
    running(1, c) = moved.variance;
  }
};

// All that follows a layer's product: batch norm, the activation, dropout and the skip connection.
// Each row of `a` is followed by a 1.
struct FinishLayer {
  size_t rows;
  size_t cols;
  Cells<float> x;
  Cells<float> z;
  NormCells norm;
  Activation activation;
  float keep;  // the probability of keeping a value: 1 without dropout
  size_t layer;
  const StepValues* step;
  float skip;
  Cells<float> a;
  Cells<float>
      derivative;  // of the activation, times the factors of dropout and the skip connection

  size_t count() const { return rows * cols; }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    const size_t r = i / cols;
    const size_t c = i % cols;
    float sum = z(r, c);
    if (norm.statistics.data != nullptr) {
      norm.normalized(r, c) = (sum - norm.statistics(0, c)) * norm.inverse_deviation(c);
      sum = fmaf(norm.normalized(r, c), norm.scale(0, c), norm.scale(1, c));
    }
    const scalar::Activated activated = scalar::activate(activation, sum);
    float factor = skip != 0 ? skip : 1;
    if (keep < 1) {
      const uint32_t bits = scalar::draw_bits(mix_bits(mix_bits(step->dropout_seed + layer) + r),
                                              static_cast<uint32_t>(c));
      factor *= static_cast<float>(bits) * 0x1p-24F < keep ? 1 / keep : 0;
    }
    a(r, c) = factor * activated.value + (skip != 0 ? x(r, c) : 0);
    derivative(r, c) = factor * activated.derivative;
    if (c == 0) a(r, cols) = 1;
  }
};

// Each row's weighted loss, and its gradient with respect to the network's outputs.
struct LossAndGradient {
  size_t rows;
  size_t cols;
  LossFunction loss;
  bool has_classes;
  float batch_rows;
  const Row* batch;
  const float* targets;
  const float* weights;  // may be absent
  Cells<float> outputs;
  Cells<float> da;
  double* losses;

  size_t count() const { return rows; }
  WORKINGS_ON_GPU void operator()(size_t r) const {
    const float weight = (weights != nullptr ? weights[batch[r]] : 1) / batch_rows;
    const float target = targets[batch[r]];
    if (loss.kind > Loss::squared) {
      const kernels::LossAt at = kernels::regression_loss(loss, outputs(r, 0), target);
      da(r, 0) = static_cast<float>(weight * at.gradient);
      losses[r] = weight * at.value;
      return;
    }
    const bool softmax = loss.kind == Loss::cross_entropy;
    // Subtracting the largest logit changes no probability, and keeps exp from overflowing.
    float largest = outputs(r, 0);
    for (size_t c = 1; c < cols && softmax; ++c) largest = fmaxf(largest, outputs(r, c));
    float sum = 0;
    for (size_t c = 0; c < cols && softmax; ++c) sum += expf(outputs(r, c) - largest);
    float own = softmax ? logf(sum) : 0;
    for (size_t c = 0; c < cols; ++c) {
      const float y = has_classes ? static_cast<float>(static_cast<float>(c) == target) : target;
      const float error = (softmax ? expf(outputs(r, c) - largest) / sum : outputs(r, c)) - y;
      own += softmax ? y * (largest - outputs(r, c)) : error * error / 2;
      da(r, c) = weight * error;
    }
    losses[r] = static_cast<double>(weight) * own;
  }
};

// δ = φ′(z) ⊙ ∂L/∂a
struct ActivationBackward {
  size_t rows;
  size_t cols;
  Cells<float> da;
  Cells<float> derivative;
  Cells<float> delta;

  size_t count() const { return rows * cols; }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    delta(i / cols, i % cols) = da(i / cols, i % cols) * derivative(i / cols, i % cols);
  }
};

// With d = ∂L/∂(γẑ + β):  ∂L/∂γ = Σ dẑ, ∂L/∂β = Σ d
struct NormGradient {
  size_t rows;
  size_t cols;
  Cells<float> d;
  Cells<float> normalized;
  Cells<float> gradient;

  size_t count() const { return cols; }
  WORKINGS_ON_GPU void operator()(size_t c) const {
    double products = 0;
    double sum = 0;
    for (size_t r = 0; r < rows; ++r) {
      products += static_cast<double>(d(r, c)) * normalized(r, c);
      sum += d(r, c);
    }
    gradient(0, c) = static_cast<float>(products);
    gradient(1, c) = static_cast<float>(sum);
  }
};

// d becomes δ = γ/√(σ² + ε) × (d − mean(d) − ẑ × mean(dẑ))
struct NormBackward {
  size_t rows;
  size_t cols;
  float inverse_rows;  // 0 if the running statistics were used
  NormCells norm;
  Cells<float> gradient;
  Cells<float> d;

  size_t count() const { return rows * cols; }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    const size_t r = i / cols;
    const size_t c = i % cols;
    const float common = inverse_rows * fmaf(norm.normalized(r, c), gradient(0, c), gradient(1, c));
    d(r, c) = (d(r, c) - common) * norm.scale(0, c) * norm.inverse_deviation(c);
  }
};

enum class LineRole : uint8_t { untrained, unpenalised, penalised, output };

struct UpdateParameters {
  Optimizer optimizer;
  const StepValues* step;
  const LineRole* roles;  // of each cache line of the parameters
  kernels::UpdateBuffers buffers;

  size_t count() const { return buffers.parameters.size(); }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    const LineRole role = roles[i / line_floats];
    if (role == LineRole::untrained) return;
    kernels::UpdateFactors by = step->factors;
    if (role == LineRole::unpenalised) by.l1 = by.l2 = by.decay = 0;
    if (role == LineRole::output) by.l2 = by.output_l2;
    scalar::update_at(i, optimizer, by, buffers);
  }
};

// Turns dot products into an SVM's kernel values. A row of points or queries ends in its ‖·‖².
struct KernelFromDots {
  size_t rows;
  size_t cols;
  size_t width;
  KernelFunction kernel;
  Cells<double> queries;
  Cells<double> points;
  Cells<double> values;

  size_t count() const { return rows * cols; }
  WORKINGS_ON_GPU void operator()(size_t i) const {
    double& value = values(i / cols, i % cols);
    if (kernel.uses_distance()) value = squared_distance(i / cols, i % cols, value);
    value = scalar::kernel_value(kernel, value);
  }

  // ‖u‖² + ‖v‖² − 2u·v, unless too many of its digits cancel.
  WORKINGS_ON_GPU double squared_distance(size_t q, size_t p, double dot) const {
    const double norms = queries(q, width) + points(p, width);
    if (norms - 2 * dot > 1e-6 * norms) return norms - 2 * dot;
    double sum = 0;
    for (size_t k = 0; k < width; ++k)
      sum += (queries(q, k) - points(p, k)) * (queries(q, k) - points(p, k));
    return sum;
  }
};

using AnyKernel =
    std::variant<GatherRows, BatchStatistics, UpdateRunningStatistics, FinishLayer, LossAndGradient,
                 ActivationBackward, NormGradient, NormBackward, UpdateParameters, KernelFromDots>;

}  // namespace workings::gpu
