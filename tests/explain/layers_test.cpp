// Sheets of batch norm, dropout, skips, KANs, mixtures, convolutions and pretraining. Making a
// sheet checks it, so most of these fail by throwing.
#include <gmock/gmock.h>

#include <algorithm>

#include "explain/network/sheet.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;

Pipeline as_typed(const Network& network) {
  return {.schema = positional_schema(network.inputs(), network.outputs()),
          .model = std::make_shared<Network>(network)};
}

Table any_input(const Pipeline& pipeline, size_t rows, double reach, Random& random) {
  std::vector<std::string> lines(rows);
  for (std::string& line : lines) line = random_numbers(pipeline.model.inputs(), random, reach);
  return typed_input(pipeline.schema, lines, "");
}

bool is_windowed(const Worksheet& sheet) {
  return std::ranges::any_of(sheet.grids, [](const Grid& grid) { return grid.rows.omitted() > 0; });
}

TEST(LayerSheet, EveryFormulaMatchesTheEngineOnRandomNetworks) {
  constexpr size_t networks = 200;
  size_t windowed = 0;
  for (uint64_t seed = 0; seed < networks; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const Network network = any_network(random, seed % 2 == 0 ? 4 : 40);
    const Pipeline pipeline = as_typed(network);
    const size_t rows = std::array{1, 2, 3, 11}[random.below(4)];
    const Table input = any_input(pipeline, rows, std::array{0.01, 1.0, 3.0}[seed % 3], random);
    RowRequest request{.table = input, .seed = seed, .update = any_update(random)};
    Notes notes;
    if (!network.has<Mixture>()) request.rows = all_rows(std::min<size_t>(rows, 3));
    EXPECT_NO_THROW({
      const Worksheet prediction = explain_row(pipeline, request, notes);
      EXPECT_TRUE(is_laid_out(prediction));
      windowed += is_windowed(prediction) ? 1 : 0;
    });
    request.rows = all_rows(rows);
    while (request.labels.size() < rows)
      request.labels.push_back(std::to_string(random.below(network.outputs())));
    EXPECT_NO_THROW(EXPECT_TRUE(is_laid_out(explain_row(pipeline, request, notes))));
  }
  EXPECT_GT(windowed, networks / 5);
  EXPECT_LT(windowed, networks * 4 / 5);
}

TEST(LayerSheet, RefusesNestedLayersThatItCannotShow) {
  Random random = test_random(0);
  Notes notes;
  const auto error_for = [&](const Layer& layer) {
    const Pipeline pipeline =
        as_typed(with_random_weights({layer, {Dense{2, 1}}}, Loss::squared, random));
    const Table input = any_input(pipeline, 1, 1, random);
    return error_of([&] { explain_row(pipeline, {.table = input, .labels = {"1"}}, notes); });
  };
  for (const auto& [name, layer] : nested_layers(2))
    EXPECT_THAT(error_for(layer), testing::HasSubstr("cannot show this network")) << name;
  // Dense experts need not be alike.
  const Layer square{Dense{2, 2, true, Activation::tanh}};
  EXPECT_EQ(error_for({Mixture{Dense{2, 2}, {{square}, {square, square}}}}), "(no error)");
}

TEST(LayerSheet, EveryFormulaMatchesTheEngineInPretraining) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const size_t widest = seed % 2 == 0 ? 4 : 40;
    const Dense first{1 + random.below(widest), 1 + random.below(widest), random.below(4) > 0,
                      Activation::sigmoid};
    const Pipeline pipeline =
        as_typed(random_network({first, {first.outputs, 1}}, Loss::squared, random));
    std::vector<std::string> lines(1 + random.below(3));
    for (std::string& line : lines) {
      line = random_numbers(first.inputs, random, 1);
      if (seed % 3 == 0) std::erase(line, '-');  // for binary units
    }
    const Table input = typed_input(pipeline.schema, lines, "");
    Notes notes;
    ASSERT_TRUE(is_laid_out(explain_row(
        pipeline, {.table = input, .rows = all_rows(input.rows), .pretrain = true, .seed = seed},
        notes)));
  }
}

class TrainedLayers : public testing::Test {
 protected:
  Table table_for(size_t classes) {
    return table_of(csv_of(random_examples(41, 6, classes, random)));
  }

  Random random = test_random(11);
  Notes notes;
};

