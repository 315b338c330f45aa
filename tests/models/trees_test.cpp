#include "support/trees.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/parallel.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

Pipeline fitted(const std::string& csv, OptionValues values) {
  values.emplace("holdout", "0");
  Notes notes;
  return train({table_of(csv), parse_options(values)}, notes).pipeline;
}

std::vector<double> answers(const Pipeline& pipeline, const std::string& csv) {
  Notes notes;
  return predict_table(pipeline, table_of(csv), std::nullopt, notes).values;
}

const std::vector<Tree>& trees_of(const Pipeline& pipeline) {
  return pipeline.model.get<TreeEnsemble>().parts().trees;
}

TEST(Trees, SplitNumbersHoweverCloseOrLarge) {
  const std::pair<double, double> pairs[] = {
      {0, 1e-7},   {16777216, 16777217},     {2e38, 3e38}, {1e308, 1.7e308}, {-1.7e308, 1.7e308},
      {0, 5e-324}, {1, std::nextafter(1, 2)}};
  for (const auto& [low, high] : pairs) {
    for (const char* kind : {"tree", "boost"}) {
      for (const std::string& rows : {fmt::format("x,y\n{},0\n{},1\n", low, high),
                                      fmt::format("0 1:{}\n1 1:{}\n", low, high)}) {
        const Pipeline pipeline = fitted(rows, {{"model", kind}});
        EXPECT_THAT(answers(pipeline, rows), ElementsAre(0, 1)) << kind << rows;
        EXPECT_THAT(trees_of(pipeline)[0].rule(0).threshold,
                    testing::AllOf(testing::Ge(low), testing::Lt(high)));
      }
    }
  }
}

