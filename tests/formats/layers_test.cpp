// The files of networks with more than dense layers.
#include <gmock/gmock.h>

#include <cmath>

#include "formats/model_file.h"
#include "support/archive.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

void expect_round_trips(const Pipeline& pipeline, const Features& features) {
  const Rows rows = all_rows(row_count(features));
  const Matrix expected = pipeline.model.predict(features, rows).scores;
  for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
    const Pipeline loaded = read_model(write_model(pipeline, format), "m");
    EXPECT_EQ(loaded.kind, pipeline.kind);
    EXPECT_EQ(loaded.model.get<Network>().parameters(), pipeline.model.get<Network>().parameters());
    const Matrix found = loaded.model.predict(features, rows).scores;
    EXPECT_TRUE(std::ranges::equal(found.view().storage(), expected.view().storage()));
    EXPECT_EQ(write_model(loaded, ModelFormat::safetensors),
              write_model(pipeline, ModelFormat::safetensors));
  }
}

TEST(LayersFile, TrainedModelsSurviveARoundTrip) {
  Random random = test_random(12);
  const Examples examples = random_examples(40, 6, 3, random);
  const Table table = table_of(csv_of(examples));
  for (auto [name, values] : layer_kinds()) {
    SCOPED_TRACE(name);
    values["epochs"] = "2";
    Notes notes;
    expect_round_trips(train({table, parse_options(values)}, notes).pipeline, examples.features);
  }
}

TEST(LayersFile, RandomNetworksSurviveARoundTrip) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const auto network = std::make_shared<Network>(any_network(random, 4));
    const char* kind = network->has<Kan>()           ? "kan"
                       : network->has<Mixture>()     ? "moe"
                       : network->has<Convolution>() ? "cnn"
                                                     : "mlp";
    expect_round_trips(
        {&kind_named(kind), positional_schema(network->inputs(), network->outputs()), network},
        random_matrix(3, network->inputs(), random));
  }
}

TEST(LayersFile, NestedLayersSurviveARoundTrip) {
  Random random = test_random(13);
  for (const auto& [name, layer] : nested_layers(3)) {
    SCOPED_TRACE(name);
    const auto network = std::make_shared<Network>(
        with_random_weights({layer, layer, {Dense{3, 2}}}, Loss::squared, random));
    const char* kind = network->has<Mixture>() ? "moe" : "mlp";
    expect_round_trips({&kind_named(kind), positional_schema(3, 2), network},
                       random_matrix(5, 3, random));
  }
}

Pipeline with_layers(const std::string& layers) {
  return read_model(R"({"model": "network", "layers": [)" + layers + "]}", "m");
}

std::vector<double> values_of(const std::string& layers, const char* rows) {
  return predictions_of(with_layers(layers), table_of(rows)).values;
}

TEST(LayersFile, TypedLayersGiveHandWorkedValues) {
  // z = 2x, and the output is x + ½ relu(3(z − 2)/2 + 1).
  EXPECT_THAT(values_of(R"({"type": "dense", "weights": [[2]]},
                  {"type": "batch_norm", "scale": [3], "shift": [1], "mean": [2], "variance": [4]},
                  {"type": "relu"}, {"type": "skip", "scale": 0.5})",
                        "3\n-1\n"),
              ElementsAre(DoubleNear(6.5, 1e-4), -1));
  // Straight lines through (0, 1), (1, 5) and (2, 3), and no silu.
  EXPECT_THAT(
      values_of(
          R"({"type": "kan", "order": 1, "low": [0], "high": [2], "weights": [[1, 5, 3, 0]]})",
          "0.5\n1.25\n4\n"),
      ElementsAre(3, 4.5, -1));
  // The selected expert's probability is not renormalized.
  const double p = 1 / (1 + std::exp(-2));
  EXPECT_THAT(values_of(R"({"type": "mixture", "top_k": 1, "gate": {"weights": [[1], [-1]]},
                  "experts": [[{"type": "dense", "weights": [[2]]}],
                              [{"type": "dense", "weights": [[5]]}]]})",
                        "1\n-1\n"),
              ElementsAre(DoubleNear(2 * p, 1e-6), DoubleNear(-5 * p, 1e-6)));
  // x + ½ (relu(x) + relu(−x))
  EXPECT_THAT(values_of(R"({"type": "residual", "scale": 0.5, "layers": [
                  {"type": "dense", "weights": [[1], [-1]]}, {"type": "relu"},
                  {"type": "dense", "weights": [[1, 1]]}]})",
                        "4\n-4\n"),
              ElementsAre(6, -2));
  // The mean of x + 2x and of the KAN above.
  EXPECT_THAT(values_of(R"({"type": "mixture", "top_k": 2, "gate": {"weights": [[0], [0]]},
                  "experts": [[{"type": "dense", "weights": [[2]]}, {"type": "skip"}],
                  [{"type": "kan", "order": 1, "low": [0], "high": [2], "weights": [[1, 5, 3, 0]]}]]})",
                        "0.5\n4\n"),
              ElementsAre(2.25, 5.5));
  // The map is 11, 14, 20 and 23.
  EXPECT_THAT(values_of(R"({"type": "convolution", "image": [3, 3], "size": 2,
                            "weights": [[1, 0, 0, 2]]},
                  {"type": "max_pool", "size": 2}, {"type": "dropout", "chance": 0.5},
                  {"type": "dense", "weights": [[1]]})",
                        "1,2,3,4,5,6,7,8,9\n"),
              ElementsAre(23));
}

