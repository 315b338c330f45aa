#include "features/numeric.h"

#include <gmock/gmock.h>

#include "base/random.h"
#include "features/outliers.h"

namespace workings {
namespace {

std::vector<double> draws(size_t count, uint64_t seed, double (*draw)(Random&)) {
  Random random(seed, Stream::sample);
  std::vector<double> values(count);
  for (double& value : values) value = draw(random);
  return values;
}

double bell(Random& random) { return 50 + 10 * random.normal(); }
double log_normal(Random& random) { return std::exp(2 * random.normal()); }

TEST(Outliers, SlipsAndSentinelsAreFoundAtEitherEnd) {
  for (const std::vector<double>& wild :
       std::vector<std::vector<double>>{{5030},
                                        {-9999999},
                                        {1e300, -1e300},
                                        std::vector(60, -999.0),
                                        {9999, 9999, -99999, 7e5}}) {
    std::vector<double> values = draws(400, 0, bell);
    values.push_back(NAN);
    values.insert(values.end(), wild.begin(), wild.end());
    const Bounds inliers = find_inliers(values);
    EXPECT_EQ(std::ranges::count_if(values, [&](double x) { return inliers.contains(x); }), 400)
        << wild[0];
  }
  EXPECT_FALSE(find_inliers(std::vector{0.0, 1.0, 1.0, 0.0, 1.0, -9999.0}).contains(-9999));
}

TEST(Outliers, HeavyTailsAndRealGroupsAreNone) {
  size_t false_alarms = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    for (const auto draw : {bell, log_normal, +[](Random& r) { return 1 / (1 - r.uniform()); }})
      false_alarms += find_inliers(draws(30 + 5 * seed, seed, draw)) != Bounds{} ? 1 : 0;
  }
  EXPECT_LE(false_alarms, 3);
  std::vector<double> with_fraud = draws(2000, 0, bell);
  for (int i = 0; i < 12; ++i) with_fraud.push_back(8000 + i % 2);
  EXPECT_EQ(find_inliers(with_fraud), Bounds{});
  std::vector<double> prices;
  for (int i = 0; i < 20; ++i) prices.insert(prices.end(), {9, 19, 49, 99, 999});
  EXPECT_EQ(find_inliers(prices), Bounds{});
  std::vector<double> rare_claim(500, 0);
  rare_claim[3] = 12'000;
  EXPECT_EQ(find_inliers(rare_claim), Bounds{});
}

TEST(RobustScale, IsTheZScoreWithinTheRangeOfALightTailedColumn) {
  for (const auto draw : {bell, +[](Random& r) { return r.uniform(); },
                          +[](Random& r) { return r.below(20) == 0 ? 1.0 : 0.0; }}) {
    const std::vector<double> values = draws(1000, 1, draw);
    const NumericTransform robust = fit_numeric(values, Scale::robust);
    const NumericTransform textbook = fit_numeric(values, Scale::zscore);
    for (const double x : values) ASSERT_EQ(robust.apply(x), textbook.apply(x));
    const auto [low, high] = std::ranges::minmax(values);
    EXPECT_DOUBLE_EQ(robust.apply(1e30), textbook.apply(high + 0.1 * (high - low)));
    EXPECT_GT(textbook.apply(1e30), 1e28);
  }
}

TEST(RobustScale, TurnsALogNormalColumnIntoNearlyItsLogarithm) {
  for (const double sign : {1, -1}) {
    std::vector<double> values = draws(3000, 2, log_normal);
    for (double& x : values) x *= sign;
    const NumericTransform transform = fit_numeric(values, Scale::robust);
    double squares = 0;
    for (const double x : values) {
      squares += std::pow(transform.apply(x) - sign * std::log(sign * x) / 2, 2) / 3000;
      ASSERT_NEAR(transform.undo(transform.apply(x)), x, 1e-9 * (1 + std::abs(x)));
    }
    EXPECT_LT(std::sqrt(squares), 0.2);
  }
}

TEST(RobustScale, AGroupOfWildValuesDoesNotFlattenTheRest) {
  std::vector<double> values = draws(2000, 3, bell);
  values.insert(values.end(), 30, -32'768'000);
  const NumericTransform transform = fit_numeric(values, Scale::robust);
  EXPECT_GT(transform.apply(60) - transform.apply(40), 0.8);
}

}  // namespace
}  // namespace workings
