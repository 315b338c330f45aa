#pragma once

#include <span>

#include "base/examples.h"
#include "base/function_ref.h"
#include "kernels/dot.h"

namespace workings {

// The sparse rows, or null if the features are dense or at least a fifth non-zero, in which case
// dense loops are faster.
const SparseRows<float>* truly_sparse(const Features& features);

// Copies these rows: as sparse rows if truly_sparse(), and otherwise as a matrix.
Features copy_rows(const Features& features, std::span<const Row> rows);

// One row's features as a dense vector.
std::vector<float> dense_row(const Features& features, Row row);

// Arithmetic between single rows and vectors of doubles, however the rows are stored.
class RowMath {
 public:
  // Borrows the features if it can, and otherwise unpacks these rows. The methods take a position
  // in `rows`.
  RowMath(const Features& features, std::span<const Row> rows);

  // Copies dense rows side by side, for faster passes. `features` are the constructor's.
  void pack(const Features& features);

  size_t size() const { return rows_.size(); }
  size_t width() const { return width_; }
  bool is_sparse() const { return sparse_ != nullptr; }

  void dots(size_t row, kernels::WeightRows weights, double* out) const;
  double dot(size_t row, const double* weights) const {
    double sum = 0;
    dots(row, {weights}, &sum);
    return sum;
  }
  // dot() of every row.
  std::vector<double> all_dots(const double* weights) const;
  void add(double* to, double factor, size_t row) const;  // to += factor × row
  // For rows that are visited out of order.
  void prefetch(size_t row) const { __builtin_prefetch(values(row).data()); }
  double squared_norm(size_t row) const;
  // Computes them all once, for a caller that asks for each many times.
  void remember_squared_norms();
  double squared_distance(size_t row, size_t other) const;

  // Calls `visit(feature, value)` for at least the row's non-zeros, in order.
  template <class Visit>
  void for_each(size_t row, const Visit& visit) const {
    const std::span<const float> own = values(row);
    const uint32_t* index = is_sparse() ? indices(row) : nullptr;
    for (size_t e = 0; e < own.size(); ++e) visit(index != nullptr ? index[e] : e, own[e]);
  }

 private:
  std::span<const float> values(size_t row) const;
  const uint32_t* indices(size_t row) const {
    return sparse_->indices.data() + sparse_->starts[rows_[row]];
  }

  Rows rows_;
  size_t width_;
  const SparseRows<float>* sparse_;
  std::shared_ptr<const Features> unpacked_;
  ConstView dense_;
  std::vector<double> squared_norms_;
};

// Calls `use(position of its first row, block)` for each block of the rows, on any thread.
void parallel_blocks(const Features& features, std::span<const Row> rows,
                     FunctionRef<void(size_t, const RowMath&)> use);

}  // namespace workings