// Counting by rank makes the work follow the distinct values; bench/ times it.
TEST(Trees, RepeatedValuesShareARankOfOneByte) {
  RawFeatures raw{{0}};
  for (size_t r = 0; r < 50'000; ++r) raw.values.push_back(std::array{7.5, -0.0, 0.0, -2.0}[r % 4]);
  const RankedColumn column = RankedTable(raw, all_rows(50'000)).columns[0];
  EXPECT_THAT(column.values, ElementsAre(-2, 0, 7.5));
  EXPECT_THAT(std::span(std::get<std::vector<uint8_t>>(column.ranks)).first(4),
              ElementsAre(2, 1, 1, 0));
}

TEST(Trees, TellManyValuesApart) {
  constexpr size_t count = 70'000;  // more than two bytes can rank
  Examples examples{RawFeatures{{0}}, Task::classification, 2};
  for (size_t r = 0; r < count; ++r) {
    std::get<RawFeatures>(examples.features)
        .values.push_back(static_cast<double>(r * 7919 % count));
    examples.targets.push_back(r * 7919 % count > 66'000 ? 1 : 0);
  }
  const ForestFit fit = fit_forest({examples, all_rows(count), {1, {}, 1, 1, Criterion::gini}});
  EXPECT_EQ(fit.model.parts().trees[0].size(), 3);
  EXPECT_EQ(fit.model.parts().trees[0].rule(0).threshold, 66'000.5);
}

TEST(Trees, LearnFromMissingValuesAndFromSetsOfCategories) {
  const std::string gaps = "x,z,y\n1,0,a\n2,0,a\n3,0,a\n,0,b\n,0,b\n";
  const std::string sets =
      lines_of("c,y", 40, [](int r) { return fmt::format("{},{}", "pqrs"[r % 4], r % 2); });
  for (const char* kind : {"tree", "boost"}) {
    EXPECT_THAT(answers(fitted(gaps, {{"model", kind}}), "x,z\n1e300,0\n,0\n"), ElementsAre(0, 1));
    const Pipeline pipeline = fitted(sets, {{"model", kind}});
    EXPECT_EQ(trees_of(pipeline)[0].leaves(), 2);
    EXPECT_THAT(answers(pipeline, "c\np\nq\nr\ns\n"), ElementsAre(0, 1, 0, 1));
  }
}

TEST(Trees, SendWhatTrainingNeverSawTheWayOfMostRows) {
  for (const char* rows : {"x,z,y\n1,0,0\n2,0,1\n3,0,1\n", "x,z,y\n1,0,1\n2,0,1\n3,0,0\n"})
    EXPECT_THAT(answers(fitted(rows, {{"model", "tree"}}), "x,z\n,0\n"), ElementsAre(1));
  EXPECT_THAT(answers(fitted("c,y\np,0\nq,1\nq,1\n", {{"model", "tree"}}), "c\nnew\n"),
              ElementsAre(1));
}

TEST(Trees, AWeightOfTwoIsARowWrittenTwiceAndOfZeroIsNone) {
  const std::string probes = "x\n1\n2.4\n2.6\n3.9\n5.1\n9\n";
  const Pipeline weighted = fitted("x,w,y\n1,1,0\n2,2,3\n2.5,0,50\n3,1,4\n5,3,9\n7,1,1\n",
                                   {{"model", "tree"}, {"weight", "w"}, {"max-depth", "2"}});
  const Pipeline repeated = fitted("x,y\n1,0\n2,3\n2,3\n3,4\n5,9\n5,9\n5,9\n7,1\n",
                                   {{"model", "tree"}, {"task", "regression"}, {"max-depth", "2"}});
  EXPECT_THAT(answers(weighted, probes),
              testing::Pointwise(DoubleNear(1e-6), answers(repeated, probes)));
}

TEST(Trees, KeepTheDigitsOfTargetsFarFromZero) {
  const std::string rows =
      "x,y\n1,1000000000.25\n2,1000000000.25\n3,1000000000.5\n4,1000000000.5\n";
  const Pipeline pipeline = fitted(rows, {{"model", "tree"}, {"task", "regression"}});
  EXPECT_EQ(trees_of(pipeline)[0].leaves(), 2);
  EXPECT_EQ(format_prediction(pipeline.schema.target, answers(pipeline, rows)[0]), "1000000000.25");
}

TEST(Forest, OutOfBagScoreEstimatesTheTestScore) {
  for (const size_t classes : {0, 3}) {
    Random random = test_random(1);
    const Table table = table_of(mixed_csv({1000, classes}, random));
    const TrainResult result =
        train_on(table, {{"model", "forest"}, {"trees", "40"}, {"holdout", "0.4"}}, classes);
    const double held_out = classes == 0 ? std::get<RegressionMetrics>(result.metrics.figures).r2
                                         : std::get<ClassMetrics>(result.metrics.figures).accuracy;
    EXPECT_NEAR(std::get<TreeResult>(result.fit.result).out_of_bag.value(), held_out, 0.05);
    EXPECT_THAT(held_out, testing::AllOf(testing::Gt(0.7), testing::Lt(0.94)));
  }
}

TEST(Boosting, TakesNewtonSteps) {
  const OptionValues stump{
      {"model", "boost"}, {"trees", "1"}, {"leaves", "2"}, {"lr", "0.5"}, {"l2", "1"}};
  // From the mean 4, the residuals add up to −6 on two rows, and 6 on one.
  const std::string regression = "x,y\n1,0.5\n2,1.5\n3,10\n";
  EXPECT_THAT(answers(fitted(regression, stump), regression),
              ElementsAre(DoubleNear(3, 1e-9), DoubleNear(3, 1e-9), DoubleNear(5.5, 1e-9)));
  // From p = ¼: the last row has g = −¾ and h = 3/16.
  Notes notes;
  const Pipeline pipeline = fitted("x,y\n1,a\n2,a\n3,a\n4,b\n", stump);
  EXPECT_NEAR(predict_table(pipeline, table_of("x\n4\n"), std::nullopt, notes).scores(0, 0),
              std::log(1.0 / 3) + 0.5 * 0.75 / (3.0 / 16 + 1), 1e-6);
}

// With a bin for every value and no penalty, one full step is an exact regression tree.
TEST(Boosting, FindsTheExactTreeWhereBinsLoseNothing) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Random random = test_random(seed);
    const std::string csv = mixed_csv({200, 0, 1, seed % 2 == 0 ? 0.1 : 0}, random);
    OptionValues values{{"model", "tree"},
                        {"max-depth", "3"},
                        {"min-leaf", "4"},
                        {"drop", "category"},
                        {"weight", "weight"}};
    const std::vector<double> exact = answers(fitted(csv, values), csv);
    values["model"] = "boost";
    values.insert({{"trees", "1"}, {"lr", "1"}, {"l2", "0"}});
    const std::vector<double> binned = answers(fitted(csv, values), csv);
    const Table table = table_of(csv);
    for (size_t r = 0; r < exact.size(); ++r) {
      if (table.columns[4].number(r) == 0) continue;
      ASSERT_NEAR(binned[r], exact[r], 1e-7) << seed;
    }
  }
}

TEST(Boosting, StopsEarlyAndKeepsTheBestRound) {
  Random random = test_random(2);
  const TrainResult result = train_on(table_of(mixed_csv({600, 3}, random)),
                                      {{"model", "boost"}, {"early-stopping", "true"}}, 3);
  EXPECT_EQ(result.fit.stopped, "early_stopping");
  EXPECT_EQ(result.fit.rows, 540);
  EXPECT_EQ(trees_of(result.pipeline).size(), 3 * result.fit.step);
  EXPECT_THAT(result.fit.ending.in(Language::en),
              HasSubstr(fmt::format("after {} rounds", result.fit.step + 10)));
}

TEST(Boosting, NamesTheRoundInWhichItDiverges) {
  EXPECT_THAT(error_of([] {
                fitted("x,y\n1,0.5\n2,1.5\n3,10\n", {{"model", "boost"}, {"lr", "1000"}});
              }),
              HasSubstr("diverged in round"));
}

TEST(TreesAndClusters, GiveTheSameBitsOnAnyThreadsAndForARowAlone) {
  for (const size_t classes : {0, 2, 4}) {
    Random random = test_random(classes);
    const Table table = table_of(mixed_csv({5000, classes, 12, 0.05}, random));
    for (OptionValues values : std::vector<OptionValues>{{{"model", "tree"}},
                                                         {{"model", "forest"}, {"trees", "5"}},
                                                         {{"model", "boost"}, {"trees", "6"}},
                                                         {{"model", "kmeans"}, {"starts", "1"}}}) {
      values["weight"] = "weight";
      std::vector<TrainResult> results;
      for (const size_t threads : {1, 2})
        with_threads(threads, [&] { results.push_back(train_on(table, values, classes)); });
      const Pipeline& pipeline = results[0].pipeline;
      EXPECT_EQ(pipeline.model.weights_hash(), results[1].pipeline.model.weights_hash());
      if (const auto* trees = std::get_if<TreeResult>(&results[0].fit.result)) {
        EXPECT_EQ(trees->out_of_bag, std::get<TreeResult>(results[1].fit.result).out_of_bag);
      }
      Notes notes;
      const Features features = make_test_set(pipeline.schema, table, std::nullopt, notes).features;
      const Predictions all = pipeline.model.predict(features, all_rows(table.rows));
      for (Row row = 0; row < table.rows; row += 97) {
        const Predictions one = pipeline.model.predict(features, {&row, 1});
        ASSERT_EQ(one.values[0], all.values[row]);
        ASSERT_EQ(one.scores(0, 0), all.scores(row, 0));
      }
    }
  }
}

TEST(Kmeans, FindsFarApartGroupsHoweverFarFromZero) {
  const std::string rows =
      lines_of("x,y", 30, [](int r) { return fmt::format("{},{}", 1'000'000 + r % 3 * 4, r % 2); });
  const Pipeline pipeline =
      fitted(rows, {{"model", "kmeans"}, {"clusters", "3"}, {"scale", "none"}});
  Notes notes;
  const Predictions found = predict_table(pipeline, table_of(rows), std::nullopt, notes);
  EXPECT_THAT(std::span(found.values).first(3), testing::UnorderedElementsAre(0, 1, 2));
  for (size_t r = 0; r < 30; ++r) {
    EXPECT_EQ(found.values[r], found.values[r % 3]);
    EXPECT_EQ(found.scores(r, static_cast<size_t>(found.values[r])), 0.25);
  }
}

TEST(Kmeans, CopesWithFewerDistinctRowsThanClusters) {
  const std::string rows = "x,y\n1,1\n1,1\n1,1\n5,2\n";
  const std::vector<double> found =
      answers(fitted(rows, {{"model", "kmeans"}, {"clusters", "3"}}), rows);
  EXPECT_THAT(found, ElementsAre(found[0], found[0], found[0], testing::Ne(found[0])));
  EXPECT_THAT(error_of([&] {
                fitted(rows, {{"model", "kmeans"}});
              }),
              HasSubstr("lower --clusters"));
}

}  // namespace
}  // namespace workings
