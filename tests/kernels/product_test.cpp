#include "kernels/product.h"

#include <algorithm>
#include <cmath>

#include "kernels/gather.h"
#include "kernels/target.h"
#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

class Product : public OnEveryTarget {
 protected:
  Random random = test_random(1);
};
INSTANTIATE_TEST_SUITE_P(, Product, Product::targets(), Product::name);

// Checks each cell against `expected(row, column)`.
template <class Expected>
testing::AssertionResult is_near(const Matrix& matrix, double tolerance, Expected expected) {
  for (size_t r = 0; r < matrix.rows(); ++r) {
    for (size_t c = 0; c < matrix.cols(); ++c) {
      const double wanted = expected(r, c);
      if (std::abs(matrix(r, c) - wanted) <= tolerance * std::max(1.0, std::abs(wanted))) continue;
      return testing::AssertionFailure()
             << matrix(r, c) << " is not " << wanted << " at " << r << ", " << c << " of "
             << matrix.rows() << " × " << matrix.cols();
    }
  }
  return testing::AssertionSuccess();
}

double dot(const Matrix& left, const Matrix& right, size_t r, size_t c) {
  double sum = 0;
  for (size_t k = 0; k < left.cols(); ++k) sum += static_cast<double>(left(r, k)) * right(k, c);
  return sum;
}

TEST_P(Product, RunsOnTheChosenTarget) {
  const std::string chosen = hwy::TargetName(GetParam());
  EXPECT_EQ(kernels::simd_target(), chosen);
}

TEST_P(Product, AgreesWithPlainLoopsOnOddShapes) {
  for (const size_t rows : {1, 2, 5, 6, 7, 11, 13, 31}) {
    for (const size_t cols : {1, 3, 15, 16, 17, 33, 63, 65, 131}) {
      const size_t terms = 1 + random.below(70);
      const Matrix left = random_matrix(rows, terms, random);
      const Matrix right = random_matrix(terms, cols, random);
      const Matrix bias = random_matrix(1, cols, random);
      Matrix out(rows, cols);
      kernels::product(kernels::as_is(left.view()), right.view(), out.view(),
                       {.bias = bias.view().data});
      ASSERT_TRUE(is_near(out, 1e-5,
                          [&](size_t r, size_t c) { return dot(left, right, r, c) + bias(0, c); }));

      Matrix turned(terms, rows);
      kernels::transpose(left.view(), turned.view());
      ASSERT_TRUE(is_near(turned, 0, [&](size_t r, size_t c) { return left(c, r); }));

      const Matrix factors = random_matrix(rows, cols, random);
      kernels::product(kernels::transposed(turned.view()), right.view(), out.view(),
                       {.factors = factors.view()});
      ASSERT_TRUE(is_near(
          out, 1e-5, [&](size_t r, size_t c) { return dot(left, right, r, c) * factors(r, c); }));
    }
  }
}

// A lone row, and many that are mostly zeros, each have a kernel of their own.
TEST_P(Product, ARowHasTheSameBitsAloneAndAmongSparseOnes) {
  for (const auto& [rows, terms, cols] :
       {std::array<size_t, 3>{24, 64, 128}, {43, 101, 250}, {131, 200, 131}}) {
    Matrix left = random_matrix(rows, terms, random);
    for (size_t r = 0; r < rows; ++r) {
      for (size_t k = 0; k < terms; ++k) left(r, k) *= r > 0 && random.below(3) == 0 ? 1 : 0;
    }
    left(rows - 1, 3) = left(1, terms - 1) = NAN;
    Matrix turned(terms, rows);
    kernels::transpose(left.view(), turned.view());
    const Matrix right = random_matrix(terms, cols, random);
    const Matrix bias = random_matrix(1, cols, random);
    for (const kernels::Left operand :
         {kernels::as_is(left.view()), kernels::transposed(turned.view())}) {
      Matrix out(rows, cols);
      Matrix alone(1, cols);
      kernels::product(operand, right.view(), out.view(), {.bias = bias.view().data});
      for (size_t r = 0; r < rows; ++r) {
        kernels::product(kernels::as_is(left.view().slice({r, r + 1})), right.view(), alone.view(),
                         {.bias = bias.view().data});
        for (size_t c = 0; c < cols; ++c) {
          ASSERT_EQ(std::isnan(out(r, c)), r == 1 || r == rows - 1);
          if (std::isnan(out(r, c))) continue;
          ASSERT_EQ(out(r, c), alone(0, c));
          ASSERT_NEAR(out(r, c), dot(left, right, r, c) + bias(0, c), 1e-5);
        }
      }
    }
  }
}

