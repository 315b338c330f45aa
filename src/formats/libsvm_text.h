#pragma once

#include "models/svm/svm.h"

// The text of a LIBSVM model file, with no schema.
namespace workings {

// In the order of KernelKind. LIBSVM has no exponential kernel.
inline constexpr auto libsvm_kernels =
    name_list("linear", "polynomial", "rbf", "sigmoid", "", "precomputed");

constexpr bool libsvm_has_coef0(KernelKind kind) {
  return kind == KernelKind::poly || kind == KernelKind::sigmoid;
}
constexpr bool libsvm_has_gamma(KernelKind kind) {
  return libsvm_has_coef0(kind) || kind == KernelKind::rbf;
}

struct LibsvmModel {
  // Its vectors are SparseRows<float>, whose features are the file's own indices. A class is the
  // rank of its label.
  SvmParts parts;
  // Of each side; empty unless it separates classes. With only one, there is no decision to make,
  // and the parts cannot make an Svm.
  std::vector<int32_t> labels;
};

LibsvmModel parse_libsvm_text(std::string_view bytes, const std::string& file);

// `index_of` gives a feature's index in the file, and must rise.
std::string spell_libsvm_text(const SvmParts& parts, std::span<const int32_t> labels,
                              FunctionRef<size_t(size_t)> index_of);

// LIBSVM keeps a label in an int, so only such numbers are labels.
std::optional<int32_t> as_libsvm_label(double number);

}  // namespace workings
