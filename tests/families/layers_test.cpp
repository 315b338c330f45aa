// Going on from a saved network of each kind.
#include <gmock/gmock.h>

#include "explain/network/run.h"
#include "formats/model_file.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;

class GoingOn : public testing::Test {
 protected:
  TrainResult fit(OptionValues values, const Pipeline* start = nullptr) {
    if (start != nullptr) values["model"] = start->kind->name;
    // A moving average would start again.
    if (values.contains("model") && values["model"] == "transformer")
      values["average-weights"] = "false";
    values.insert({{"optimizer", "sgd"}, {"batch", "full"}, {"lr", "0.1"}, {"holdout", "0"}});
    return train(
        {.data = table, .options = parse_options(values, start != nullptr), .start = start}, notes);
  }
  Pipeline saved(OptionValues values) {
    values["epochs"] = "2";
    return read_model(write_model(fit(values).pipeline, ModelFormat::safetensors), "m");
  }

  Random random = test_random(13);
  Table table = table_of(csv_of(random_examples(40, 6, 3, random)));
  Notes notes;
};

TEST_F(GoingOn, EqualsOneLongerRun) {
  for (auto [name, values] : layer_kinds()) {
    // A new run draws its masks, and takes its grids, from the first again.
    if (values.contains("dropout") || name == "cnn") values["dropout"] = "0";
    if (name == "kan") values["grid"] = "4";
    const Pipeline start = saved(values);
    values["epochs"] = "5";
    EXPECT_EQ(fit({{"epochs", "3"}}, &start).fit.model.weights_hash(),
              fit(values).fit.model.weights_hash())
        << name;
  }
}

TEST_F(GoingOn, KeepsTheLayersAndCanBeReplayed) {
  for (const auto& [name, values] : layer_kinds()) {
    const Pipeline start = saved(values);
    const Pipeline later = fit({{"epochs", "3"}}, &start).pipeline;
    EXPECT_EQ(later.model.describe().in(Language::en), start.model.describe().in(Language::en));
    EXPECT_TRUE(record_step(later, {table, 2, &start}).reproduced) << name;
  }
}

TEST_F(GoingOn, AKanMayTakeAFinerGrid) {
  const Pipeline start = saved(layer_kinds().at("kan"));
  const Pipeline finer = fit({{"epochs", "3"}, {"grid", "10"}}, &start).pipeline;
  EXPECT_THAT(finer.model.describe().in(Language::en), testing::HasSubstr("on 10 intervals"));
  EXPECT_TRUE(record_step(finer, {table, 1, &start}).reproduced);
}

TEST_F(GoingOn, CannotChangeTheLayers) {
  for (const auto& [kind, option] :
       {std::pair{"kan", "order"}, {"moe", "experts"}, {"moe", "top-k"}, {"cnn", "filters"}}) {
    const Pipeline start = saved(layer_kinds().at(kind));
    const OptionValues change{{option, "2"}};
    EXPECT_THAT(error_of<UsageError>([&] { fit(change, &start); }),
                testing::HasSubstr("cannot go with --from"));
  }
}

}  // namespace
}  // namespace workings