TEST_F(TrainedLayers, EveryFormulaMatchesTheEngineInRealStepsOfEveryOptimizer) {
  auto kinds = layer_kinds();
  kinds["pretrained"] = {{"hidden", "3"}, {"pretrain", "true"}};
  kinds["pruned"] = {{"model", "kan"}, {"hidden", "3"}, {"prune", "0.5"}, {"dropout", "0.2"}};
  for (const auto& [name, values] : kinds) {
    for (const Optimizer optimizer : all_values<Optimizer>()) {
      SCOPED_TRACE(name + ", " + name_of(optimizer));
      const Table table = table_for(3 * random.below(2));
      TrainOptions options = parse_options(values);
      std::get<NetworkOptions>(options.family).optimizer = optimizer;
      std::get<NetworkOptions>(options.family).epochs = 4;
      std::get<NetworkOptions>(options.family).l2 = 0.01;
      if (optimizer == Optimizer::lbfgs)
        std::get<NetworkOptions>(options.family).averages_weights = false;
      else
        std::get<NetworkOptions>(options.family).batch =
            BatchSize{std::array<size_t, 3>{2, 8, 16}[random.below(3)]};
      const Pipeline pipeline = train({table, options}, notes).pipeline;
      notes.clear();
      const size_t step = 1 + random.below(pipeline.training->step);
      EXPECT_NO_THROW(EXPECT_TRUE(is_laid_out(explain_step(pipeline, {table, step}, notes))));
      EXPECT_EQ(text_of(notes), "");
    }
  }
}

// The whole buffer is changed, so that whichever part of it the sheet shows is wrong.
void corrupt(View buffer) {
  for (float& value : buffer.storage()) value = value * 1.01F + 1e-4F;
}

TEST_F(TrainedLayers, TheCheckerRefusesAnyCorruptedBuffer) {
  const std::map<std::string, std::vector<std::string>> buffers{
      {"batch norm", {"statistics1n", "normalized1n", "z1n", "a1n", "delta1n", "delta1"}},
      {"dropout", {"a1d", "da1d", "da1", "delta1"}},
      {"skip", {"a2s", "da2s", "da2", "delta2", "da1"}},
      {"kan", {"position1", "terms1", "a1", "terms2", "da1"}},
      {"moe", {"z1g", "p1", "top_k_mask1", "a1", "dp1", "delta1g", "load1"}},
      {"transformer",
       {"a0bs",        "statistics2bn", "normalized2bn", "a2bn",    "a2bq",  "a2bk",
        "a2bv",        "scores2b",      "attention2b",   "a2bc",    "a2bos", "a2bs",
        "a2",          "da2",           "da2bs",         "da2bos",  "da2bc", "dattention2b",
        "dproducts2b", "delta2bq",      "delta2bk",      "delta2bv"}},
      {"cnn", {"map_z1", "map_a1", "a1", "map_z2", "map_delta2", "map_delta1"}}};
  const Table table = table_for(3);
  for (auto [name, names] : buffers) {
    TrainOptions options = parse_options(layer_kinds().at(name));
    std::get<NetworkOptions>(options.family).batch = BatchSize{4};
    std::get<NetworkOptions>(options.family).epochs = 2;
    const Pipeline pipeline = train({table, options}, notes).pipeline;
    const Source source{pipeline.schema, table, match_columns(pipeline.schema, table)};
    const NetworkRun honest = record_step(pipeline, {table, 7});
    ASSERT_TRUE(is_laid_out(network_sheet(source, honest, {})));
    names.insert(names.end(), {"gradients", "new_parameters"});
    for (const std::string& buffer : names) {
      NetworkRun run = honest;
      corrupt(run.recording.edit(buffer));
      EXPECT_THAT(error_of([&] { network_sheet(source, run, {}); }),
                  testing::HasSubstr("does not add up"))
          << name << ", " << buffer;
    }
  }
}

TEST_F(TrainedLayers, TheCheckerRefusesAnyCorruptedBufferOfPretraining) {
  const Pipeline pipeline =
      as_typed(random_network({{3, 2, true, Activation::sigmoid}, {2, 1}}, Loss::squared, random));
  const Table input = any_input(pipeline, 2, 1, random);
  const Source source{pipeline.schema, input, match_columns(pipeline.schema, input)};
  const NetworkRun honest =
      record_pretraining(pipeline.model.get<Network>(),
                         encode(pipeline.schema, input, source.match, notes), {0, 1}, {}, 0);
  for (const char* buffer : {"h", "sample", "x_back", "h_back", "gradients", "new_parameters"}) {
    NetworkRun run = honest;
    corrupt(run.recording.edit(buffer));
    EXPECT_THAT(error_of([&] { pretraining_sheet(source, run); }),
                testing::HasSubstr("does not add up"))
        << buffer;
  }
}

}  // namespace
}  // namespace workings
