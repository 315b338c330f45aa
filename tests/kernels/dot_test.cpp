#include "kernels/dot.h"

#include "support/every_target.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;

using Dot = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, Dot, Dot::targets(), Dot::name);

template <class T>
std::vector<T> random_values(size_t count, Random& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.uniform(-1, 1));
  return values;
}

// Odd strides leave rows unaligned, and the vectors end where the last row does.
template <class T>
void check_dots(size_t size, size_t rows, size_t columns, Random& random) {
  const auto values = random_values<T>((rows - 1) * (size + 1) + size, random);
  const auto weights = random_values<double>((columns - 1) * (size + 3) + size, random);
  std::vector<double> out(rows * (columns + 1), 7);
  kernels::dots(kernels::ValueRows<T>{values.data(), size, rows, size + 1},
                {weights.data(), columns, size + 3}, out.data(), columns + 1);
  for (size_t r = 0; r < rows; ++r) {
    const T* row = values.data() + r * (size + 1);
    for (size_t c = 0; c < columns; ++c) {
      const double* column = weights.data() + c * (size + 3);
      double expected = 0;
      for (size_t k = 0; k < size; ++k) expected += row[k] * column[k];
      ASSERT_NEAR(out[r * (columns + 1) + c], expected, 1e-13) << size;
      double alone = 0;
      kernels::dots(kernels::ValueRows<T>{row, size}, {column}, &alone);
      ASSERT_EQ(out[r * (columns + 1) + c], alone) << size;
    }
    ASSERT_EQ(out[r * (columns + 1) + columns], 7);
  }
}

TEST_P(Dot, MatchesAPlainLoopWhateverTheTile) {
  Random random = test_random(1);
  for (size_t size = 0; size < 80; ++size) {
    check_dots<float>(size, 1 + size % 7, 1 + size % 11, random);
    check_dots<double>(size, 1 + size % 5, 1 + size % 9, random);
  }
}

TEST_P(Dot, AddScaledStopsAtTheEnd) {
  Random random = test_random(2);
  for (size_t size = 0; size < 40; ++size) {
    const auto floats = random_values<float>(size, random);
    const auto doubles = random_values<double>(size, random);
    std::vector<double> to(size + 1, 1);
    kernels::add_scaled(to.data(), 0.3, floats);
    kernels::add_scaled(to.data(), -2, doubles);
    for (size_t k = 0; k < size; ++k)
      ASSERT_NEAR(to[k], 1 + 0.3 * floats[k] - 2 * doubles[k], 1e-15);
    ASSERT_EQ(to[size], 1);
  }
}

}  // namespace
}  // namespace workings
