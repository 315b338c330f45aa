#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "explain/network/sheet.h"
#include "models/network/init.h"
#include "models/network/trainer.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

size_t any_width(Random& random) { return 1 + random.below(random.below(4) == 0 ? 60 : 6); }

Pipeline any_typed_network(Random& random) {
  std::vector<Dense> layers;
  for (size_t depth = 1 + random.below(4), inputs = any_width(random); layers.size() < depth;) {
    layers.push_back(
        {inputs, any_width(random), random.below(4) > 0, any_of_kind<Activation>(random)});
    inputs = layers.back().outputs;
  }
  const Loss loss = layers.back().outputs > 1 ? any_loss_for_classes(random) : Loss::squared;
  return {.schema = positional_schema(layers[0].inputs, layers.back().outputs),
          .model = std::make_shared<Network>(random_network(layers, loss, random))};
}

// Making a sheet checks it, so these fail by throwing.
TEST(NetworkSheet, EveryFormulaMatchesTheEngineOnRandomNetworks) {
  for (uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const Pipeline pipeline = any_typed_network(random);
    const double reach = std::array{0.01, 1.0, 3.0, 50.0}[random.below(4)];
    const Table input =
        typed_input(pipeline.schema, {random_numbers(pipeline.model.inputs(), random, reach)}, "");
    Notes notes;
    ASSERT_TRUE(is_laid_out(explain_row(pipeline, {input}, notes)));
    const std::string label = std::to_string(random.below(pipeline.model.outputs()));
    ASSERT_TRUE(is_laid_out(explain_row(
        pipeline, {.table = input, .labels = {label}, .update = any_update(random)}, notes)));
  }
}

class Penguins : public testing::Test {
 protected:
  Pipeline fit(const OptionValues& values) {
    return train({table, parse_options(values)}, notes).pipeline;
  }
  Source source(const Pipeline& pipeline) const {
    return {pipeline.schema, table, match_columns(pipeline.schema, table)};
  }

  Table table = read_table(source_path("examples/penguins.csv"));
  Notes notes;
};

TEST_F(Penguins, EveryFormulaMatchesTheEngineInRealTrainingSteps) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    TrainOptions options{.seed = seed, .family = any_update(random)};
    options.columns.target = seed % 3 == 0 ? "body_mass_g" : "species";
    if (seed % 3 == 1) options.class_weight = ClassWeight::balanced;
    auto& network = std::get<NetworkOptions>(options.family);
    network.hidden = {any_width(random), any_width(random)};
    network.activation = all_values<Activation>()[seed % all_values<Activation>().size()];
    network.epochs = 3;
    if (network.optimizer != Optimizer::lbfgs) {
      network.batch = BatchSize{std::array<size_t, 4>{1, 5, 32, 1000}[random.below(4)]};
    }
    const Pipeline pipeline = train({table, options}, notes).pipeline;
    notes.clear();
    ASSERT_TRUE(is_laid_out(
        explain_step(pipeline, {table, 1 + random.below(pipeline.training->step)}, notes)));
    ASSERT_THAT(notes, testing::IsEmpty());
  }
}

TEST_F(Penguins, TheCheckerRefusesAnyCorruptedBuffer) {
  const Pipeline pipeline = fit({{"target", "species"},
                                 {"hidden", "3"},
                                 {"activation", "tanh"},
                                 {"batch", "2"},
                                 {"epochs", "1"}});
  const NetworkRun honest = record_step(pipeline, {table, 7});
  for (const char* buffer :
       {"x", "z1", "a1", "z2", "y_hat", "y", "losses", "delta2", "da1", "delta1", "gradients",
        "new_velocity", "new_squares", "new_parameters"}) {
    NetworkRun run = honest;
    float& value = run.recording.edit(buffer)(0, 0);
    value = value == 0 ? 1e-6F : value * 1.001F;
    EXPECT_THAT(error_of([&] { network_sheet(source(pipeline), run, {}); }),
                HasSubstr("does not add up"))
        << buffer;
  }
}

TEST_F(Penguins, TheCheckerSeesACorruptedValueThatTheWindowLeavesOut) {
  const Pipeline pipeline = fit({{"target", "species"}, {"hidden", "40"}, {"epochs", "1"}});
  const Features features = encode(pipeline.schema, table, source(pipeline).match, notes);
  NetworkRun run = record_prediction(pipeline.model.get<Network>(), features, {0},
                                     predict_rows(pipeline, table, features, {0}));
  const View hidden = run.recording.edit("a1");
  *std::min_element(hidden.data, hidden.data + hidden.cols) += 0.01F;
  EXPECT_THAT(error_of([&] { network_sheet(source(pipeline), run, {}); }), HasSubstr("for z₂"));
}

TEST_F(Penguins, ReplayingToTheRecordedStepEndsAtTheSavedWeights) {
  const TrainResult result =
      train({table, parse_options({{"target", "sex"}, {"lr", "0.01"}})}, notes);
  const size_t best = result.pipeline.training->step;
  ASSERT_EQ(result.fit.stopped, "early_stopping");
  const NetworkRun run = record_step(result.pipeline, {table, best});
  EXPECT_TRUE(run.reproduced);
  EXPECT_LT(run.epoch, std::get<NetworkResult>(result.fit.result).epochs);
  EXPECT_TRUE(std::ranges::equal(run.recording["new_parameters"].storage(),
                                 result.pipeline.model.get<Network>().parameters()));
}

TEST(Recorder, DoesNotChangeABitOfTraining) {
  Random random = test_random(1);
  const Examples examples = random_examples(600, 30, 3, random);
  for (const Optimizer optimizer : all_values<Optimizer>()) {
    const NetworkOptions options = with_defaults({.hidden = {90, 17}, .optimizer = optimizer}, 600);
    Trainer plain(make_network(examples, options, 0), examples, all_rows(600), options, 0);
    Trainer watched(make_network(examples, options, 0), examples, all_rows(600), options, 0);
    for (int step = 0; step < 20; ++step) {
      Recorder recorder;
      plain.step();
      watched.step(&recorder);
      ASSERT_TRUE(recorder.has("delta1"));
    }
    EXPECT_EQ(plain.network().weights_hash(), watched.network().weights_hash())
        << name_of(optimizer);
  }
}

}  // namespace
}  // namespace workings
