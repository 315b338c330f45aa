#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "formats/model_file.h"
#include "models/network/trainer.h"
#include "support/every_target.h"
#include "support/files.h"

namespace workings {
namespace {

Network network_in(const JsonReader& node) { return read_model(node).model.get<Network>(); }

Matrix matrix_in(const Json& rows) {
  Matrix matrix(rows.size(), rows[0].size());
  for (size_t r = 0; r < matrix.rows(); ++r) {
    for (size_t c = 0; c < matrix.cols(); ++c) matrix(r, c) = rows[r][c];
  }
  return matrix;
}

TEST(Optimizers, TakeTheSameThreeStepsAsPyTorch) {
  const Json document =
      Json::parse(read_file(test::source_path("tests/models/pytorch_steps.json")));
  const JsonReader fixture(document, "pytorch_steps.json");
  const Examples examples{matrix_in(document["x"]), Task::classification, 3,
                          fixture["y"].numbers()};
  for (const Optimizer optimizer : all_values<Optimizer>()) {
    if (optimizer == Optimizer::lbfgs) continue;
    Trainer trainer(network_in(fixture["start"]), examples, all_rows(12),
                    {.optimizer = optimizer,
                     .rate = fixture["rate"].number(),
                     .batch = BatchSize{fixture["batch"].count()},
                     .epochs = 1,
                     .l2 = fixture["l2"].number(),
                     .no_shuffle = true},
                    0);
    for (const JsonReader& expected : fixture[name_of(optimizer)].items()) {
      trainer.step();
      EXPECT_THAT(trainer.network().parameters(),
                  testing::Pointwise(testing::FloatNear(1e-5), network_in(expected).parameters()))
          << name_of(optimizer) << ", step " << trainer.steps();
    }
    EXPECT_EQ(trainer.steps(), 3);
  }
}

class PyTorch : public test::OnEveryTarget {
 protected:
  // Plain gradient descent, so each step shows a gradient.
  static void expect_the_same_steps_and_scores(const std::string& name,
                                               const std::string& file = "pytorch_layers.json") {
    const Json document = Json::parse(read_file(test::source_path("tests/models/" + file)));
    const Json& run = document[name];
    const Examples examples{matrix_in(run["x"]), Task::classification, 2, run["y"]};
    const Rows rows = all_rows(examples.targets.size());
    Trainer trainer(network_in({run["states"][0]["model"], name}), examples, rows,
                    {.optimizer = Optimizer::sgd,
                     .rate = document["rate"].get<double>(),
                     .batch = BatchSize{document["batch"]},
                     .epochs = 1,
                     .no_shuffle = true},
                    0);
    for (const Json& state : run["states"]) {
      SCOPED_TRACE(trainer.steps());
      EXPECT_THAT(trainer.network().parameters(),
                  testing::Pointwise(testing::FloatNear(1e-5),
                                     network_in({state["model"], name}).parameters()));
      const Matrix scores = trainer.network().predict(examples.features, rows).scores;
      for (const Row r : rows) {
        for (size_t c = 0; c < scores.cols(); ++c)
          EXPECT_NEAR(scores(r, c), state["scores"][r][c].get<double>(), 1e-5);
      }
      if (!trainer.stopped()) trainer.step();
    }
    EXPECT_EQ(trainer.steps(), 3);
  }
};
INSTANTIATE_TEST_SUITE_P(, PyTorch, PyTorch::targets(), PyTorch::name);

TEST_P(PyTorch, AgreesOnBatchNorm) { expect_the_same_steps_and_scores("batch_norm"); }
TEST_P(PyTorch, AgreesOnConvolutions) { expect_the_same_steps_and_scores("convolution"); }
TEST_P(PyTorch, AgreesOnTransformers) {
  for (const char* tokens : {"columns", "patches"})
    expect_the_same_steps_and_scores(tokens, "pytorch_transformer.json");
}

}  // namespace
}  // namespace workings
