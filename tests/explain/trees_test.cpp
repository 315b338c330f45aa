// Sheets of trees and of k-means. Making a sheet checks it, so most of these fail by throwing.
#include "support/trees.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "explain/clusters.h"
#include "explain/trees/sheet.h"
#include "support/answers.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "support/tables.h"
#include "workflow/explain.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

OptionValues any_model(size_t classes, Random& random) {
  const auto any_of = [&](std::vector<std::string> words) {
    return words[random.below(words.size())];
  };
  OptionValues values{{"model", any_of({"tree", "forest", "boost", "kmeans"})}};
  const std::string kind = values["model"];
  if (random.below(3) == 0) values["weight"] = "weight";
  if (kind == "forest" || kind == "boost") values["trees"] = any_of({"1", "2", "7", "12"});
  if (kind == "boost") values["lr"] = classes > 0 ? any_of({"0.1", "1", "300"}) : "0.5";
  if (kind == "kmeans") values.insert({{"clusters", any_of({"2", "3", "7"})}, {"starts", "2"}});
  if (classes > 0 && (kind == "tree" || kind == "forest"))
    values["criterion"] = any_of({"gini", "entropy"});
  return values;
}

TEST(TreeSheet, EveryFormulaMatchesTheEngineOnRandomModels) {
  size_t complete = 0;
  size_t steps = 0;
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const size_t classes = std::array<size_t, 4>{0, 2, 3, 11}[seed % 4];
    const MixedTable shape{classes > 3 || random.below(2) == 0 ? size_t{80} : 8, classes,
                           1 + random.below(9), seed % 3 == 0 ? 0.2 : 0};
    const Table table = table_of(mixed_csv(shape, random));
    const Pipeline pipeline = train_on(table, any_model(classes, random), classes).pipeline;
    const Table fresh = table_of(mixed_csv({3, 0, shape.levels + 2, 0.2}, random));
    Notes notes;
    for (const Row row : all_rows(fresh.rows)) {
      const Worksheet sheet = explain_row(pipeline, {fresh, {row}}, notes);
      ASSERT_TRUE(is_laid_out(sheet));
      complete += sheet.is_complete() ? 1 : 0;
    }
    if (pipeline.training->step == 0) continue;
    notes.clear();
    for (const size_t step : {size_t{1}, 1 + random.below(pipeline.training->step)}) {
      ASSERT_TRUE(is_laid_out(explain_step(pipeline, {table, step}, notes)));
      ++steps;
    }
    EXPECT_EQ(text_of(notes), "");
  }
  EXPECT_THAT(complete, testing::AllOf(testing::Gt(100), testing::Lt(400)));
  EXPECT_GT(steps, 200);
}

TEST(BoostingSheet, ReplaysTheModelsOwnTreesUnderEachLossAndSampling) {
  Random random = test_random(3);
  std::string csv = "a,b,y\n";
  for (int r = 0; r < 400; ++r) {
    const double a = random.uniform();
    csv += fmt::format("{},{},{}\n", a, random.below(5), 0.5 + 3 * a + random.uniform());
  }
  const Table table = table_of(csv);
  for (const OptionValues& own : std::vector<OptionValues>{{},
                                                           {{"loss", "poisson"}, {"trees", "5"}},
                                                           {{"loss", "gamma"}, {"trees", "5"}},
                                                           {{"subsample", "0.5"}, {"trees", "5"}},
                                                           {{"early-stopping", "true"}}}) {
    OptionValues values = own;
    values["model"] = "boost";
    Notes notes;
    const Pipeline pipeline = train({table, parse_options(values)}, notes).pipeline;
    notes.clear();
    EXPECT_TRUE(is_laid_out(explain_step(pipeline, {table, 3}, notes)));
    EXPECT_EQ(text_of(notes), "");
  }
  Notes notes;
  const Pipeline median =
      train({table, parse_options({{"model", "boost"}, {"loss", "absolute"}})}, notes).pipeline;
  EXPECT_THAT(error_of([&] { explain_step(median, {table, 1}, notes); }), HasSubstr("Newton step"));
}

