#include "support/svm.h"

#include <gmock/gmock.h>

#include "base/parallel.h"
#include "models/svm/training.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;

SvmFit fit_all(const Examples& examples, const SvmSettings& settings, FitCache* cache = nullptr) {
  return train_svm({examples, all_rows(examples.targets.size()), settings, {}, {}, cache});
}

Predictions predict_all(const SvmFit& fit, const Features& features) {
  return fit.model->predict(features, all_rows(row_count(features)));
}

// Each row's score, from the textbook's kernel. The model's own must agree.
std::vector<double> plain_scores(const SvmFit& fit, const Features& features) {
  const SvmParts& parts = fit.model->parts();
  const size_t width = feature_count(features);
  std::vector<std::vector<float>> x;
  for (const Row row : all_rows(row_count(features))) x.push_back(dense_row(features, row));
  const Predictions predictions = predict_all(fit, features);
  std::vector<double> scores(x.size(), parts.biases[0]);
  double worst = 0;
  for (size_t r = 0; r < x.size(); ++r) {
    for (size_t v = 0; v < parts.size(); ++v) {
      scores[r] += parts.coefficients[v] *
                   kernel_of(parts.kernel, x[r].data(), x[fit.support[v]].data(), width);
    }
    worst = std::max(worst, std::abs(scores[r] - predictions.scores(r, 0)));
  }
  EXPECT_LT(worst, 1e-4);
  return scores;
}

// The Karush–Kuhn–Tucker conditions of a problem with one decision.
void expect_optimal(const Examples& examples, const SvmSettings& settings,
                    FitCache* cache = nullptr) {
  SCOPED_TRACE(testing::Message() << name_of(settings.type) << ' '
                                  << name_of(settings.kernel.kind));
  const SvmType type = settings.type;
  const SvmFit fit = fit_all(examples, settings, cache);
  const Solution& solution = fit.solutions[0];
  ASSERT_EQ(solution.status, SolverStatus::converged);
  const std::vector<double> scores = plain_scores(fit, examples.features);
  std::vector<double> beta(scores.size());
  for (size_t v = 0; v < fit.support.size(); ++v)
    beta[fit.support[v]] = fit.model->parts().coefficients[v];

  // A ν-SVM is equivalent to the ordinary type with its implied C or ε.
  const double c = type == SvmType::nu_svc      ? solution.implied_parameter
                   : type == SvmType::one_class ? 1
                                                : settings.c;
  const double epsilon = type == SvmType::nu_svr ? solution.implied_parameter : settings.epsilon;
  double worst = 0, sum = 0, size = 0, room = 0;
  for (Row r = 0; r < scores.size(); ++r) {
    const double target = examples.targets[r];
    const double bound = c * examples.weight(r);
    double sign = separates_classes(type) ? 2 * target - 1 : 1;
    double residual = (separates_classes(type) ? 1 : 0) - sign * scores[r];
    if (is_regression(type)) {
      sign = std::copysign(1, beta[r] != 0 ? beta[r] : target - scores[r]);
      residual = sign * (target - scores[r]) - epsilon;
    }
    const double alpha = sign * beta[r];
    ASSERT_GE(alpha, 0);
    ASSERT_LE(alpha, bound * (1 + 1e-12));
    if (alpha < bound * (1 - 1e-12)) worst = std::max(worst, residual);
    if (alpha > 0) worst = std::max(worst, -residual);
    sum += beta[r];
    size += alpha;
    room += bound;
  }
  EXPECT_LT(worst, 1.05 * settings.tolerance * (type == SvmType::nu_svc ? c : 1));
  EXPECT_NEAR(sum / room, type == SvmType::one_class ? settings.nu : 0, 1e-9);
  // A tube of no width lets a row's two variables cancel.
  if (type == SvmType::nu_svr && epsilon < settings.tolerance) {
    EXPECT_LE(size / room, settings.nu + 1e-9);
  } else if (type != SvmType::c_svc && type != SvmType::epsilon_svr) {
    EXPECT_NEAR(size / room, settings.nu, 1e-9);
  }
}

