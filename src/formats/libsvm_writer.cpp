#include <fmt/format.h>

#include <algorithm>

#include "formats/libsvm_text.h"

namespace workings {
namespace {

std::string format_header(const SvmParts& parts, std::span<const int32_t> labels) {
  std::string text;
  const auto add = [&](std::string_view key, const auto& values) {
    text += key;
    for (const auto& value : values) text += fmt::format(" {}", value);
    text += '\n';
  };
  const auto add_one = [&](std::string_view key, auto value) { add(key, std::array{value}); };
  const KernelFunction& kernel = parts.kernel;
  const bool has_labels = separates_classes(parts.type);
  add_one("svm_type", name_of(parts.type));
  add_one("kernel_type", libsvm_kernels[static_cast<size_t>(kernel.kind)]);
  if (kernel.kind == KernelKind::poly) add_one("degree", kernel.degree);
  if (libsvm_has_gamma(kernel.kind)) add_one("gamma", kernel.gamma);
  if (libsvm_has_coef0(kernel.kind)) add_one("coef0", kernel.coef0);
  add_one("nr_class", has_labels ? labels.size() : 2);
  add_one("total_sv", parts.size());
  std::vector<double> rho;
  for (const double bias : parts.biases) rho.push_back(0 - bias);  // never −0
  add("rho", rho);
  if (has_labels) add("label", labels);
  if (!parts.sigmoids.empty()) {
    std::vector<double> a;
    std::vector<double> b;
    for (const PlattSigmoid sigmoid : parts.sigmoids) {
      a.push_back(sigmoid.a);
      b.push_back(sigmoid.b);
    }
    add("probA", a);
    add("probB", b);
  }
  if (parts.laplace_scale > 0) add_one("probA", parts.laplace_scale);
  if (!parts.density_marks.empty()) add("prob_density_marks", parts.density_marks);
  std::vector<size_t> counts(labels.size());
  for (const size_t c : parts.vector_classes) ++counts[c];
  if (has_labels) add("nr_sv", counts);
  return text + "SV\n";
}

}  // namespace

std::string format_libsvm_text(const SvmParts& parts, std::span<const int32_t> labels,
                               FunctionRef<size_t(size_t)> index_of) {
  std::string text = format_header(parts, labels);
  const auto end = std::back_inserter(text);
  Rows order = all_rows(parts.size());
  const RowMath vectors(parts.vectors, order);
  if (!parts.vector_classes.empty()) {
    std::ranges::stable_sort(order, {}, [&](Row v) { return parts.vector_classes[v]; });
  }
  const bool only_serials = parts.kernel.kind == KernelKind::precomputed;
  for (const Row v : order) {
    for (size_t row = 0; row < parts.coefficient_rows(); ++row) {
      fmt::format_to(end, "{} ", parts.coefficients[row * parts.size() + v]);
    }
    vectors.for_each(v, [&](size_t feature, float value) {
      if (value == 0 || (only_serials && feature > 0)) return;
      fmt::format_to(end, "{}:{} ", index_of(feature), value);
    });
    text += '\n';
  }
  return text;
}

}  // namespace workings