TEST_P(Product, SumsColumns) {
  const Matrix matrix = random_matrix(37, 19, random);
  Matrix sums(1, 19);
  kernels::column_sums(matrix.view(), sums.view().data);
  Matrix ones(1, 37);
  std::ranges::fill(ones.view().storage(), 1);
  EXPECT_TRUE(is_near(sums, 1e-5, [&](size_t r, size_t c) { return dot(ones, matrix, r, c); }));
}

TEST_P(Product, FusesEveryActivationAndItsSlope) {
  Matrix z = random_matrix(9, 101, random, 8);
  size_t next = 0;
  for (const float extreme : {1e-4F, 20.0F, 88.0F, 200.0F, 1e4F, 1e30F}) {
    z(0, next++) = extreme;
    z(0, next++) = -extreme;
  }
  Matrix identity(9, 9);
  for (size_t i = 0; i < 9; ++i) identity(i, i) = 1;
  for (const Activation activation : all_values<Activation>()) {
    SCOPED_TRACE(name_of(activation));
    Matrix sums(9, 101);
    Matrix a = sums;
    Matrix derivatives = sums;
    kernels::product(
        kernels::as_is(identity.view()), z.view(), a.view(),
        {.sums = sums.view(), .activation = activation, .derivatives = derivatives.view()});
    EXPECT_TRUE(is_near(sums, 0, [&](size_t r, size_t c) { return z(r, c); }));
    EXPECT_TRUE(
        is_near(a, 1e-6, [&](size_t r, size_t c) { return activate(activation, z(r, c)); }));
    if (activation == Activation::identity) continue;
    EXPECT_TRUE(is_near(derivatives, 2e-6,
                        [&](size_t r, size_t c) { return derivative_of(activation, z(r, c)); }));
  }
}

TEST_P(Product, ReluHasNoSlopeAtZero) {
  const Matrix zero(1, 1);
  Matrix a(1, 1);
  Matrix derivative = random_matrix(1, 1, random);
  kernels::product(kernels::as_is(zero.view()), zero.view(), a.view(),
                   {.activation = Activation::relu, .derivatives = derivative.view()});
  EXPECT_EQ(derivative(0, 0), 0);
}

TEST_P(Product, GathersRowsHoweverTheyAreStored) {
  const Rows rows{2, 0, 2};
  Matrix out = random_matrix(3, 21, random);

  const Matrix dense = random_matrix(3, 21, random);
  kernels::gather(dense, rows, out.view());
  EXPECT_TRUE(is_near(out, 0, [&](size_t r, size_t c) { return dense(rows[r], c); }));

  std::vector<uint8_t> bytes(63);
  for (uint8_t& byte : bytes) byte = random.below(256);
  kernels::gather(
      ByteFeatures{std::make_shared<std::vector<uint8_t>>(bytes), Buffer(21, 8), Buffer(21, 0.25)},
      rows, out.view());
  EXPECT_TRUE(
      is_near(out, 0, [&](size_t r, size_t c) { return (bytes[c + 21UL * rows[r]] - 8) / 4.0; }));

  kernels::gather(SparseRows<float>{{0, 0, 1, 2}, {3, 20}, {5, 7}, 21}, rows, out.view());
  EXPECT_TRUE(is_near(out, 0, [](size_t r, size_t c) { return r != 1 && c == 20 ? 7 : 0; }));
}

}  // namespace
}  // namespace workings