Examples noisy_examples(size_t rows, size_t features, size_t classes, bool sparse, Random& random) {
  Examples examples = (sparse ? sparse_examples : random_examples)(rows, features, classes, random);
  for (double& target : examples.targets) {
    if (classes == 0) target += 0.3 * random.normal();
    if (classes > 0 && random.below(10) == 0) target = static_cast<double>(random.below(classes));
    examples.weights.push_back(static_cast<float>(random.uniform(0.5, 1.5)));
  }
  return examples;
}

TEST(Svm, EveryTypeAndKernelReachesTheOptimum) {
  Random random = test_random(1);
  // Narrow, wide enough for the matrix product, and sparse rows.
  for (const size_t width : {4, 33, 40}) {
    for (const SvmType type : all_values<SvmType>()) {
      const Examples examples =
          noisy_examples(170, width, is_regression(type) ? 0 : 2, width == 40, random);
      for (const KernelKind kind : computed_kernels) {
        const KernelFunction kernel{kind, width == 33 ? 0.05 : 0.3, 3,
                                    kind == KernelKind::poly ? 1 : -0.5};
        expect_optimal(examples, {.type = type, .kernel = kernel, .c = 2, .nu = 0.6});
      }
    }
  }
}

TEST(Svm, TheLinearSolverReachesTheOptimumOnManyRows) {
  Random random = test_random(2);
  for (const SvmType type : all_values<SvmType>()) {
    const size_t rows = is_regression(type) ? 1100 : 2200;
    // Newton's method starts the first two; the last is too wide for it.
    for (const size_t width : {5, 30, 240}) {
      SCOPED_TRACE(width);
      expect_optimal(noisy_examples(rows, width, is_regression(type) ? 0 : 2, width > 5, random),
                     {.type = type, .kernel = {KernelKind::linear}, .c = 0.3, .nu = 0.7});
    }
  }
}

TEST(Svm, AWarmStartReachesTheOptimumSooner) {
  Random random = test_random(20);
  for (const SvmType type : {SvmType::c_svc, SvmType::epsilon_svr}) {
    const Examples examples = noisy_examples(300, 4, is_regression(type) ? 0 : 2, false, random);
    FitCache cache;
    for (const double c : {1.0, 1.5, 30.0, 0.2, 2000.0, 2.0}) {
      for (const double gamma : {3.0, 8.0})
        expect_optimal(examples, {.type = type, .kernel = {.gamma = gamma}, .c = c}, &cache);
    }
    const SvmSettings next{.type = type, .kernel = {.gamma = 3}, .c = 2.05};
    EXPECT_LT(1.2 * fit_all(examples, next, &cache).solutions[0].iterations,
              fit_all(examples, next).solutions[0].iterations);
  }
}

TEST(Svm, AnInterruptedTrainingKeepsAFeasibleAndUsefulSolution) {
  Random random = test_random(21);
  for (const auto& [classes, kernel] :
       {std::pair{2, KernelKind::rbf}, {4, KernelKind::rbf}, {2, KernelKind::linear}}) {
    const Examples examples = noisy_examples(3000, 3, classes, false, random);
    const Rows rows = all_rows(3000);
    const SvmFit fit = train_svm({examples,
                                  rows,
                                  {.kernel = {kernel}, .c = 3, .probability = classes > 2},
                                  {},
                                  [](const Progress&) { throw Interrupted(); }});
    EXPECT_THAT(fit.solutions,
                testing::Contains(testing::Field(&Solution::status, SolverStatus::interrupted)));
    for (const Solution& solution : fit.solutions)
      EXPECT_NEAR(std::reduce(solution.coefficients.begin(), solution.coefficients.end()), 0, 1e-6);
    const std::vector<double> answers = predict_all(fit, examples.features).values;
    const auto right =
        std::ranges::count_if(rows, [&](Row row) { return answers[row] == examples.targets[row]; });
    EXPECT_GT(right, 3000 / classes + 500) << classes << ' ' << name_of(kernel);
  }
}