// Editing one sample's sheet into another sample gives the engine's answer for that other one.
TEST(TreeSheet, AnEditFollowsTheBranchesThatTheEngineTakes) {
  Random random = test_random(4);
  const Table table = table_of(mixed_csv({40, 3, 3, 0.1}, random));
  for (const char* kind : {"tree", "forest", "boost"}) {
    OptionValues values{{"model", kind}, {"max-depth", "3"}};
    if (kind != std::string("tree")) values["trees"] = "1";
    const Pipeline pipeline = train_on(table, values, 3).pipeline;
    Notes notes;
    const Worksheet first = explain_row(pipeline, {table, {0}}, notes);
    for (const Row row : all_rows(table.rows)) {
      const Worksheet other = explain_row(pipeline, {table, {row}}, notes);
      std::map<CellId, double> edits;
      for (size_t i = 0; const double value : values_of(other, "x"))
        edits[{first.find("x")->index, i++}] = value;
      const std::map<CellId, double> after = values_with(first, edits);
      for (size_t i = 0; const double value : values_of(other, "y_hat"))
        EXPECT_NEAR(after.at({first.find("y_hat")->index, i++}), value, 1e-5) << kind << row;
    }
  }
}

class TreeChecker : public testing::Test {
 protected:
  void fit(const OptionValues& values) {
    pipeline = train_on(table, values, 3).pipeline;
    set = same_training_set(pipeline, table, "");
  }
  Source source() const { return {pipeline.schema, table, match_columns(pipeline.schema, table)}; }
  static void expect_refused(FunctionRef<void()> draw) {
    EXPECT_THAT(error_of(draw), HasSubstr("does not add up"));
  }

  Random random = test_random(5);
  Table table = table_of(mixed_csv({60, 3}, random));
  Pipeline pipeline;
  TrainingSet set;
};

TEST_F(TreeChecker, RefusesAWrongTurnOrScore) {
  for (const char* kind : {"forest", "boost"}) {
    fit({{"model", kind}, {"trees", "20"}});
    const auto& model = pipeline.model.get<TreeEnsemble>();
    const Predictions answers = model.predict(set.examples.features, Rows{0});
    DecisionPaths walk = record_decision_paths(model, set.examples.features, 0);
    ASSERT_TRUE(is_laid_out(trees_sheet(source(), walk, answers)));
    Predictions off = answers;
    off.probabilities(0, 1) += 0.001F;
    expect_refused([&] { trees_sheet(source(), walk, off); });
    for (std::vector<uint32_t>& path : walk.paths) path.back() += path.back() % 2 == 1 ? 1 : -1;
    expect_refused([&] { trees_sheet(source(), walk, answers); });
  }
}

TEST_F(TreeChecker, RefusesAWrongGainOrCentroid) {
  fit({{"model", "tree"}});
  const TrainOptions options = recorded_options(pipeline);
  const ForestTraining training = forest_training({set, options});
  SplitReplay replay{fit_forest(training).model, Criterion::gini, 0, watch_split(training, 0, 1)};
  ASSERT_TRUE(is_laid_out(split_sheet(source(), set.examples, replay)));
  replay.split.candidates[replay.split.chosen].gain += 0.001;
  expect_refused([&] { split_sheet(source(), set.examples, replay); });

  fit({{"model", "kmeans"}, {"clusters", "3"}});
  KmeansFit run = fit_kmeans(kmeans_training({set, recorded_options(pipeline)}), {0, 1});
  ASSERT_TRUE(is_laid_out(iterations_sheet(source(), set, run, 1)));
  run.watched[0].after = run.watched[0].before;
  expect_refused([&] { iterations_sheet(source(), set, run, 1); });
}

TEST(TreeSheet, SpeaksInTheUsersNamesAndUnits) {
  const Table table = table_of(
      "city,income,y\nOslo,52000,a\nRome,1000,b\nOslo,31000,b\nRome,60000,b\nOslo,53000,a\nRome,"
      "58000,b\n");
  Notes notes;
  const Pipeline pipeline = train({table, parse_options({{"model", "tree"}})}, notes).pipeline;
  const Worksheet sheet = explain_row(pipeline, {table, {0}}, notes);
  EXPECT_THAT(sheet.steps[2].caption.in(Language::en), HasSubstr("city ∈ {"));
  EXPECT_THAT(sheet.steps[3].caption.in(Language::en), HasSubstr("income ≤ 41500?"));
}

}  // namespace
}  // namespace workings
