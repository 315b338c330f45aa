#pragma once

#include "models/model.h"
#include "models/svm/point_set.h"

namespace workings {

enum class SvmType { c_svc, nu_svc, one_class, epsilon_svr, nu_svr };
constexpr auto names_of(SvmType) {
  return name_list("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr");
}
constexpr bool separates_classes(SvmType type) { return type <= SvmType::nu_svc; }
constexpr bool is_regression(SvmType type) { return type >= SvmType::epsilon_svr; }

// P(first class) = 1 / (1 + exp(a × score + b))
struct Sigmoid {
  double a = 0;
  double b = 0;
  double operator()(double score) const;
};

// Two sides, by their places in SvmParts::classes. A score above 0 votes for the first.
struct Duel {
  size_t first;
  size_t second;
};
// (0,1), (0,2), … (1,2), …
std::vector<Duel> duels_among(size_t sides);

// A decision is Σ coefficient × K(vector, x) + bias. Regression and one class have one decision;
// classification has one for each duel, laid out as in LIBSVM.
struct SvmParts {
  SvmType type = SvmType::c_svc;
  KernelFunction kernel;
  // Each side's class. Of sides with equal votes, the earlier wins. Empty for regression.
  std::vector<size_t> classes;
  Features vectors;
  // Each vector's side; with more than two sides, in rising order. Empty unless it separates
  // classes.
  std::vector<size_t> sides;
  // A row for each side but a vector's own, and a column for each vector. Signed.
  std::vector<double> coefficients;
  std::vector<double> biases;
  std::vector<Sigmoid> sigmoids;      // none, or one for each duel
  double laplace_scale = 0;           // of a regression's errors, if it was estimated
  std::vector<double> density_marks;  // of a one-class SVM, if they were estimated

  size_t size() const { return row_count(vectors); }
  size_t coefficient_rows() const { return std::max<size_t>(2, classes.size()) - 1; }
  static size_t row_against(size_t own, size_t other) { return other < own ? other : other - 1; }
  // A vector's coefficient in a decision; 0 if it takes no part.
  double coefficient(size_t vector, Duel duel) const;
};

class Svm final : public Model {
 public:
  explicit Svm(SvmParts parts);
  Svm(const Svm&) = delete;  // its packed points may borrow its vectors
  Svm& operator=(const Svm&) = delete;

  const SvmParts& parts() const { return parts_; }

  size_t inputs() const override { return feature_count(parts_.vectors); }
  size_t outputs() const override { return std::max<size_t>(1, parts_.classes.size()); }
  bool gives_probabilities() const override { return !parts_.sigmoids.empty(); }
  std::string weights_hash() const override;
  // A score for each duel. With two classes, a positive one means the second in sorted order.
  Predictions predict(const Features& features, std::span<const Row> rows) const override {
    return predict(features, rows, gives_probabilities());
  }
  Predictions predict_on_gpu(const Features& features, std::span<const Row> rows) const override {
    return predict(features, rows, gives_probabilities(), Device::cuda);
  }
  // Without probabilities, votes decide even if the model has sigmoids.
  Predictions predict(const Features& features, std::span<const Row> rows, bool with_probabilities,
                      Device device = Device::cpu) const;

  // Calls `use(position in rows, decisions)` for each row, on any thread.
  using UseDecisions = FunctionRef<void(size_t, std::span<const double>)>;
  void decide(const Features& features, std::span<const Row> rows, UseDecisions use,
              bool threaded = true, Device device = Device::cpu) const;
  // The kernel values that decide() sums for one row.
  std::vector<double> kernel_values(const Features& features, Row row) const;
  // For each side.
  std::vector<size_t> votes(std::span<const double> decisions) const;
  std::vector<double> probabilities(std::span<const double> decisions) const;

  // A linear kernel's Σ coefficient × vector, a row for each decision; empty if that is not kept.
  const std::vector<double>& weights() const { return weights_; }

 private:
  void sum_kernel_values(const PointSet& points, const Features& features,
                         std::span<const Row> rows, UseDecisions use, bool threaded) const;
  void collapse_to_weights();

  SvmParts parts_;
  std::vector<Duel> duels_;
  std::vector<Range> segments_;  // vectors that share their rows of coefficients
  std::optional<PointSet> points_;
  std::vector<double> weights_;
};

}  // namespace workings