TEST(Svm, ThreadsAndTheCacheChangeNoBit) {
  Random random = test_random(3);
  for (const auto& [width, classes] : {std::pair{6, 2}, {300, 2}, {40, 4}, {40, 0}}) {
    const Examples examples = noisy_examples(500, width, classes, classes == 0, random);
    SvmSettings settings{.type = classes == 0 ? SvmType::nu_svr : SvmType::c_svc,
                         .kernel = {KernelKind::rbf, 1.0 / width},
                         .c = 10};
    const std::string expected = fit_all(examples, settings).model->weights_hash();
    for (const auto& [threads, megabytes] : {std::pair{1, 4096.0}, {2, 0.05}, {1, 0.0}}) {
      settings.cache_mb = megabytes;
      with_threads(threads,
                   [&] { EXPECT_EQ(fit_all(examples, settings).model->weights_hash(), expected); });
    }
  }
}

TEST(Svm, ACacheOf4096MegabytesDoesNotWrapRound) {
  EXPECT_EQ(CacheMemory(size_t{4096} << 20).take(100, 1024).size(), 100 * 1024);
  EXPECT_EQ(CacheMemory(size_t{10} << 10).take(100, 1024).size(), 10 * 1024);
}

TEST(Svm, HugeKernelValuesThatNearlyCancelStillEnd) {
  const SvmFit fit = fit_all(examples_of({{1, 99999, 0}, {2, 99999, 1}}, 2),
                             {.kernel = {KernelKind::poly, 0.5, 2}});
  EXPECT_NEAR(fit.model->parts().coefficients[0], 4.00008e-10, 1e-15);
  EXPECT_LT(fit.solutions[0].iterations, 10);
}

TEST(Svm, DistancesFarFromTheOriginDoNotCancel) {
  for (const size_t width : {1, 40}) {
    std::vector<std::vector<float>> rows(2, std::vector<float>(width + 1, 10000));
    rows[1][0] = 10001;
    rows[0].back() = 0;
    rows[1].back() = 1;
    const Examples examples = examples_of(rows, 2);
    EXPECT_THAT(fit_all(examples, {}).model->kernel_values(examples.features, 1),
                ElementsAre(1, testing::DoubleNear(std::exp(-1), 1e-6)));
  }
}

TEST(Svm, TheMostProbableClassIsThePredictedOne) {
  Random random = test_random(4);
  for (const Examples& examples :
       {examples_of({{-1, -1, 0}, {1, 1, 1}}, 2), noisy_examples(100, 3, 4, false, random)}) {
    const Predictions answers =
        predict_all(fit_all(examples, {.probability = true}), examples.features);
    for (size_t r = 0; r < answers.values.size(); ++r) {
      const std::span probabilities(answers.probabilities.view().row(r), examples.classes);
      EXPECT_EQ(probabilities[static_cast<size_t>(answers.values[r])],
                std::ranges::max(probabilities));
      EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.end(), 0.0), 1, 1e-6);
    }
  }
}

TEST(Svm, RowsOfNoWeightKeepTheirNumbersAndTheirClassItsColumn) {
  Examples examples = examples_of({{9, 0}, {0, 1}, {1, 2}}, 3);
  examples.weights = {0, 1, 1};
  const SvmFit fit = fit_all(examples, {});
  EXPECT_THAT(fit.support, ElementsAre(1, 2));
  EXPECT_THAT(predict_all(fit, examples.features).values, ElementsAre(testing::Ne(0), 1, 2));
  const Predictions probable =
      predict_all(fit_all(examples, {.probability = true}), examples.features);
  ASSERT_EQ(probable.probabilities.cols(), 3);
  EXPECT_THAT(probable.values, testing::Each(testing::Ne(0)));
}

TEST(Svm, ANuThatLeavesNoMarginIsAStall) {
  const Examples examples = examples_of({{0, 0}, {1, 1}, {2, 0}, {3, 1}}, 2);
  SvmSettings settings{.type = SvmType::nu_svc, .kernel = {KernelKind::linear}, .nu = 0.1};
  EXPECT_EQ(fit_all(examples, settings).solutions[0].status, SolverStatus::stalled);
  settings.nu = 0.9;
  EXPECT_EQ(fit_all(examples, settings).solutions[0].status, SolverStatus::converged);
}

}  // namespace
}  // namespace workings
