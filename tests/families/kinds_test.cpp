// What must hold for every kind of model, and the small tables on which other tools go wrong.
#include <gmock/gmock.h>

#include <future>

#include "base/parallel.h"
#include "support/errors.h"
#include "support/libsvm.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

TrainResult fit(const Table& table, OptionValues values) {
  values.emplace("holdout", "0");
  Notes notes;
  return train({table, parse_options(values)}, notes);
}

const std::vector<OptionValues> classifiers{
    {{"model", "perceptron"}, {"epochs", "20"}},
    {{"model", "logistic"}},
    {{"model", "svm"}},
    {{"model", "svm"}, {"kernel", "linear"}},
    {{"model", "svm"}, {"kernel", "poly"}, {"probability", "true"}}};

TEST(Kinds, ClassesAreSortedAndAPositiveScoreMeansTheSecond) {
  const Table table = table_of("x,y\n3,1\n-3,0\n2,1\n-2,0\n");
  for (const OptionValues& options : classifiers) {
    const Pipeline pipeline = fit(table, options).pipeline;
    EXPECT_THAT(pipeline.schema.target.classes, testing::ElementsAre("0", "1"));
    const Predictions answers = predictions_of(pipeline, table);
    EXPECT_THAT(answers.values, testing::ElementsAre(1, 0, 1, 0));
    EXPECT_GT(answers.scores(0, 0), 0);
    EXPECT_LT(answers.scores(1, 0), 0);
  }
}

TEST(Kinds, ARowAloneGetsTheBitsThatItGetsInABatch) {
  for (const double density : {1.0, 0.1}) {
    const Table table = table_of(libsvm_rows({.features = 40, .classes = 3, .density = density}));
    for (const OptionValues& options : classifiers) {
      const Pipeline pipeline = fit(table, options).pipeline;
      Notes notes;
      const Features x =
          encode(pipeline.schema, table, match_columns(pipeline.schema, table), notes);
      const Predictions batch = predictions_of(pipeline, table);
      for (const Row row : all_rows(table.rows)) {
        const Predictions alone = predict_rows(pipeline, table, x, {row});
        ASSERT_EQ(alone.values[0], batch.values[row]);
        for (size_t s = 0; s < 3; ++s) ASSERT_EQ(alone.scores(0, s), batch.scores(row, s));
      }
    }
  }
}

TEST(Kinds, TwoFitsAtOnceAreEachAsIfAloneOnOneThread) {
  const Table table = table_of(libsvm_rows({.rows = 600, .classes = 3}));
  std::vector<OptionValues> kinds = classifiers;
  kinds.push_back({{"hidden", "8"}, {"epochs", "3"}});
  kinds.push_back({{"model", "linear"}, {"l1", "0.01"}});
  for (const OptionValues& kind : kinds) {
    const auto weights = [&](const char* seed) {
      OptionValues options = kind;
      options.insert({{"seed", seed}, {"holdout", "0.1"}});
      return fit(table, options).pipeline.model.weights_hash();
    };
    auto other = std::async(std::launch::async, weights, "1");
    const std::pair together{weights("2"), other.get()};
    EXPECT_NE(together.first, together.second);
    with_threads(1, [&] { EXPECT_EQ(together, std::pair(weights("2"), weights("1"))); });
  }
}

TEST(Kinds, ThePerceptronDoesNotGiveUpEarly) {
  const Table table = table_of("x,y\n1,0\n2,0\n3,0\n4,1\n");
  const TrainResult result = fit(table, {{"model", "perceptron"}, {"scale", "none"}});
  EXPECT_EQ(result.fit.stopped, "converged");
  EXPECT_THAT(predictions_of(result.pipeline, table).values, testing::ElementsAre(0, 0, 0, 1));
}

TEST(Kinds, ThePerceptronSaysWhenNoLineSeparates) {
  const TrainResult result = fit(table_of("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"),
                                 {{"model", "perceptron"}, {"epochs", "7"}});
  EXPECT_EQ(result.fit.stopped, "epoch_limit");
  EXPECT_EQ(std::get<LinearResult>(result.fit.result).iterations, 7);
}

TEST(Kinds, TheInterceptIsNotPenalised) {
  const Table table = table_of("x,y\n1000,0\n1001,0\n1002,1\n1003,1\n");
  for (OptionValues options : {classifiers[1], classifiers[3]}) {
    options["scale"] = "none";
    EXPECT_THAT(predictions_of(fit(table, options).pipeline, table).values,
                testing::ElementsAre(0, 0, 1, 1));
  }
}

TEST(Kinds, AKernelThatOverflowsAdvisesScaling) {
  const Table iris = read_table(source_path("examples/iris.csv"));
  const OptionValues options{
      {"model", "svm"}, {"kernel", "poly"}, {"degree", "7"}, {"gamma", "4178"}, {"scale", "none"}};
  EXPECT_THAT(error_of([&] { fit(iris, options); }), HasSubstr("overflow. Scale the features"));
}

}  // namespace
}  // namespace workings
