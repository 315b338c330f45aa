#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "base/strings.h"
#include "files/libsvm.h"
#include "formats/libsvm_text.h"
#include "models/svm/probability.h"

namespace workings {
namespace {

constexpr auto header_keys =
    name_list("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho",
              "label", "probA", "probB", "nr_sv", "prob_density_marks", "SV");
constexpr int32_t max_int = std::numeric_limits<int32_t>::max();
constexpr double max_serial = 1 << 24;  // the integers up to here are exact as floats

class Parser {
 public:
  Parser(std::string_view bytes, const std::string& file) : rest_(bytes), file_(file) {}

  LibsvmModel parse() {
    read_header();
    SvmParts& parts = model_.parts;
    parts.type = static_cast<SvmType>(choice("svm_type", names_of(SvmType{})));
    read_kernel();
    const size_t class_count = integers("nr_class", 1, 1)[0];
    if (!separates_classes(parts.type) && class_count != 2) {
      throw fault_in("nr_class", tr("nr_class must be 2 for this type of SVM"));
    }
    const size_t pairs = class_count * (class_count - 1) / 2;
    for (const double rho : numbers("rho", pairs)) parts.biases.push_back(-rho);
    read_probabilities(pairs);
    read_vectors(integers("total_sv", 1, 0)[0], class_count - 1);
    if (separates_classes(parts.type)) read_classes(class_count);
    if (parts.type == SvmType::one_class) parts.classes = {1, 0};
    return std::move(model_);
  }

 private:
  struct Field {
    std::string_view words;
    size_t line;
  };

  // The next line that is not blank; empty at the end.
  std::string_view next_line() {
    std::string_view line;
    while (line.empty() && !rest_.empty()) {
      const size_t end = std::min(rest_.find('\n'), rest_.size() - 1);
      line = trimmed(rest_.substr(0, end + 1));
      rest_.remove_prefix(end + 1);
      ++line_;
    }
    return line;
  }

  Error fault(const Text& message) const { return error_at({file_, line_}, message); }
  Error fault_in(std::string_view key, const Text& message) const {
    return error_at({file_, field(key).line}, message);
  }

  void read_header() {
    while (!header_.contains("SV")) {
      std::string_view line = next_line();
      if (line.empty()) throw fault(tr("the file ends before the line SV"));
      const std::string_view key = take_token(line);
      if (std::ranges::count(header_keys, key) == 0) {
        throw fault(tr("{0} is not a key of a LIBSVM model", quote(key)));
      }
      if (!header_.emplace(key, Field{line, line_}).second) {
        throw fault(tr("{0} is given twice", quote(key)));
      }
    }
  }

  const Field& field(std::string_view key) const {
    if (header_.contains(key)) return header_.at(key);
    throw error_at({file_, header_.at("SV").line}, tr("the header has no line {0}", key));
  }

  size_t choice(std::string_view key, std::span<const std::string_view> names) const {
    const std::string_view word = field(key).words;
    const auto found = std::ranges::find(names, word);
    if (!word.empty() && found != names.end()) return found - names.begin();
    std::vector<std::string> known(names.begin(), names.end());
    std::erase(known, "");
    throw fault_in(key, tr("{0} is not one of {1}", quote(word), join(known, ", ")));
  }

  double number(std::string_view word, size_t line) const {
    const std::optional<double> value = parse_number(word);
    if (value && std::isfinite(*value)) return *value;
    throw error_at({file_, line}, tr("expected a finite number, but found {0}", quote(word)));
  }

  std::vector<double> numbers(std::string_view key, size_t count) const {
    auto [words, line] = field(key);
    std::vector<double> values;
    while (!words.empty()) values.push_back(number(take_token(words), line));
    if (values.size() == count) return values;
    throw fault_in(key, tr("{0} needs {1:number|numbers}, but has {2}", key, count, values.size()));
  }

  std::vector<int32_t> integers(std::string_view key, size_t count, int32_t minimum) const {
    std::vector<int32_t> values;
    for (const double value : numbers(key, count)) {
      const std::optional<int32_t> whole = as_libsvm_label(value);
      if (!whole || *whole < minimum) {
        throw fault_in(key, tr("{0} takes whole numbers from {1} to {2}", key, minimum, max_int));
      }
      values.push_back(*whole);
    }
    return values;
  }

