#include <fmt/core.h>
#include <gmock/gmock.h>

#include "explain/network/health.h"
#include "pipeline/study/classes.h"
#include "pipeline/study/diagnosis.h"
#include "pipeline/study/importance.h"
#include "pipeline/study/plane.h"
#include "pipeline/study/probe.h"
#include "support/reference.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::Contains;
using testing::IsEmpty;

// The class follows a + b, with some noise; c is idle. All are in the thousands.
class Studied : public testing::Test {
 protected:
  std::shared_ptr<const Study> study_of(const OptionValues& values) {
    Notes notes;
    return train({.data = table, .options = parse_options(values), .keep_study = true}, notes)
        .study;
  }

  std::vector<std::string> diagnoses(OptionValues values) {
    values.emplace("hidden", "32,32");
    if (values["model"] == "boost") values.erase("hidden");
    if (values["model"].empty()) values.erase("model");
    const auto study = study_of(values);
    std::vector<std::string> names;
    std::vector<Diagnosis> all = diagnose(*study, learning_curve(*study), study->metrics);
    if (const std::vector<Health> health = network_health(*study); !health.empty())
      std::ranges::copy(diagnose_health(*study, health), std::back_inserter(all));
    for (const Diagnosis& found : all) names.push_back(found.name);
    return names;
  }

  Random random = test_random(0);
  Table table = table_of(lines_of("a,b,c,y", 300, [&](int) {
    const double a = random.normal();
    const double b = random.normal();
    const double c = random.normal();
    return fmt::format("{:.0f},{:.0f},{:.0f},{}", 5000 * a, 5000 * b, 5000 * c,
                       2 * a + b + random.normal() > 0 ? "hi" : "lo");
  }));
};

TEST_F(Studied, HealthyRunsGetNoDiagnosis) {
  for (const char* seed : {"0", "1", "2"}) {
    for (const char* activation : {"relu", "sigmoid", "tanh", "gelu"})
      EXPECT_THAT(diagnoses({{"activation", activation}, {"seed", seed}}), IsEmpty())
          << activation << seed;
    for (const char* kind : {"kan", "moe"})
      EXPECT_THAT(diagnoses({{"model", kind}, {"seed", seed}}), IsEmpty());
  }
}

TEST_F(Studied, EachFaultIsNamedAndItsAdviceMendsIt) {
  struct Case {
    const char* name;
    OptionValues fault;
    OptionValues remedy;
  };
  const std::vector<Case> cases{
      {"vanishing_gradients",
       {{"hidden", "16x12"}, {"activation", "sigmoid"}, {"optimizer", "sgd"}, {"epochs", "3"}},
       {{"residual", "true"}}},
      {"exploding_gradients", {{"scale", "none"}, {"epochs", "3"}}, {{"scale", "zscore"}}},
      {"exploding_gradients",
       {{"hidden", "32x6"}, {"activation", "leaky_relu"}, {"lr", "3"}, {"epochs", "3"}},
       {{"lr", "0.01"}}},
      {"dead_units", {{"lr", "1"}, {"epochs", "10"}, {"batch", "8"}}, {{"lr", "0.01"}}},
      {"saturated_units",
       {{"activation", "tanh"}, {"scale", "none"}, {"epochs", "3"}},
       {{"batch-norm", "true"}}},
      {"overfitting",
       {{"lr", "0.01"}, {"epochs", "300"}, {"holdout", "0.6"}},
       {{"early-stopping", "true"}}},
      {"overfitting",
       {{"model", "boost"}, {"min-leaf", "2"}, {"lr", "0.3"}, {"holdout", "0.6"}},
       {{"early-stopping", "true"}}},
      {"no_better_than_baseline", {{"drop", "a,b"}}, {{"drop", "c"}}}};
  for (auto [name, fault, remedy] : cases) {
    SCOPED_TRACE(testing::PrintToString(fault));
    EXPECT_THAT(diagnoses(fault), Contains(name));
    remedy.merge(fault);
    EXPECT_THAT(diagnoses(remedy), testing::Not(Contains(name)));
  }
}

TEST_F(Studied, KeepingAHistoryChangesNothingAndItHoldsTheSavedModel) {
  for (const char* kind : {"mlp", "kan", "perceptron", "forest", "boost"}) {
    OptionValues values{{"model", kind}};
    if (values["model"] == "boost") values["early-stopping"] = "true";
    Notes notes;
    const std::string plain =
        train({table, parse_options(values)}, notes).pipeline.model.weights_hash();
    const auto study = study_of(values);
    const History& history = study->history;
    EXPECT_EQ(study->pipeline.model.weights_hash(), plain);
    const auto kept = std::ranges::find(history.stages, history.kept, &History::Stage::count);
    ASSERT_NE(kept, history.stages.end());
    EXPECT_EQ(kept->model.weights_hash(), plain) << kind;
    const LearningCurve curve = learning_curve(*study);
    EXPECT_LT(curve.points.back().training, curve.points[0].training) << kind;
  }
}

TEST_F(Studied, ImportanceRanksTheColumnsByTheirPartInTheTarget) {
  for (const char* kind : {"logistic", "forest"}) {
    const std::vector<Importance> found =
        permutation_importance(*study_of({{"model", kind}, {"holdout", "0.5"}}));
    for (size_t i = 0; i < 3; ++i) EXPECT_EQ(found.at(i).inputs.begin, i);
    EXPECT_GT(found[0].drop, 0.2);
    EXPECT_NEAR(found[2].drop, 0, 0.03);
  }
}

TEST_F(Studied, TheAreaUnderTheRocCurveIsTheShareOfPairsInOrder) {
  const auto study = study_of({{"model", "tree"}, {"max-depth", "3"}});
  const auto chance = [&](size_t r) { return study->predictions.probabilities(r, 1); };
  const auto is_second = [&](size_t r) { return study->truth()[study->rows()[r]] == 1; };
  Moments in_order;
  for (const Row one : all_rows(study->rows().size())) {
    for (const Row other : all_rows(study->rows().size())) {
      if (!is_second(one) || is_second(other)) continue;
      in_order.add(chance(one) == chance(other) ? 0.5
                                                : static_cast<double>(chance(one) > chance(other)));
    }
  }
  EXPECT_NEAR(class_scores(*study, 2)[1].auc, in_order.mean(), 1e-12);
}

TEST(Plane, HoldsRowsThatLieOnOneExactly) {
  Random random = test_random(1);
  RawFeatures rows{{0, 0, 0}};
  for (int r = 0; r < 50; ++r) {
    const double u = 3 * random.normal();
    const double v = random.normal();
    rows.values.insert(rows.values.end(), {u + 7, v, u - 2 * v});
  }
  const Plane plane(positional_schema(3, 2), rows);
  EXPECT_NEAR(plane.explained(), 1, 1e-9);
  RawFeatures again{rows.levels};
  for (size_t r = 0; r < rows.rows(); ++r) plane.lift(plane.project(rows.row(r)), again);
  EXPECT_THAT(again.values, testing::Pointwise(testing::DoubleNear(1e-6), rows.values));
}

TEST_F(Studied, TwoInputsAreThePlanesAxesInTheirOwnUnits) {
  const auto study = study_of({{"model", "logistic"}, {"drop", "c"}});
  const RawFeatures rows = copy_for_probing(study->set.examples.features, all_rows(5));
  const Plane::Point point = Plane(study->pipeline.schema, rows).project(rows.row(4));
  for (const size_t axis : {0, 1}) EXPECT_NEAR(point[axis], table.columns[axis].number(4), 0.01);
}

}  // namespace
}  // namespace workings
