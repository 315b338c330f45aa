#include "models/rows.h"

#include <cmath>

#include "base/parallel.h"
#include "kernels/gather.h"

namespace workings {

const SparseRows<float>* truly_sparse(const Features& features) {
  const auto* sparse = std::get_if<SparseRows<float>>(&features);
  const bool full = sparse != nullptr && sparse->rows() > 0 &&
                    5 * sparse->values.size() >= uint64_t{sparse->rows()} * sparse->cols();
  return full ? nullptr : sparse;
}

Features copy_rows(const Features& features, std::span<const Row> rows) {
  const SparseRows<float>* sparse = truly_sparse(features);
  if (sparse == nullptr) {
    Matrix dense(rows.size(), feature_count(features));
    kernels::gather(features, rows, dense.view());
    return dense;
  }
  SparseRows<float> copy{.width = sparse->width};
  for (const Row row : rows)
    copy.starts.push_back(copy.starts.back() + sparse->entries(row).size());
  copy.indices.reserve(copy.starts.back());
  copy.values.reserve(copy.starts.back());
  for (const Row row : rows) {
    for (size_t e = sparse->starts[row]; e < sparse->starts[row + 1]; ++e) {
      copy.indices.push_back(sparse->indices[e]);
      copy.values.push_back(sparse->values[e]);
    }
  }
  return copy;
}

std::vector<float> dense_row(const Features& features, Row row) {
  Matrix one(1, feature_count(features));
  kernels::gather(features, {&row, 1}, one.view());
  return {one.view().data, one.view().data + one.cols()};
}

RowMath::RowMath(const Features& features, std::span<const Row> rows)
    : rows_(rows.begin(), rows.end()),
      width_(feature_count(features)),
      sparse_(truly_sparse(features)) {
  if (is_sparse()) return;
  if (const auto* matrix = std::get_if<Matrix>(&features)) {
    dense_ = matrix->view();
  } else {
    pack(features);
  }
}

void RowMath::pack(const Features& features) {
  if (is_sparse() || unpacked_) return;
  unpacked_ = std::make_shared<Features>(copy_rows(features, rows_));
  rows_ = all_rows(size());
  dense_ = std::get<Matrix>(*unpacked_).view();
}

std::span<const float> RowMath::values(size_t row) const {
  if (!is_sparse()) return {dense_.row(rows_[row]), width_};
  const Range entries = sparse_->entries(rows_[row]);
  return std::span(sparse_->values).subspan(entries.begin, entries.size());
}

void RowMath::dots(size_t row, kernels::WeightRows weights, double* out) const {
  if (!is_sparse()) return kernels::dots({dense_.row(rows_[row]), width_}, weights, out);
  for (size_t r = 0; r < weights.count; ++r) {
    const double* own = weights.first + r * weights.stride;
    double sum = 0;
    for_each(row, [&](size_t feature, float value) { sum += own[feature] * value; });
    out[r] = sum;
  }
}

std::vector<double> RowMath::all_dots(const double* weights) const {
  std::vector<double> out(size());
  // Dense rows that lie side by side are taken together.
  for (size_t first = 0, end = 0; first < size(); first = end) {
    for (++end; !is_sparse() && end < size() && rows_[end] == rows_[end - 1] + 1;) ++end;
    if (is_sparse()) {
      out[first] = dot(first, weights);
    } else {
      kernels::dots(
          kernels::ValueRows<float>{dense_.row(rows_[first]), width_, end - first, dense_.stride()},
          {weights}, &out[first], 1);
    }
  }
  return out;
}

void RowMath::add(double* to, double factor, size_t row) const {
  if (!is_sparse()) return kernels::add_scaled(to, factor, values(row));
  for_each(row, [&](size_t feature, float value) { to[feature] += factor * value; });
}

void RowMath::remember_squared_norms() {
  std::vector<double> norms(size());
  for (size_t row = 0; row < size(); ++row) norms[row] = squared_norm(row);
  squared_norms_ = std::move(norms);
}

double RowMath::squared_norm(size_t row) const {
  if (!squared_norms_.empty()) return squared_norms_[row];
  // transform_reduce keeps several partial sums, so that the additions can overlap.
  const std::span<const float> own = values(row);
  return std::transform_reduce(own.begin(), own.end(), 0.0, std::plus(),
                               [](double value) { return value * value; });
}

double RowMath::squared_distance(size_t row, size_t other) const {
  const std::span<const float> a = values(row);
  const std::span<const float> b = values(other);
  double sum = 0;
  const auto add_square = [&](double difference) { sum += difference * difference; };
  if (!is_sparse()) {
    for (size_t k = 0; k < width_; ++k) add_square(static_cast<double>(a[k]) - b[k]);
    return sum;
  }
  size_t j = 0;
  for_each(row, [&](size_t feature, double value) {
    while (j < b.size() && indices(other)[j] < feature) add_square(b[j++]);
    add_square(j < b.size() && indices(other)[j] == feature ? value - b[j++] : value);
  });
  while (j < b.size()) add_square(b[j++]);
  return sum;
}

void parallel_blocks(const Features& features, std::span<const Row> rows,
                     FunctionRef<void(size_t, const RowMath&)> use) {
  constexpr size_t block = 1024;
  parallel_queue(divide_up(rows.size(), block), [&](size_t index, size_t) {
    const size_t first = index * block;
    use(first, RowMath(features, rows.subspan(first, std::min(block, rows.size() - first))));
  });
}

}  // namespace workings
