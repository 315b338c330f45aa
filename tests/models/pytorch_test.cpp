#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "formats/model_file.h"
#include "models/network/trainer.h"
#include "support/files.h"

namespace workings {
namespace {

Network network_in(const JsonReader& node) {
  return dynamic_cast<const Network&>(*read_model(node).model);
}

TEST(Optimizers, TakeTheSameThreeStepsAsPyTorch) {
  const Json document =
      Json::parse(read_file(test::source_path("tests/models/pytorch_steps.json")));
  const JsonReader fixture(document, "pytorch_steps.json");
  Matrix x(12, 3);
  for (size_t r = 0; r < x.rows(); ++r) {
    for (size_t c = 0; c < x.cols(); ++c) x(r, c) = document["x"][r][c];
  }
  const Examples examples{x, Task::classification, 3, fixture["y"].numbers()};
  for (const Optimizer optimizer : all_values<Optimizer>()) {
    if (optimizer == Optimizer::lbfgs) continue;
    Trainer trainer(network_in(fixture["start"]), examples, all_rows(x.rows()),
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

}  // namespace
}  // namespace workings
