#include "workflow/train.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using test::error_of;
using test::lines_of;
using test::table_of;
using testing::ElementsAre;
using testing::HasSubstr;

TrainingSet set_of(const std::string& text, const OptionValues& options) {
  Notes notes;
  return make_training_set(table_of(text), parse_options(options), nullptr, notes);
}

TrainResult train_on(const Table& table, const OptionValues& options,
                     const Pipeline* start = nullptr) {
  Notes notes;
  return train({.data = table, .options = parse_options(options), .start = start}, notes);
}

Table iris() { return read_table(test::source_path("examples/iris.csv")); }

TEST(TrainingSet, PreprocessingSeesTrainingRowsOnly) {
  const OptionValues options{{"holdout", "0.5"}, {"task", "regression"}};
  const Split split =
      set_of(lines_of("x,y", 8, [](int r) { return fmt::format("1,{}", r); }), options).rows;
  ASSERT_EQ(split.train.size(), 4);
  const char* const kept[] = {"1,red,10", "1,red,10", "3,red,30", "3,red,30"};
  const std::string text = lines_of("x,c,y", 8, [&](int r) -> std::string {
    const auto place = std::ranges::find(split.train, r);
    return place == split.train.end() ? "900,blue,900" : kept[place - split.train.begin()];
  });
  const Schema schema = set_of(text, options).schema;
  EXPECT_DOUBLE_EQ(schema.numeric_transform(0).fill, 2);
  EXPECT_DOUBLE_EQ(schema.numeric_transform(0).scaling.centre, 2);
  EXPECT_DOUBLE_EQ(schema.numeric_transform(0).scaling.spread, 1);
  EXPECT_THAT(categories_of(schema.inputs[1].transform)->levels, ElementsAre("red"));
  EXPECT_DOUBLE_EQ(schema.target.scaling.centre, 20);
  EXPECT_DOUBLE_EQ(schema.target.scaling.spread, 10);
  EXPECT_DOUBLE_EQ(schema.target.baseline.value(), 20);
}

TEST(TrainingSet, TheDefaultTargetIsTheLastFreeColumn) {
  const std::string text = "x,y,z\n1,a,1\n2,b,3\n";
  EXPECT_EQ(set_of(text, {}).schema.target.name, "z");
  EXPECT_EQ(set_of(text, {{"drop", "z"}}).schema.target.name, "y");
  EXPECT_EQ(set_of(text, {{"weight", "3"}}).schema.target.name, "y");
  EXPECT_EQ(set_of("x,y,\n1,a,\n2,b,\n", {}).schema.target.name, "y");
  EXPECT_THAT(error_of([] { set_of("x,z,y\n1,5,\n2,6,\n", {}); }), HasSubstr("'y' is empty"));
  const OptionValues both{{"drop", "y"}, {"target", "2"}};
  EXPECT_EQ(error_of<UsageError>([&] { set_of(text, both); }), "--drop cannot name the target");
}

TEST(TrainingSet, WeightsHaveAMeanOfOne) {
  const std::string text = "x,w,y\n1,1,a\n2,1,a\n3,2,a\n4,4,b\n";
  const TrainingSet weighted = set_of(text, {{"weight", "w"}});
  EXPECT_THAT(weighted.examples.weights, ElementsAre(0.5, 0.5, 1, 2));
  EXPECT_EQ(weighted.schema.width(), 1);
  const auto third = testing::FloatEq(2.0F / 3);
  EXPECT_THAT(set_of(text, {{"model", "svm"}, {"class-weight", "balanced"}}).examples.weights,
              ElementsAre(third, third, third, 2));
}

TEST(TrainingSet, ABadWeightIsFoundWhicheverRowsAreHeldOut) {
  for (int seed = 0; seed < 8; ++seed) {
    const OptionValues options{{"weight", "w"}, {"holdout", "0.5"}, {"seed", std::to_string(seed)}};
    EXPECT_THAT(error_of([&] { set_of("x,w,y\n1,1,a\n2,-1,a\n3,1,b\n4,1,b\n", options); }),
                HasSubstr("/t, line 3, column 2: a weight must be a number, 0 or more"));
  }
}

TEST(TrainingSet, SkipsRowsWithNoTarget) {
  EXPECT_THAT(set_of("x,y\n1,a\n2,\n3,b\n", {}).rows.train, ElementsAre(0, 2));
}

TEST(Train, LabelsInTheOrderOneZeroKeepTheirMeaning) {
  const Table table = table_of("x,y\n5,1\n-5,0\n4,1\n-4,0\n");
  const Pipeline pipeline = train_on(table, {{"hidden", "0"}, {"lr", "0.1"}}).pipeline;
  Notes notes;
  const Predictions predictions = predict_table(pipeline, table, std::nullopt, notes);
  EXPECT_THAT(pipeline.schema.target.classes, ElementsAre("0", "1"));
  EXPECT_THAT(predictions.values, ElementsAre(1, 0, 1, 0));
  EXPECT_GT(predictions.scores(0, 1), predictions.scores(0, 0));
}

TEST(Train, RegressionAnswersInTheTargetsUnits) {
  const Table table =
      table_of(lines_of("x,y", 9, [](int r) { return fmt::format("{},{}", r, 5000 + 300 * r); }));
  const Pipeline pipeline = train_on(table, {{"hidden", "0"}, {"optimizer", "lbfgs"}}).pipeline;
  Notes notes;
  EXPECT_NEAR(predict_table(pipeline, table_of("x\n20\n"), std::nullopt, notes).values[0], 11'000,
              5);
}

TEST(Train, RefitKeepsTheHeldOutScoreAndUsesAllRows) {
  const TrainResult plain = train_on(iris(), {{"hidden", "4"}, {"epochs", "3"}});
  const TrainResult refit = train_on(iris(), {{"hidden", "4"}, {"epochs", "3"}, {"refit", "true"}});
  EXPECT_EQ(plain.fit.rows, 120);
  EXPECT_EQ(refit.fit.rows, 150);
  EXPECT_EQ(refit.metrics.rows, 30);
  EXPECT_EQ(std::get<ClassMetrics>(refit.metrics.figures).log_loss,
            std::get<ClassMetrics>(plain.metrics.figures).log_loss);
}

TEST(Train, GoingOnFromAModelEqualsOneLongerRun) {
  const auto epochs = [](const char* count) {
    return OptionValues{{"optimizer", "sgd"}, {"batch", "full"}, {"epochs", count}};
  };
  const Pipeline start = train_on(iris(), epochs("2")).pipeline;
  EXPECT_EQ(train_on(iris(), epochs("3"), &start).fit.model.weights_hash(),
            train_on(iris(), epochs("5")).fit.model.weights_hash());
}

TEST(Train, TheRecordedOptionsRepeatTheRun) {
  const auto record = train_on(iris(), {{"hidden", "4"}, {"seed", "3"}}).pipeline.training.value();
  EXPECT_EQ(train_on(iris(), record.options).fit.model.weights_hash(), record.weights_hash);
  EXPECT_NE(train_on(iris(), {{"hidden", "4"}}).fit.model.weights_hash(), record.weights_hash);
}

}  // namespace
}  // namespace workings
