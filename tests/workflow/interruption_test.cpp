#include <gmock/gmock.h>

#include "base/files.h"
#include "base/parallel.h"
#include "formats/checkpoint.h"
#include "formats/model_file.h"
#include "pipeline/replay.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

class Interruption : public testing::Test {
 protected:
  // From this call of its listener on.
  TrainResult interrupted_at(size_t call, const OptionValues& values) {
    calls = 0;
    TrainRequest request{iris, parse_options(values)};
    request.listener = [&](const Progress&) {
      if (++calls >= call) throw Interrupted();
    };
    request.checkpoint_is_due = [] { return false; };
    request.save_checkpoint = [&](const Checkpoint& own) { checkpoint = write_checkpoint(own); };
    TrainResult result;
    with_threads(1, [&] { result = train(request, notes); });
    return result;
  }

  Pipeline resumed(const Table& table) {
    const Checkpoint saved = read_checkpoint(checkpoint, "c");
    return train({.data = table, .options = recorded_options(saved.pipeline), .resume = &saved},
                 notes)
        .pipeline;
  }

  static std::string bytes_of(const Pipeline& pipeline) {
    return write_model(pipeline, ModelFormat::safetensors);
  }

  const Table iris = read_table(source_path("examples/iris.csv"));
  Notes notes;
  std::string checkpoint;
  size_t calls = 0;
};

TEST_F(Interruption, AResumedRunGivesTheSameFile) {
  const OptionValues runs[] = {
      {{"hidden", "5"}, {"lr", "0.05"}},
      {{"hidden", "5,5"},
       {"epochs", "9"},
       {"batch", "17"},
       {"batch-norm", "true"},
       {"dropout", "0.2"},
       {"residual", "true"},
       {"optimizer", "momentum"}},
      {{"hidden", "4"},
       {"epochs", "9"},
       {"pretrain", "true"},
       {"l1", "0.01"},
       {"optimizer", "rmsprop"}},
      {{"hidden", "4"}, {"optimizer", "lbfgs"}},
      {{"model", "kan"}, {"hidden", "2"}, {"grid", "3,5"}, {"prune", "0.1"}},
      {{"model", "kan"},
       {"hidden", "2"},
       {"grid", "3,5"},
       {"optimizer", "lbfgs"},
       {"epochs", "40"}},
      {{"model", "moe"}, {"hidden", "3"}, {"experts", "3"}, {"epochs", "9"}},
      {{"model", "transformer"}, {"width", "4"}, {"blocks", "1"}, {"epochs", "9"}},
      {{"model", "cnn"}, {"image", "2x2"}, {"filters", "2"}, {"hidden", "3"}, {"epochs", "9"}}};
  for (const OptionValues& values : runs) {
    const std::string whole = bytes_of(interrupted_at(SIZE_MAX, values).pipeline);
    size_t resumptions = 0;
    for (const size_t call : std::vector<size_t>{1, 12, 16, 20, 21, 31, 64, 150, calls - 3}) {
      checkpoint.clear();
      try {
        interrupted_at(call, values);
      } catch (const Interrupted&) {
        EXPECT_TRUE(values.contains("pretrain"));
      }
      if (checkpoint.empty()) continue;
      ++resumptions;
      ASSERT_TRUE(bytes_of(resumed(iris)) == whole) << testing::PrintToString(values) << call;
    }
    EXPECT_GE(resumptions, 1) << testing::PrintToString(values);
  }
}

TEST_F(Interruption, ACheckpointIsAModelAndRefusesOtherData) {
  const Pipeline kept = interrupted_at(3, {{"hidden", "4"}}).pipeline;
  EXPECT_EQ(read_model(checkpoint, "c").model.weights_hash(), kept.model.weights_hash());
  const Table other = table_of(read_file(iris.file) + "5,3,1,0.2,setosa\n");
  EXPECT_THAT(error_of([&] { resumed(other); }), HasSubstr("--resume needs the data"));
  EXPECT_THAT(error_of([&] { read_checkpoint(bytes_of(kept), "m"); }), HasSubstr("no checkpoint"));
  checkpoint[checkpoint.size() - 9] ^= 1;
  EXPECT_THAT(error_of([&] { resumed(iris); }), HasSubstr("damaged"));
}

// These stand for runs that are under way: add to them, but never change one.
TEST_F(Interruption, ArchivedCheckpointsGoOn) {
  for (const std::string name : {"adam", "lbfgs"}) {
    checkpoint = read_file(source_path("tests/formats/archive/v1/" + name + ".checkpoint"));
    const Matrix got = predictions_of(resumed(iris), iris).probabilities;
    const Table wanted =
        read_table(source_path("tests/formats/archive/v1/checkpoints_expected.csv"));
    for (size_t row = 0; row < wanted.rows; ++row)
      EXPECT_NEAR(got(15 * row, 1), wanted.columns[wanted.require(name)].number(row), 1e-3) << name;
  }
}

TEST_F(Interruption, WhatIsFinishedIsKept) {
  for (const char* kind : {"forest", "boost"}) {
    const TrainResult cut = interrupted_at(40, {{"model", kind}, {"trees", "100"}});
    ASSERT_TRUE(cut.interrupted);
    const auto& result = std::get<TreeResult>(cut.fit.result);
    const size_t trees = result.rounds.value_or(result.trees);
    EXPECT_LT(trees, 100);
    const TrainResult shorter =
        interrupted_at(SIZE_MAX, {{"model", kind}, {"trees", std::to_string(trees)}});
    EXPECT_EQ(cut.pipeline.model.weights_hash(), shorter.pipeline.model.weights_hash());
  }
  const TrainResult pilot = interrupted_at(40, {{"model", "boost"}});
  EXPECT_TRUE(pilot.interrupted);
  EXPECT_GT(pilot.fit.step, 0);
  EXPECT_EQ(interrupted_at(3, {{"model", "logistic"}}).fit.step, 3);
  EXPECT_EQ(interrupted_at(3, {{"model", "linear"}, {"target", "1"}, {"l1", "0.001"}}).fit.step, 3);
  EXPECT_TRUE(interrupted_at(20, {{"model", "kmeans"}, {"target", "5"}}).interrupted);
  EXPECT_THROW(interrupted_at(1, {{"model", "tree"}}), Interrupted);
}

TEST_F(Interruption, APerceptronKeepsEveryClassFromItsFirstEpoch) {
  const TrainResult cut = interrupted_at(1, {{"model", "perceptron"}});
  EXPECT_TRUE(cut.interrupted);
  const TrainResult whole = interrupted_at(SIZE_MAX, {{"model", "perceptron"}, {"epochs", "1"}});
  EXPECT_EQ(cut.pipeline.model.weights_hash(), whole.pipeline.model.weights_hash());
}

}  // namespace
}  // namespace workings
