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
  // The vectors are SparseRows<float> with the file's own feature indices. A class's number is the
  // position of its label among the sorted labels.
  SvmParts parts;
  // In the order of `parts.classes`; empty except for C-SVC and ν-SVC. With only one label there is
  // no decision function, and `parts` cannot make an Svm.
  std::vector<int32_t> labels;
};

LibsvmModel parse_libsvm_text(std::string_view bytes, const std::string& file);

// `index_of` maps a feature to its index in the file, and must be increasing.
std::string format_libsvm_text(const SvmParts& parts, std::span<const int32_t> labels,
                               FunctionRef<size_t(size_t)> index_of);

// LIBSVM stores a label as an int, so any other number gives nothing.
std::optional<int32_t> as_libsvm_label(double number);

}  // namespace workings
