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

// Platt scaling: P(first class) = 1 / (1 + exp(a × decision value + b))
struct PlattSigmoid {
  double a = 0;
  double b = 0;
  double operator()(double score) const;
};

// A one-vs-one pair, as two positions in SvmParts::classes. A positive decision value is a vote for
// the first.
struct ClassPair {
  size_t first;
  size_t second;
};
// (0,1), (0,2), … (1,2), …
std::vector<ClassPair> one_vs_one_pairs(size_t class_count);

// A decision function is f(x) = Σ coefficient × K(support vector, x) + bias. Regression and the
// one-class SVM have one. Classification has one for each one-vs-one pair, laid out as in LIBSVM.
struct SvmParts {
  SvmType type = SvmType::c_svc;
  KernelFunction kernel;
  // The classes in the model's own order (LIBSVM's `label`). A tie in votes goes to the earlier
  // one. Empty for regression.
  std::vector<size_t> classes;
  Features vectors;  // the support vectors
  // Each vector's class, as a position in `classes`; ascending if there are more than two classes.
  // Empty except for C-SVC and ν-SVC.
  std::vector<size_t> vector_classes;
  // The dual coefficients yα (LIBSVM's `sv_coef`). Each vector has a column, with a row for each
  // class other than its own.
  std::vector<double> coefficients;
  std::vector<double> biases;          // −ρ of each decision function
  std::vector<PlattSigmoid> sigmoids;  // none, or one for each pair
  double laplace_scale = 0;            // of a regression's errors, if it was estimated
  std::vector<double> density_marks;   // of a one-class SVM, if they were estimated

  size_t size() const { return row_count(vectors); }
  size_t coefficient_rows() const { return std::max<size_t>(2, classes.size()) - 1; }
  static size_t row_against(size_t own, size_t other) { return other < own ? other : other - 1; }
  // A vector's coefficient in a pair's decision function; 0 if it is in neither class.
  double coefficient(size_t vector, ClassPair pair) const;
};

class Svm {
 public:
  explicit Svm(SvmParts parts);
  Svm(const Svm&) = delete;  // its packed points may borrow its vectors
  Svm& operator=(const Svm&) = delete;

  const SvmParts& parts() const { return parts_; }

  size_t inputs() const { return feature_count(parts_.vectors); }
  size_t outputs() const { return std::max<size_t>(1, parts_.classes.size()); }
  bool gives_probabilities() const { return !parts_.sigmoids.empty(); }
  std::string weights_hash() const;
  // The scores are the pairs' decision values. With two classes, a positive score means the second
  // class in sorted order.
  Predictions predict(const Features& features, std::span<const Row> rows) const {
    return predict(features, rows, gives_probabilities());
  }
  Predictions predict_on_gpu(const Features& features, std::span<const Row> rows) const {
    return predict(features, rows, gives_probabilities(), Device::cuda);
  }
  // Without probabilities, votes decide even if the model has sigmoids.
  Predictions predict(const Features& features, std::span<const Row> rows, bool with_probabilities,
                      Device device = Device::cpu) const;

  // Calls `use(position in rows, decisions)` for each row, on any thread.
  using UseDecisions = FunctionRef<void(size_t, std::span<const double>)>;
  void decide(const Features& features, std::span<const Row> rows, UseDecisions use,
              Device device = Device::cpu) const;
  // The kernel values that decide() sums for one row.
  std::vector<double> kernel_values(const Features& features, Row row) const;
  // Both are in the order of SvmParts::classes.
  std::vector<size_t> votes(std::span<const double> decisions) const;
  std::vector<double> probabilities(std::span<const double> decisions) const;

  // For a linear kernel, w = Σ coefficient × vector for each decision function. Empty if it would
  // be too large, and for other kernels.
  const std::vector<double>& weights() const { return weights_; }

 private:
  void sum_kernel_values(const PointSet& points, const Features& features,
                         std::span<const Row> rows, UseDecisions use) const;
  void collapse_to_weights();

  SvmParts parts_;
  std::vector<ClassPair> pairs_;
  std::vector<Range> segments_;  // the vectors of each class; all in one if there is one pair
  std::optional<PointSet> points_;
  std::vector<double> weights_;
};

}  // namespace workings
