#include "support/svm.h"

#include "kernels/working_pair.h"
#include "support/every_target.h"

namespace workings {
namespace {

using namespace test;
using kernels::Panels;

template <class T>
using Lines = std::vector<T, LineAllocator<T>>;

using SvmKernels = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(, SvmKernels, SvmKernels::targets(), SvmKernels::name);

TEST_P(SvmKernels, SimilaritiesMatchTheirFormulas) {
  Random random = test_random(1);
  for (const size_t width : {1, 7, 40}) {
    const Matrix x = random_matrix(150, width, random);
    const Panels points(x, all_rows(x.rows()));
    const float* query = x.view().row(3);
    for (const KernelKind kind : computed_kernels) {
      // The last γ makes most exponentials underflow.
      for (const double gamma : {0.01, 1.0, 300.0}) {
        SCOPED_TRACE(testing::Message() << name_of(kind) << ' ' << width << ' ' << gamma);
        const KernelFunction kernel{kind, gamma, 1 + width % 5, 0.5};
        Lines<double> doubles(points.count() * Panels::width);
        Buffer floats(doubles.size());
        kernels::kernel_row(kernel, points, {0, 3}, query, doubles.data());
        if (kernel.uses_distance())
          kernels::kernel_row(kernel, points, {0, 3}, query, floats.data());
        for (size_t p = 0; p < x.rows(); ++p) {
          const double expected = kernel_of(kernel, query, x.view().row(p), width);
          ASSERT_NEAR(doubles[p], expected, 1e-12 * (1 + std::abs(expected)));
          if (kernel.uses_distance()) {
            ASSERT_NEAR(floats[p], expected, 3e-7);
          }
        }
      }
    }
  }
}

TEST_P(SvmKernels, DotProductsGiveTheSameSimilarities) {
  Random random = test_random(2);
  const Matrix x = random_matrix(Panels::width, 9, random);
  const auto with_first = [&](const KernelFunction& kernel, size_t p) {
    return kernel_of(kernel, x.view().row(0), x.view().row(p), x.cols());
  };
  Buffer norms(x.rows());
  kernels::squared_norms(Panels(x, all_rows(x.rows()))[0], norms.data());
  Lines<double> values;
  for (size_t p = 0; p < x.rows(); ++p) values.push_back(with_first({KernelKind::linear}, p));
  Buffer rbf(values.begin(), values.end());
  kernels::rbf_from_dots(0.3, norms[0], norms.data(), rbf.data(), rbf.data());
  const KernelFunction sigmoid{KernelKind::sigmoid, 0.3, 3, -1};
  kernels::apply_kernel(sigmoid, values.data());
  for (size_t p = 0; p < x.rows(); ++p) {
    EXPECT_NEAR(rbf[p], with_first({KernelKind::rbf, 0.3}, p), 1e-6);
    EXPECT_NEAR(values[p], with_first(sigmoid, p), 1e-14);
  }
}

// Quarters keep the arithmetic exact and make ties, of which the first must win.
template <class T>
void check_iteration(size_t size, Random& random) {
  const auto quarters = [&] {
    Lines<T> values(size);
    for (T& value : values) value = static_cast<T>(random.below(4)) / 4;
    return values;
  };
  const Lines<T> start = quarters();
  const Lines<T> row_i = quarters();
  const Lines<T> row_j = quarters();
  const Lines<T> diagonal(size, 1);
  Lines<double> gradient(start.begin(), start.end());
  Buffer rise(size), fall(size);
  for (size_t k = 0; k < size; ++k) {
    if (random.below(2) == 0) (random.below(2) == 0 ? rise : fall)[k] = HUGE_VALF;
  }
  const kernels::PairScan scan{gradient.data(), rise.data(), fall.data(), size};
  const kernels::Extremes found = kernels::step_and_scan(scan, 0.5, row_i.data(), row_j.data());

  kernels::Extremes expected;
  for (size_t k = 0; k < size; ++k) {
    ASSERT_EQ(gradient[k], start[k] - 0.5 * (row_i[k] - row_j[k]));
    if (rise[k] == 0 && gradient[k] > expected.highest)
      expected = {gradient[k], k, expected.lowest};
    if (fall[k] == 0) expected.lowest = std::min(expected.lowest, gradient[k]);
  }
  EXPECT_EQ(found.highest, expected.highest);
  EXPECT_EQ(found.highest_at, expected.highest_at);
  EXPECT_EQ(found.lowest, expected.lowest);

  std::vector<double> gains;
  for (size_t k = 0; k < size; ++k) {
    const double slope = fall[k] == 0 ? std::max(0.0, expected.highest - gradient[k]) : 0;
    gains.push_back(slope * slope / (2 - 2 * row_i[k]));
  }
  EXPECT_EQ(kernels::select_second(scan, expected.highest_at, row_i.data(), diagonal.data()),
            std::ranges::max_element(gains) - gains.begin());
}

TEST_P(SvmKernels, AnIterationPicksThePairThatAPlainLoopPicks) {
  Random random = test_random(3);
  for (size_t lines = 1; lines < 20; ++lines) {
    check_iteration<float>(lines * line_floats, random);
    check_iteration<double>(lines * line_floats, random);
  }
}

}  // namespace
}  // namespace workings
