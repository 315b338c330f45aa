// Making a sheet checks it, so the first of these fails by throwing.
#include <gmock/gmock.h>

#include "explain/network/sheet.h"
#include "formats/model_file.h"
#include "support/errors.h"
#include "support/networks.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

TEST(TransformerSheet, EveryFormulaMatchesTheEngineAfterARoundTripThroughAFile) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const auto network = std::make_shared<Network>(
        any_transformer(random, all_values<FeedForward>()[seed % 3], seed % 2 == 0 ? 4 : 12));
    const Pipeline pipeline = read_model(
        write_model({&kind_named("transformer"), positional_schema(network->inputs(), 3), network},
                    seed % 4 < 2 ? ModelFormat::json : ModelFormat::safetensors),
        "m");
    ASSERT_EQ(pipeline.model.get<Network>().parameters(), network->parameters());
    std::vector<std::string> lines(1 + random.below(3));
    for (std::string& line : lines) line = random_numbers(network->inputs(), random, 2);
    const Table input = typed_input(pipeline.schema, lines, "");
    RowRequest request{.table = input, .seed = seed, .update = any_update(random)};
    request.style.contributions = false;
    AttentionStyle& style = request.style.attention;
    style.head = random.below(network->transformer()->heads);
    if (seed % 5 < 2) style.block = random.below(network->transformer()->blocks.size());
    Notes notes;
    EXPECT_NO_THROW(EXPECT_TRUE(is_laid_out(explain_row(pipeline, request, notes))));
    style.block.reset();
    request.rows = all_rows(lines.size());
    request.labels.assign(lines.size(), "1");
    EXPECT_NO_THROW(EXPECT_TRUE(is_laid_out(explain_row(pipeline, request, notes))));
  }
}

class TrainedTransformer : public testing::Test {
 protected:
  Pipeline trained_with(OptionValues values) {
    values.insert({{"model", "transformer"},
                   {"epochs", "2"},
                   {"batch", "4"},
                   {"width", "8"},
                   {"heads", "2"},
                   {"blocks", "2"}});
    return train({table, parse_options(values)}, notes).pipeline;
  }

  Random random = test_random(3);
  Table table = table_of(csv_of(random_examples(20, 3, 2, random)));
  Notes notes;
};

TEST_F(TrainedTransformer, HasTheGridsOfAttentionWithARowForEachToken) {
  RowRequest request{.table = table};
  request.style.attention = {1, 1};
  const Worksheet sheet = explain_row(trained_with({}), request, notes);
  EXPECT_FALSE(sheet.find("Q1"));
  EXPECT_EQ(sheet[sheet.find("Q2").value()].rows.names.at(3).in(Language::en), "answer");
  const auto [q, k, v] =
      std::array{values_of(sheet, "Q2"), values_of(sheet, "K2"), values_of(sheet, "V2")};
  for (size_t t = 0; t < 4; ++t) {
    std::vector<double> scores(4);
    for (size_t i = 0; i < 16; ++i) scores[i / 4] += q[4 * t + i % 4] * k[i] / 2;
    const std::vector<double> weights = softmax_of(scores);
    for (size_t c = 0; c < 4; ++c) {
      double context = 0;
      for (size_t key = 0; key < 4; ++key) context += weights[key] * v[4 * key + c];
      EXPECT_NEAR(values_of(sheet, "scores2")[4 * t + c], scores[c], 1e-5);
      EXPECT_NEAR(values_of(sheet, "attention2")[4 * t + c], weights[c], 1e-5);
      EXPECT_NEAR(values_of(sheet, "context2")[4 * t + c], context, 1e-5);
    }
  }
}

TEST_F(TrainedTransformer, RefusesWhatItDoesNotHave) {
  const Pipeline pipeline = trained_with({});
  const auto error_for = [&](const AttentionStyle& style) {
    RowRequest request{.table = table};
    request.style.attention = style;
    return error_of([&] { explain_row(pipeline, request, notes); });
  };
  EXPECT_THAT(error_for({.block = 2}), HasSubstr("only 2 blocks"));
  EXPECT_THAT(error_for({.head = 2}), HasSubstr("only 2 heads"));
  for (const auto& [values, message] : std::map<OptionValues, std::string>{
           {{{"heads", "3"}}, "a multiple of --heads"},
           {{{"experts", "8"}}, "--experts needs --feed-forward moe"},
           {{{"grid", "8"}}, "--grid needs --feed-forward kan"},
           {{{"patch", "2"}}, "--patch needs --image"}}) {
    EXPECT_THAT(error_of([&, &own = values] { trained_with(own); }), HasSubstr(message));
  }
}

TEST_F(TrainedTransformer, IsReplayedWithOrWithoutItsAverage) {
  for (const char* averages : {"true", "false"}) {
    const Pipeline pipeline = trained_with({{"average-weights", averages}});
    notes.clear();
    explain_step(pipeline, {table, 3}, notes);
    EXPECT_EQ(text_of(notes), "") << averages;
  }
}

}  // namespace
}  // namespace workings
