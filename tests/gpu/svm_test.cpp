#include "support/svm.h"

#include <gmock/gmock.h>

#include "models/svm/training.h"
#include "support/every_gpu.h"

namespace workings {
namespace {

using namespace test;

using GpuSvm = OnEveryGpu;
INSTANTIATE_TEST_SUITE_P(, GpuSvm, GpuSvm::gpus(), GpuSvm::name);

TEST_P(GpuSvm, KernelValuesAgreeWithPlainLoops) {
  Random random = test_random(0);
  for (const KernelKind kind : computed_kernels) {
    const KernelFunction kernel{kind, 0.1, 3, 0.5};
    Matrix x = random_matrix(70, 17, random);
    // Far from zero, ‖u‖² + ‖v‖² − 2u·v would lose the other features.
    for (size_t r = 0; r < 70 && kernel.uses_distance(); r += 2) x(r, 0) = 1e9;
    const Features features = x;
    const PointSet points(features, all_rows(70), kernel, true, Device::cuda);
    const Rows queries{69, 0, 5};
    std::vector<double> values(3 * points.length(), NAN);
    const std::array out{values.data(), &values[points.length()], &values[2 * points.length()]};
    points.kernel_rows<double>(features, queries, out);
    for (size_t q = 0; q < 3; ++q) {
      for (size_t p = 0; p < points.length(); ++p) {
        const double wanted =
            p < 70 ? kernel_of(kernel, x.view().row(queries[q]), x.view().row(p), 17) : 0;
        ASSERT_NEAR(out[q][p], wanted, 1e-7) << name_of(kind);
      }
    }
  }
}

TEST_P(GpuSvm, EveryTypeFindsTheProcessorsDecisions) {
  for (uint64_t seed = 0; seed < 15; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const SvmType type = all_values<SvmType>()[seed % 5];
    const size_t classes = is_regression(type) ? 0 : seed < 5 ? 2 : 3;
    const Examples examples =
        (seed < 10 ? random_examples : sparse_examples)(200, 20, classes, random);
    const Rows rows = all_rows(200);
    const KernelKind kind =
        std::array{KernelKind::rbf, KernelKind::poly, KernelKind::exponential}[seed % 3];
    SvmSettings settings{.type = type,
                         .kernel = {kind, 0.2, 2, 1},
                         .nu = 0.2,
                         .tolerance = 1e-7,
                         .probability = seed == 5};
    const auto on_cpu = train_svm({examples, rows, settings}).model;
    settings.device = Device::cuda;
    const auto on_gpu = train_svm({examples, rows, settings}).model;
    const Predictions wanted = on_cpu->predict(examples.features, rows);
    for (const Predictions& found : {on_gpu->predict(examples.features, rows),
                                     on_cpu->predict_on_gpu(examples.features, rows)}) {
      for (const auto part : {&Predictions::scores, &Predictions::probabilities}) {
        ASSERT_THAT((found.*part).view().storage(),
                    testing::Pointwise(testing::FloatNear(2e-3), (wanted.*part).view().storage()));
      }
    }
  }
}

TEST_P(GpuSvm, PredictsManyRowsAndWithNoSupportVectors) {
  Random random = test_random(0);
  const Examples examples = random_examples(4200, 2, 0, random);
  for (const double epsilon : {0.1, 100.0}) {
    const auto model =
        train_svm({examples, all_rows(20), {.type = SvmType::epsilon_svr, .epsilon = epsilon}})
            .model;
    ASSERT_EQ(model->parts().size() == 0, epsilon > 1);
    EXPECT_THAT(model->predict_on_gpu(examples.features, all_rows(4200)).values,
                testing::Pointwise(testing::DoubleNear(1e-9),
                                   model->predict(examples.features, all_rows(4200)).values));
  }
}

}  // namespace
}  // namespace workings
