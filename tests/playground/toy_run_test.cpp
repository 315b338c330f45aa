#include "playground/toy_run.h"

#include <gmock/gmock.h>

#include "playground/toy_view.h"
#include "support/errors.h"
#include "support/sheets.h"

namespace workings {
namespace {

using namespace test;

OptionValues initial_settings(const ToyModel& model) {
  OptionValues values;
  for (const Setting& setting : model.settings) {
    if (!setting.initial.empty()) values[setting.option] = setting.initial;
  }
  return values;
}

std::unique_ptr<ToyRun> run_of(const std::string& name, const ToyRecipe& recipe,
                               const OptionValues& settings = {}) {
  const ToyModel& model = toy_model_named(name);
  return std::make_unique<ToyRun>(toy_points(recipe), recipe.shape == ToyShape::curve, model,
                                  merged(settings, initial_settings(model)), 1);
}

TEST(ToyRun, EveryModelReplaysTheStepAtWhichItWasPaused) {
  for (const ToyModel& model : toy_models()) {
    for (const ToyShape shape : {ToyShape::moons, ToyShape::spirals, ToyShape::curve}) {
      if (shape == ToyShape::curve && !model.does_regression) continue;
      SCOPED_TRACE(model.name + " on " + name_of(shape));
      const auto run = run_of(model.name, {shape, 60, 3, 0.3});
      run->advance(2);
      Notes notes;
      EXPECT_TRUE(is_laid_out(run->step_sheet(notes)));
      EXPECT_TRUE(is_laid_out(run->prediction_sheet({0.5, -1}, notes)));
      EXPECT_THAT(notes, testing::IsEmpty());  // a note would say that it was not reproduced
      EXPECT_EQ(ToyView(*run).frame().json["losses"].size(), 2);
    }
  }
}

TEST(ToyRun, PausesDoNotChangeANetworksTraining) {
  for (const char* name : {"mlp", "kan", "moe"}) {
    const auto paused = run_of(name, {ToyShape::circles, 100});
    for (size_t steps = 1; steps <= 15; ++steps) paused->advance(steps);
    const auto straight = run_of(name, {ToyShape::circles, 100});
    straight->advance(120);
    EXPECT_EQ(paused->length(), 121);
    EXPECT_EQ(paused->epoch(), 41);  // 70 training points make three batches
    EXPECT_EQ(paused->pipeline().model.weights_hash(), straight->pipeline().model.weights_hash());
  }
}

TEST(ToyRun, APerceptronMakesOneUpdateAtATimeAndStopsWhenItSeparates) {
  const auto run = run_of("perceptron", {ToyShape::blobs, 100, 2, 0.3});
  const auto& points = std::get<Matrix>(run->set().examples.features);
  std::array<double, 2> before{};
  for (size_t updates = 1; !run->is_finished(); run->advance(1), ++updates) {
    ASSERT_EQ(run->length(), updates);
    const auto weights = run->pipeline().model.get<LinearModel>().weights(0);
    // With a learning rate of 1, an update adds or subtracts one training point.
    EXPECT_TRUE(std::ranges::any_of(run->set().rows.train, [&](Row row) {
      const double sign = 2 * run->set().truth[row] - 1;
      return std::hypot(weights[0] - before[0] - sign * points(row, 0),
                        weights[1] - before[1] - sign * points(row, 1)) < 1e-6;
    }));
    before = {weights[0], weights[1]};
  }
  EXPECT_EQ(ToyView(*run).frame().json["accuracies"][0], 1.0);
}

TEST(ToyRun, ARunThatEndsByItselfHasTheSameLengthAtAnySpeed) {
  for (const char* name : {"svm", "tree", "kmeans"}) {
    const auto slow = run_of(name, {ToyShape::moons, 40, 2, 0.3});
    while (!slow->is_finished()) slow->advance(1);
    const auto fast = run_of(name, {ToyShape::moons, 40, 2, 0.3});
    while (!fast->is_finished()) fast->advance(25);
    EXPECT_EQ(fast->length(), slow->length()) << name;
  }
}

TEST(ToyRun, ADivergenceNamesTheSettingAndKeepsTheLastModel) {
  const auto run = run_of("logistic", {ToyShape::curve}, {{"lr", "3"}});
  EXPECT_THAT(error_of([&] { run->advance(500); }), testing::EndsWith("Try a lower learning rate"));
  EXPECT_EQ(run->length(), 1);
}

TEST(ToyView, TheBoundaryHasEachPointsOwnClassUnderIt) {
  const std::vector<ToyPoint> points{{-2, 2, 3}, {2, 2, 0}, {-2, -2, 1}, {2, -2, 1}};
  ToyRun run(points, false, toy_model_named("tree"), {}, 0);
  run.advance(5);
  const Reply frame = ToyView(run).frame();
  const size_t side = frame.json["boundary"]["side"];
  const size_t start = frame.json["boundary"]["pixels"][0];
  const auto colour = [&](size_t row, size_t column) {
    return frame.bytes[start + 2 * (row * side + column)];
  };
  EXPECT_EQ(colour(0, 0), 3);
  EXPECT_EQ(colour(0, side - 1), 0);
  EXPECT_EQ(colour(side - 1, 0), 1);
}

}  // namespace
}  // namespace workings