TEST(LayersFile, SlipsAreNamedWithTheirPlace) {
  const std::string dense = R"({"type": "dense", "weights": [[1, 2]]})";
  const auto after_dense = [&](const std::string& part) { return dense + "," + part; };
  const auto kan = [](const std::string& rest) {
    return R"({"type": "kan", "weights": [[1, 2, 3, 4]], )" + rest + "}";
  };
  const auto convolution = [](const std::string& rest) {
    return R"({"type": "convolution", "weights": [[1, 2, 3, 4]], )" + rest + "}";
  };
  const auto mixture = [](const std::string& top_k, const std::string& experts) {
    return R"({"type": "mixture", "gate": {"weights": [[1, 2], [3, 4]]}, "top_k": )" + top_k +
           R"(, "experts": [)" + experts + "]}";
  };
  const std::string maps = convolution(R"("image": [3, 3], "size": 2)");
  const std::string expert = "[" + dense + "]";
  const std::pair<std::string, const char*> cases[] = {
      {after_dense(R"({"type": "batch_norm", "scale": [1, 2]})"), "[2].scale: expected 1 number"},
      {after_dense(R"({"type": "batch_norm", "variance": [-1]})"), "cannot be negative"},
      {after_dense(R"({"type": "batch_norm", "gamma": [1]})"), "'gamma' is not one of"},
      {after_dense(R"({"type": "relu"}, {"type": "batch_norm"})"), "[3]: batch_norm cannot come"},
      {after_dense(R"({"type": "max_pool", "size": 1})"), "[2]: max_pool cannot come here"},
      {after_dense(R"({"type": "dropout", "chance": 1})"), "chance must be less than 1"},
      {after_dense(R"({"type": "dropout", "chance": 50})"), "chance: expected a number from 0"},
      {after_dense(R"({"type": "dropout", "chance": 0.5})"), "cannot end in"},
      {after_dense(R"({"type": "skip"})"), "[2]: a residual connection needs as many outputs"},
      {R"({"type": "residual", "layers": [)" + dense + "]}", "as inputs, but has 1 and 2"},
      {R"({"type": "residual", "layers": []})", "[1].layers: expected at least one layer"},
      {R"({"type": "residual", "layers": [{"type": "relu"}]})", "layers[1].layers[1]: relu cannot"},
      {after_dense(maps), "[2]: this layer takes 9 inputs, but the one before gives 1"},
      {kan(R"("order": 6, "low": [0], "high": [1])"), "order: expected a whole number from 1 to 5"},
      {kan(R"("order": 3, "low": [0], "high": [1])"), "weights: each of the 1 input needs"},
      {kan(R"("order": 1, "low": [1], "high": [1])"), "high: each must be above its low"},
      {kan(R"("order": 1, "low": [0], "high": [1, 2])"), "high: expected 1 number"},
      {kan(R"("order": 1, "low": [], "high": [])"), "layers[1].low: expected"},
      {kan(R"("order": 1, "low": [0], "high": [1])") + R"(, {"type": "relu"})", "relu cannot come"},
      {convolution(R"("image": [9], "size": 2)"), "image: expected 3 numbers"},
      {convolution(R"("image": [3, 0], "size": 2)"), "image[2]: expected a whole number from 1"},
      {convolution(R"("image": [3, 1], "size": 2)"), "size: expected a whole number from 1 to 1"},
      {convolution(R"("image": [3, 3], "size": 3)"), "weights: expected 9 numbers, but found 4"},
      {convolution(R"("image": [3, 3], "size": 2, "padding": 2)"), "padding: expected a whole"},
      {maps + R"(, {"type": "max_pool", "size": 3})", "[2].size: expected a whole number from 1"},
      {maps, "cannot end in a convolution"},
      {mixture("3", expert + "," + expert), "top_k: expected a whole number from 1 to 2"},
      {mixture("1", expert), "gate: the gate needs a row of weights for each expert"},
      {mixture("1", expert + ", []"), "experts[2]: expected at least one layer"},
      {mixture("1", expert + R"(, [{"type": "dense", "weights": [[1]]}])"), "[2]: each expert"},
      {mixture("1", expert + R"(, [{"type": "dense", "weights": [[1, 2], [3, 4]]}])"),
       "experts[2]: each expert needs"}};
  for (const auto& fault : cases)
    EXPECT_THAT(error_of([&] { with_layers(fault.first); }), HasSubstr(fault.second));
}

// Users keep their models: these files must load for good. See archive/README.md.
TEST(LayersFile, VersionOneStillGivesTheSameScores) { expect_archived_scores("layers", 4); }

}  // namespace
}  // namespace workings
