// Each technique does what it is taught for, on made-up data and for several seeds.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "models/network/network.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/tables.h"
#include "workflow/predict.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;

class Techniques : public testing::TestWithParam<int> {
 protected:
  void split(Examples (*make)(size_t rows, Random&), size_t training_rows) {
    Random random = test_random(GetParam());
    training_ = table_of(csv_of(make(training_rows, random)));
    test_ = table_of(csv_of(make(400, random)));
  }

  TrainResult fit(OptionValues values, const OptionValues& more = {}) {
    values.insert(more.begin(), more.end());
    values["seed"] = std::to_string(GetParam());
    return train({.data = training_, .options = parse_options(values), .test = &test_}, notes_);
  }

  static ClassMetrics on_test(const TrainResult& result) {
    return std::get<ClassMetrics>(result.metrics.figures);
  }
  ClassMetrics on_training(const TrainResult& result) {
    return std::get<ClassMetrics>(evaluate({result.pipeline}, training_, notes_).figures);
  }

 private:
  Table training_;
  Table test_;
  Notes notes_;
};
INSTANTIATE_TEST_SUITE_P(Seeds, Techniques, testing::Range(0, 3));

// Two classes on either side of a slanted line.
Examples two_sides(size_t rows, Random& random) {
  Examples examples{random_matrix(rows, 2, random), Task::classification, 2};
  const Matrix& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < rows; ++r) examples.targets.push_back(x(r, 0) + x(r, 1) > 0 ? 1 : 0);
  return examples;
}

TEST_P(Techniques, ThirtySigmoidLayersLearnOnlyWithSkipsOrBatchNorm) {
  split(two_sides, 256);
  const OptionValues deep{{"hidden", "16x30"}, {"activation", "sigmoid"}, {"optimizer", "momentum"},
                          {"lr", "0.01"},      {"batch", "64"},           {"epochs", "25"}};
  const double plain = on_test(fit(deep)).accuracy;
  const double residual = on_test(fit(deep, {{"residual", "true"}})).accuracy;
  const double normalised = on_test(fit(deep, {{"batch-norm", "true"}})).accuracy;
  EXPECT_LT(plain, 0.6);
  EXPECT_GT(residual, 0.9);
  EXPECT_GT(normalised, 0.9);
}

// Each of four classes lights its own quarter of 16 pixels, and a tenth of the pixels are flipped.
Examples noisy_bars(size_t rows, Random& random) {
  Examples examples{Matrix(rows, 16), Task::classification, 4};
  auto& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < rows; ++r) {
    examples.targets.push_back(static_cast<double>(r % 4));
    for (size_t c = 0; c < 16; ++c) x(r, c) = (c / 4 == r % 4) != (random.below(10) == 0) ? 1 : 0;
  }
  return examples;
}

TEST_P(Techniques, PretrainingStartsADeepSigmoidNetworkWhereItCanLearn) {
  split(noisy_bars, 128);
  const OptionValues deep{{"hidden", "16x5"}, {"activation", "sigmoid"}, {"optimizer", "momentum"},
                          {"lr", "0.03"},     {"scale", "none"},         {"epochs", "20"}};
  const double plain = on_test(fit(deep)).accuracy;
  const double pretrained = on_test(fit(deep, {{"pretrain", "true"}})).accuracy;
  EXPECT_LT(plain, 0.6);
  EXPECT_GT(pretrained, 0.9);
}

// The class follows the sum of two columns of four, but a fifth of the labels are wrong.
Examples mislabelled(size_t rows, Random& random) {
  Examples examples{random_matrix(rows, 4, random), Task::classification, 2};
  const Matrix& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < rows; ++r)
    examples.targets.push_back((x(r, 0) + x(r, 1) > 0) != (random.below(5) == 0) ? 1 : 0);
  return examples;
}

TEST_P(Techniques, DropoutNarrowsTheGapBetweenTrainingAndTestError) {
  split(mislabelled, 128);
  const OptionValues roomy{{"hidden", "32,32"}, {"lr", "0.01"}, {"epochs", "60"}};
  const TrainResult plain = fit(roomy);
  const TrainResult dropped = fit(roomy, {{"dropout", "0.6"}});
  const auto gap = [&](const TrainResult& result) {
    return on_training(result).accuracy - on_test(result).accuracy;
  };
  EXPECT_LT(gap(dropped), 0.7 * gap(plain));
  EXPECT_LT(on_test(dropped).log_loss.value(), on_test(plain).log_loss.value());
}

// Of 8 columns, all but the first two are noise.
Examples two_of_eight(size_t rows, Random& random) {
  Examples examples{random_matrix(rows, 8, random), Task::regression};
  const Matrix& x = std::get<Matrix>(examples.features);
  for (size_t r = 0; r < rows; ++r)
    examples.targets.push_back(2 * x(r, 0) + std::tanh(-3 * x(r, 1)) + random.normal() / 10);
  return examples;
}

TEST_P(Techniques, LassoZeroesTheWeightsOfNoiseColumns) {
  split(two_of_eight, 200);
  const OptionValues small{{"hidden", "6"},
                           {"activation", "tanh"},
                           {"lr", "0.02"},
                           {"batch", "full"},
                           {"epochs", "300"}};
  const auto columns_in_use = [](const TrainResult& result) {
    const auto& network = result.pipeline.model.get<Network>();
    const ConstView weights = network.layers()[0].as<Dense>()->weights(network.parameters().data());
    Rows columns;
    for (Row c = 0; c < weights.rows; ++c) {
      if (std::count(weights.row(c), weights.row(c) + weights.cols, 0.0F) < 6) columns.push_back(c);
    }
    return columns;
  };
  const TrainResult lasso = fit(small, {{"l1", "0.04"}});
  EXPECT_EQ(columns_in_use(lasso), (Rows{0, 1}));
  EXPECT_GT(std::get<RegressionMetrics>(lasso.metrics.figures).r2, 0.9);
  EXPECT_EQ(columns_in_use(fit(small, {{"l2", "0.04"}})), all_rows(8));
}

}  // namespace
}  // namespace workings
