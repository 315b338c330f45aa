// The preset `tuned`, and the options that it is made of.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "features/in_memory.h"
#include "formats/model_file.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/sheets.h"
#include "support/tables.h"
#include "support/trees.h"
#include "workflow/explain.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

// A sawtooth of x, and a jump where z is missing.
Table jagged_table() {
  Random random = test_random(1);
  return table_of(lines_of("x,z,y", 600, [&](int) {
    const double x = random.uniform(0, 4);
    const bool lacks_z = random.below(5) == 0;
    return fmt::format("{:.4f},{},{:.4f}", x, lacks_z ? "" : fmt::format("{:.3f}", random.normal()),
                       std::abs(x - std::round(x)) + (lacks_z ? 0.3 : 0));
  }));
}

double r2_of(const Table& table, const OptionValues& values) {
  Notes notes;
  return train({table, parse_options(values)}, notes).metrics.find(Metric::r2).value();
}

TEST(Presets, AnyOfTheModelsOwnOptionsBringsBackTheTextbook) {
  for (const OptionValues& values : std::vector<OptionValues>{{},
                                                              {{"model", "boost"}},
                                                              {{"seed", "3"}, {"loss", "poisson"}},
                                                              {{"preset", "tuned"}, {"lr", "0.1"}}})
    EXPECT_TRUE(parse_options(values).is_tuned()) << options_line(values);
  for (const OptionValues& values : std::vector<OptionValues>{{{"epochs", "3"}},
                                                              {{"model", "boost"}, {"trees", "5"}},
                                                              {{"textbook", "true"}},
                                                              {{"preset", "textbook"}},
                                                              {{"model", "kan"}}})
    EXPECT_FALSE(parse_options(values).is_tuned()) << options_line(values);
  EXPECT_FALSE(parse_options({}, true).is_tuned());
  const OptionValues plain = format_options(parse_options({{"hidden", "4"}}));
  for (const char* name : {"embedding", "average-weights", "weight-decay", "schedule", "preset"})
    EXPECT_FALSE(plain.contains(name)) << name;
  const TrainOptions unaveraged =
      parse_options({{"preset", "tuned"}, {"average-weights", "false"}});
  EXPECT_FALSE(
      std::get<NetworkOptions>(parse_options(format_options(unaveraged)).family).averages_weights);
}

TEST(Embeddings, LetALinearModelFollowCurvesAndMissingValues) {
  const Table table = jagged_table();
  EXPECT_LT(r2_of(table, {{"model", "linear"}}), 0.1);
  EXPECT_GT(r2_of(table, {{"model", "linear"}, {"embedding", "20"}}), 0.9);
}

TEST(Embeddings, AreTheSameFromATableFromNumbersAndFromAFile) {
  const Table table = jagged_table();
  Notes notes;
  const Pipeline trained =
      train({table, parse_options({{"model", "linear"}, {"embedding", "4"}})}, notes).pipeline;
  const Schema& schema = trained.schema;
  ASSERT_EQ(schema.width(), 2 * 5 + 1);
  const Features features = encode(schema, table, match_columns(schema, table), notes);
  std::vector<double> numbers;
  for (size_t r = 0; r < table.rows; ++r)
    numbers.insert(numbers.end(), {table.columns[0].number(r), table.columns[1].number(r)});
  const Features quick = encode_numbers<double>(schema, numbers).value();
  const Matrix& x = std::get<Matrix>(features);
  EXPECT_THAT(std::get<Matrix>(quick).view().storage(),
              testing::ElementsAreArray(x.view().storage()));
  // Weighted by their bins' widths, the ramps add up to the number's distance from the median.
  const std::vector<float>& knots = schema.inputs[0].embedding.knots;
  for (size_t r = 0; r < table.rows; ++r) {
    double sum = knots[2];
    for (size_t k = 0; k < 4; ++k) sum += x(r, 1 + k) * (knots[k + 1] - knots[k]);
    ASSERT_NEAR(sum, std::clamp(x(r, 0), knots.front(), knots.back()), 1e-5);
    ASSERT_EQ(x(r, 10), table.columns[1].is_missing(r) ? 1 : 0);
  }
  Json document = write_document(trained, nullptr);
  EXPECT_EQ(predictions_of(read_model({document, "m"}), table).values,
            predictions_of(trained, table).values);
  document["schema"]["inputs"][0]["knots"][1] = 99;
  EXPECT_THAT(error_of([&] { read_model({document, "m"}); }), HasSubstr("rising"));
}

TEST(Presets, ATunedNetworkTrainsOnEveryRowAndReplaysByHand) {
  Random random = test_random(2);
  const Table table = table_of(mixed_csv({150, 3, 30, 0.1}, random));
  const TrainResult result = train_on(table, {{"model", "mlp"}}, 3);
  EXPECT_EQ(result.fit.rows, 150);
  Notes notes;
  for (Row row = 0; row < 12; ++row)
    EXPECT_TRUE(is_laid_out(explain_row(result.pipeline, {table, {row}}, notes)));
  const Worksheet step = explain_step(result.pipeline, {table, 7}, notes);
  EXPECT_THAT(text_of(notes), testing::Not(HasSubstr("could not be reproduced")));
  EXPECT_TRUE(is_laid_out(step));
  EXPECT_TRUE(step.find("W1_decayed"));
  EXPECT_EQ(values_of(step, "average_weight"), std::vector{5.0 / 11});
}

TEST(Presets, TunedBoostingTakesAsManyRoundsAsTheSignalDeserves) {
  Random random = test_random(3);
  const auto rounds_for = [&](double noise) {
    const Table table = table_of(lines_of("a,b,y", 500, [&](int) {
      const double a = random.normal();
      const double b = random.normal();
      return fmt::format("{:.3f},{:.3f},{:.3f}", a, b, a * b + noise * random.normal());
    }));
    Notes notes;
    const Fit fit =
        train({table, parse_options({{"model", "boost"}, {"holdout", "0"}})}, notes).fit;
    EXPECT_EQ(fit.rows, 500);
    return fit.step;
  };
  EXPECT_GT(rounds_for(0.05), 200);
  EXPECT_LT(rounds_for(30), 40);
}

TEST(ExtremelyRandomizedTrees, FitTheirRowsWithThresholdsDrawnUniformly) {
  Random random = test_random(4);
  const Table mixed = table_of(mixed_csv({200, 3, 5, 0.2}, random));
  const OptionValues values{{"model", "forest"}, {"random-thresholds", "true"}, {"trees", "3"}};
  EXPECT_EQ(train_on(mixed, values, 3).metrics.find(Metric::accuracy), 1);

  // Although most of the rows lie low, a root's threshold is as often in the upper half of the
  // range.
  const Table squares =
      table_of(lines_of("x,y", 101, [](int r) { return fmt::format("{},{}.5", r * r, r % 7); }));
  Notes notes;
  const Model model =
      train({squares, parse_options(merged({{"trees", "400"}, {"max-depth", "1"}, {"holdout", "0"}},
                                           values))},
            notes)
          .pipeline.model;
  EXPECT_NEAR(std::ranges::count_if(model.get<TreeEnsemble>().parts().trees,
                                    [](const Tree& tree) { return tree.rule(0).threshold > 5000; }),
              200, 35);
}

}  // namespace
}  // namespace workings