  void read_kernel() {
    KernelFunction& kernel = model_.parts.kernel;
    kernel.kind = static_cast<KernelKind>(choice("kernel_type", libsvm_kernels));
    if (kernel.kind == KernelKind::poly) kernel.degree = integers("degree", 1, 0)[0];
    if (libsvm_has_gamma(kernel.kind)) kernel.gamma = numbers("gamma", 1)[0];
    if (libsvm_has_coef0(kernel.kind)) kernel.coef0 = numbers("coef0", 1)[0];
    if (kernel.gamma < 0) throw fault_in("gamma", tr("{0} cannot be below 0", "gamma"));
  }

  void read_probabilities(size_t pairs) {
    SvmParts& parts = model_.parts;
    if (parts.type == SvmType::one_class && header_.contains("prob_density_marks"))
      parts.density_marks = numbers("prob_density_marks", density_mark_count);
    if (!header_.contains("probA") && !header_.contains("probB")) return;
    const std::vector<double> a = numbers("probA", pairs);
    if (is_regression(parts.type)) parts.laplace_scale = a[0];
    if (!separates_classes(parts.type)) return;
    const std::vector<double> b = numbers("probB", pairs);
    for (size_t d = 0; d < pairs; ++d) parts.sigmoids.push_back({a[d], b[d]});
  }

  void read_classes(size_t class_count) {
    SvmParts& parts = model_.parts;
    model_.labels = integers("label", class_count, -max_int - 1);
    std::vector<int32_t> sorted = model_.labels;
    std::ranges::sort(sorted);
    if (const auto duplicate = std::ranges::adjacent_find(sorted); duplicate != sorted.end()) {
      throw fault_in("label", tr("{0} is given twice", quote(std::to_string(*duplicate))));
    }
    for (const int32_t label : model_.labels) {
      parts.classes.push_back(std::ranges::lower_bound(sorted, label) - sorted.begin());
    }
    const std::vector<int32_t> counts = integers("nr_sv", class_count, 0);
    if (std::accumulate(counts.begin(), counts.end(), size_t{0}) != parts.size()) {
      throw fault_in("nr_sv", tr("nr_sv does not add up to total_sv"));
    }
    for (size_t c = 0; c < class_count; ++c) {
      parts.vector_classes.insert(parts.vector_classes.end(), counts[c], c);
    }
  }

  void add_vector(std::string_view line, size_t column, SparseRows<float>& vectors) const {
    SparseRows<double> row;
    add_entries(line, file_, line_, column, row);
    if (model_.parts.kernel.kind == KernelKind::precomputed) {
      const double serial = row.width == 1 ? row.values[0] : 0;
      if (serial < 1 || serial > max_serial || serial != std::floor(serial)) {
        throw fault(tr("a precomputed kernel's vector is 0:N, where N counts from 1"));
      }
      row.width = static_cast<size_t>(serial) + 1;
    }
    for (const double value : row.values) {
      if (std::abs(value) > std::numeric_limits<float>::max()) {
        throw fault(tr("this number is too large for the model"));
      }
      vectors.values.push_back(static_cast<float>(value));
    }
    vectors.indices.insert(vectors.indices.end(), row.indices.begin(), row.indices.end());
    vectors.starts.push_back(vectors.indices.size());
    vectors.width = std::max(vectors.width, row.width);
  }

  // The header's counts may be wrong, so they are not used to allocate memory.
  void read_vectors(size_t total, size_t others) {
    auto& vectors = model_.parts.vectors.emplace<SparseRows<float>>();
    std::vector<std::vector<double>> coefficients(others);
    while (vectors.rows() < total) {
      std::string_view line = next_line();
      if (line.empty()) {
        throw fault(tr("the file ends after {0} of its {1} vectors", vectors.rows(), total));
      }
      for (auto& row : coefficients) row.push_back(number(take_token(line), line_));
      add_vector(line, others, vectors);
    }
    if (!next_line().empty()) throw fault(tr("there are more vectors than total_sv says"));
    std::vector<double>& all = model_.parts.coefficients;
    for (const auto& row : coefficients) all.insert(all.end(), row.begin(), row.end());
  }

  std::string_view rest_;
  const std::string& file_;
  size_t line_ = 0;
  std::map<std::string_view, Field> header_;
  LibsvmModel model_;
};

}  // namespace

LibsvmModel parse_libsvm_text(std::string_view bytes, const std::string& file) {
  return Parser(bytes, file).parse();
}

std::optional<int32_t> as_libsvm_label(double number) {
  if (number != std::floor(number) || number < -1.0 - max_int || number > max_int) return {};
  return static_cast<int32_t>(number);
}

}  // namespace workings
