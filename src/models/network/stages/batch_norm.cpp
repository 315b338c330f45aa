#include <cmath>

#include "kernels/maths/norm.h"
#include "models/network/stage.h"

namespace workings {
namespace {

class NormStage final : public Stage {
 public:
  NormStage(const BatchNorm& norm, const StageSite& site)
      : Stage(site.in),
        norm_(norm),
        suffix_(site.suffix),
        width_(norm.scale.outputs),
        normalized_(site.workspace.add("normalized", site.suffix, width_)),
        statistics_(2, width_),
        inverse_deviation_(padded(width_)),
        scale_gradient_(2, width_),
        factors_(3, width_),
        moments_(2 * padded(width_)) {
    out_ = site.workspace.add_outputs(site.suffix, width_,
                                      norm.scale.activation != Activation::identity);
  }

  bool needs_all_rows() const override { return true; }

  // ẑ = (z − μ)/√(σ² + ε), a = φ(γẑ + β)
  void forward(const Pass& pass, Range rows, size_t) override {
    const ConstView z = in_.a.slice(rows);
    // A single row has no variance, so it uses the running statistics, as in prediction.
    measured_rows_ = pass.training && pass.all_rows > 1 ? pass.all_rows : 0;
    if (measured_rows_ > 0) {
      measure(z, *pass.communicator);
    } else {
      std::ranges::copy(norm_.running.weights(pass.parameters).storage(), statistics_.view().data);
    }
    for (size_t j = 0; j < width_; ++j) {
      inverse_deviation_[j] =
          1 / std::sqrt(statistics_(1, j) + static_cast<float>(BatchNorm::epsilon));
    }
    const LayerBuffers own = out_.slice(rows);
    kernels::rescale_columns(normalized_.slice(rows), z,
                             {statistics_.view().row(0), inverse_deviation_.data()});
    kernels::rescale_columns(
        own.a, normalized_.slice(rows),
        {nullptr, norm_.scale.weights(pass.parameters).data, norm_.scale.bias(pass.parameters)});
    kernels::activate_in_place(
        own.a,
        {.sums = own.z, .activation = norm_.scale.activation, .derivatives = own.derivative});
  }

  // With d = ∂L/∂(γẑ + β):  δ = γ/√(σ² + ε) × (d − mean(d) − ẑ × mean(dẑ))
  void backward(const Pass& pass, Range rows, size_t) override {
    const ConstView d = out_.delta.slice(rows);
    kernels::column_moments(d, normalized_.slice(rows), &sum(0), &product(0));
    for (size_t j = 0; j < width_; ++j) {
      scale_gradient_(0, j) = static_cast<float>(product(j));
      scale_gradient_(1, j) = static_cast<float>(sum(j));
    }
    pass.communicator->sum(moments_);
    const double inverse_rows = measured_rows_ > 0 ? 1 / static_cast<double>(measured_rows_) : 0;
    for (size_t j = 0; j < width_; ++j) {
      factors_(0, j) = static_cast<float>(inverse_rows * product(j));
      factors_(1, j) = static_cast<float>(inverse_rows * sum(j));
      factors_(2, j) = norm_.scale.weights(pass.parameters)(0, j) * inverse_deviation_[j];
    }
    const LayerBuffers before = in_.slice(rows);
    const ConstView factors = factors_.view();
    kernels::rescale_columns(before.delta, normalized_.slice(rows),
                             {nullptr, factors.row(0), factors.row(1)});
    kernels::combine(before.delta, 1, d, -1, before.delta);
    kernels::rescale_columns(before.delta, before.delta, {nullptr, factors.row(2)});
    before.backward_activation();
  }

  // One slice holds γ and β, and neither is regularized.
  void add_slices(std::vector<Slice>& slices) const override {
    slices.push_back({{0, 2}, norm_.scale.span_of({0, 2}), false});
  }

  // ∂L/∂γ = Σ dẑ, ∂L/∂β = Σ d
  void gradient(const Pass&, const Slice& slice, float* gradients) const override {
    std::ranges::copy(scale_gradient_.view().slice(slice.rows).storage(),
                      gradients + slice.span.begin);
  }

  void update_running_statistics(float* parameters, double momentum) const override {
    if (measured_rows_ == 0) return;
    const View running = norm_.running.weights(parameters);
    for (size_t j = 0; j < width_; ++j) {
      const auto [mean, variance] = kernels::running_average(
          {running(0, j), running(1, j)}, {statistics_(0, j), statistics_(1, j)},
          static_cast<double>(measured_rows_), momentum);
      running(0, j) = mean;
      running(1, j) = variance;
    }
  }

  void record(Recorder& recorder) const override {
    recorder.keep("statistics" + suffix_, statistics_.view());
  }

 private:
  double& sum(size_t j) { return moments_[j]; }
  double& product(size_t j) { return moments_[padded(width_) + j]; }

  void measure(ConstView z, const Communicator& communicator) {
    kernels::column_moments(z, z, &sum(0), &product(0));
    communicator.sum(moments_);
    for (size_t j = 0; j < width_; ++j) {
      const auto [mean, variance] =
          kernels::statistics_of(sum(j), product(j), static_cast<double>(measured_rows_));
      statistics_(0, j) = mean;
      statistics_(1, j) = variance;
    }
  }

  BatchNorm norm_;
  std::string suffix_;
  size_t width_;
  size_t measured_rows_ = 0;
  View normalized_;    // ẑ
  Matrix statistics_;  // μ, σ²
  Buffer inverse_deviation_;
  Matrix scale_gradient_;
  Matrix factors_;
  std::vector<double> moments_;
};

}  // namespace

StagePtr make_stage(const BatchNorm& norm, const StageSite& site) {
  return std::make_unique<NormStage>(norm, site);
}

}  // namespace workings
