// Contributions against the definition of the Shapley value, computed by brute force.
#include "workflow/contributions.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "base/strings.h"
#include "formats/model_file.h"
#include "pipeline/contributions/words.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/tables.h"
#include "table/dates.h"
#include "workflow/explain.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

// `worths` has an entry for each set of players, as bits.
std::vector<double> shapley_by_definition(const std::vector<double>& worths) {
  const int n = std::countr_zero(worths.size());
  std::vector<double> values(n);
  for (size_t set = 0; set < worths.size(); ++set) {
    for (int i = 0; i < n; ++i) {
      if ((set >> i & 1) != 0) continue;
      const int size = std::popcount(set);
      values[i] += std::tgamma(size + 1) * std::tgamma(n - size) / std::tgamma(n + 1) *
                   (worths[set | size_t{1} << i] - worths[set]);
    }
  }
  return values;
}

// Writes out every mixed row as a line of a file, and predicts that file.
std::vector<double> worths_against_background(const Pipeline& pipeline, const Table& table, Row row,
                                              size_t of_class) {
  const Table background = workings::table_of(pipeline.schema, pipeline.background.value());
  const std::vector<std::string> names = pipeline.schema.input_names();
  const size_t sets = size_t{1} << names.size();
  const std::string file =
      lines_of(join(names, ","), static_cast<int>(sets * background.rows), [&](size_t line) {
        std::vector<std::string> cells;
        for (size_t i = 0; i < names.size(); ++i)
          cells.push_back((line % sets >> i & 1) != 0
                              ? table.columns[table.require(names[i])].text(row)
                              : background.columns[i].text(line / sets));
        return join(cells, ",");
      });
  const Predictions predictions =
      predictions_of(pipeline, test::table_of(file, read_options_for(pipeline.schema, {})));
  const ExplainedQuantity quantity(pipeline);
  std::vector<double> worths(sets);
  for (size_t line = 0; line < sets * background.rows; ++line)
    worths[line % sets] +=
        quantity.value(predictions, line, of_class) / static_cast<double>(background.rows);
  return worths;
}

double expected_leaf(const Tree& tree, uint32_t node, const double* x, const Schema& schema,
                     size_t set, size_t score) {
  double value = 0;
  for (const LeafValue& own : tree.values(node)) value += own.output == score ? own.value : 0;
  if (tree.is_leaf(node)) return value;
  if ((set >> schema.source_of(tree.rule(node).feature).input & 1) != 0)
    return expected_leaf(tree, tree.next(node, x), x, schema, set, score);
  for (const uint32_t child : {tree.left(node), tree.left(node) + 1})
    value += static_cast<double>(tree.rows(child)) / static_cast<double>(tree.rows(node)) *
             expected_leaf(tree, child, x, schema, set, score);
  return value;
}

// At a split on an absent column, the row goes both ways as the training rows did.
std::vector<double> worths_of_trees(const Pipeline& pipeline, const Table& table, Row row,
                                    size_t of_class) {
  const TreeEnsemble::Parts& parts = pipeline.model.get<TreeEnsemble>().parts();
  const Schema& schema = pipeline.schema;
  Notes notes;
  const auto x = std::get<RawFeatures>(encode(schema, table, match_columns(schema, table), notes));
  const size_t score = parts.scores() == 1 ? 0 : of_class;
  std::vector<double> worths;
  for (size_t set = 0; set < size_t{1} << schema.input_count(); ++set) {
    double sum = 0;
    for (const Tree& tree : parts.trees)
      sum += expected_leaf(tree, 0, x.row(row), schema, set, score);
    sum = parts.is_boosted() ? sum + parts.base_scores[score]
                             : sum / static_cast<double>(parts.trees.size());
    const bool is_negated = parts.classes == 2 && parts.is_boosted() && of_class == 0;
    worths.push_back(schema.target.scaling.undo(is_negated ? -sum : sum));
  }
  return worths;
}

Pipeline model_of(const Table& table, const std::string& options) {
  Notes notes;
  return train({table, parse_options(merged(parse_options_line(options), {{"holdout", "0"}}))},
               notes)
      .pipeline;
}

Contributions contributions_for(const Pipeline& pipeline, const Table& table) {
  return find_contributions({pipeline, pipeline.background.value()}, table,
                            match_columns(pipeline.schema, table));
}

void expect_shapley_values(const Pipeline& pipeline, const Table& table, double tolerance) {
  const Table some = table.with_rows({0, 7});
  const Contributions found = contributions_for(pipeline, some);
  const bool by_trees =
      pipeline.model.find<TreeEnsemble>() != nullptr && found.standard_errors.empty();
  for (const Row r : all_rows(some.rows)) {
    const std::vector<double> worths = (by_trees ? worths_of_trees : worths_against_background)(
        pipeline, some, r, found.classes[r]);
    EXPECT_NEAR(found.base[r], worths.front(), tolerance);
    EXPECT_NEAR(found.explained[r], worths.back(), tolerance);
    EXPECT_THAT(found.row(r), Pointwise(DoubleNear(tolerance), shapley_by_definition(worths)));
  }
}

// Numbers with missing cells, a category, and a date whose weekday matters.
Table mixed_table(const std::function<std::string(double)>& target) {
  Random random = test_random(0);
  return test::table_of(lines_of("a,b,kind,day,y", 200, [&](int r) {
    const double a = random.normal();
    const double b = random.normal();
    const size_t kind = random.below(3);
    const size_t day = random.below(700);
    return fmt::format("{:.3f},{},k{},{},{}", a, r % 7 == 0 ? "" : fmt::format("{:.3f}", b), kind,
                       format_date(static_cast<double>(18'000 + day)),
                       target(a + a * b * static_cast<double>(kind) + (day % 7 < 2 ? 2 : -1)));
  }));
}

TEST(Contributions, AreTheShapleyValuesOfTheColumnsForEveryKindOfClassifier) {
  const std::array tables{mixed_table([](double y) { return y > 0 ? "hi" : "lo"; }),
                          mixed_table([](double y) {
                            return y > 1 ? "hi" : y > -1 ? "mid" : "lo";
                          })};
  for (const Table& table : tables) {
    for (const char* options :
         {"--model tree", "--model forest --trees 5", "--model boost --trees 5", "--model logistic",
          "--model perceptron", "--model svm", "--model svm --probability",
          "--preset tuned --epochs 3", "--model kan --epochs 2",
          "--model moe --epochs 2 --hidden 8", "--model kmeans",
          "--model mlp --hidden 8 --epochs 3 --members 2 --class-weight balanced"}) {
      SCOPED_TRACE(options);
      const Pipeline pipeline = model_of(table, options);
      // A perceptron's scores are large, and the reference reads them as floats.
      expect_shapley_values(pipeline, table, pipeline.kind->name == "perceptron" ? 1e-5 : 1e-6);
    }
  }
}

TEST(Contributions, AreThoseOfARegressionsFinalPrediction) {
  const Table table = mixed_table([](double y) { return fmt::format("{:.3f}", std::exp(y / 3)); });
  for (const char* options : {"--model boost --trees 5 --preset tuned", "--model forest --trees 3",
                              "--model svm", "--model boost --trees 5 --loss poisson",
                              "--model linear --loss gamma", "--hidden 8 --epochs 3"}) {
    SCOPED_TRACE(options);
    expect_shapley_values(model_of(table, options), table, 1e-6);
  }
  Notes notes;
  const OptionValues blend{{"model", "ensemble"},
                           {"cv", "2"},
                           {"candidates", "--model boost --trees 20; --model linear; --model svm"}};
  const Pipeline ensemble = train({table, parse_options(blend)}, notes).pipeline;
  ASSERT_GT(ensemble.members.size(), 1);
  expect_shapley_values(ensemble, table, 1e-6);
}

TEST(Contributions, GiveATrendToItsDateAndAddUpToAPredictionThatWasRaisedToZero) {
  Random random = test_random(1);
  const Table table = test::table_of(lines_of("day,x,y", 400, [&](int r) {
    const double x = random.normal();
    return fmt::format("{},{:.2f},{:.2f}", format_date(18'000 + r), x,
                       std::max(0.0, 0.1 * r + 8 * x));
  }));
  ptrdiff_t raised = 0;
  for (const char* options :
       {"--model linear", "--model boost --trees 30", "--hidden 8 --epochs 9"}) {
    SCOPED_TRACE(options);
    const Pipeline pipeline = model_of(table, options);
    const Contributions found = contributions_for(pipeline, table);
    const std::vector<double> predicted = predictions_of(pipeline, table).values;
    EXPECT_TRUE(pipeline.schema.target.trend || pipeline.kind->name == "linear");
    raised += std::ranges::count(predicted, 0.0);
    EXPECT_THAT(found.explained, Pointwise(DoubleNear(1e-5), predicted));
    EXPECT_NEAR(found.row(399)[0], 20, 4);
  }
  EXPECT_GT(raised, 0);
}

// The last column is constant while the model learns, and varies in the rows to explain.
Table ten_columns(bool is_for_training) {
  Random random = test_random(is_for_training ? 2 : 3);
  return test::table_of(lines_of("a,b,c,d,e,f,g,h,i,idle,y", is_for_training ? 400 : 8, [&](int) {
    std::string line;
    double product = 1;
    for (int c = 0; c < 9; ++c) {
      const double x = random.uniform(0.5, 1.5);
      line += fmt::format("{:.3f},", x);
      product *= x;
    }
    return line + fmt::format("{},{:.3f}", is_for_training ? 0 : 5, product - 1);
  }));
}

TEST(Contributions, OfDeepTreesAreExactAndZeroForAnUnusedColumn) {
  const Pipeline pipeline = model_of(ten_columns(true), "--model tree --keep-all");
  ASSERT_GT(pipeline.model.get<TreeEnsemble>().parts().trees[0].depth(), 9);
  expect_shapley_values(pipeline, ten_columns(false), 1e-9);
  EXPECT_EQ(contributions_for(pipeline, ten_columns(false)).row(0)[9], 0);
}

TEST(Contributions, OfALinearRegressionAndOfAConvolutionalNetworkMatchTheDefinition) {
  for (const std::string options : {"--model linear", "--model cnn --image 2x2 --epochs 2"}) {
    SCOPED_TRACE(options);
    expect_shapley_values(model_of(ten_columns(true), options + " --drop e,f,g,h,i,idle"),
                          ten_columns(false), 1e-6);
  }
}

TEST(Contributions, ThatAreEstimatedLieWithinTheirStandardErrors) {
  const Table rows = ten_columns(false).with_rows({0, 1, 2});
  const Pipeline pipeline =
      model_of(ten_columns(true), "--hidden 16 --epochs 30 --lr 0.01 --keep-all");
  const Contributions found = contributions_for(pipeline, rows);
  Moments z_scores;
  for (const Row r : all_rows(rows.rows)) {
    const std::vector<double> worths = worths_against_background(pipeline, rows, r, 0);
    const std::vector<double> wanted = shapley_by_definition(worths);
    EXPECT_NEAR(found.explained[r], worths.back(), 1e-12);
    EXPECT_EQ(found.row(r)[9], 0);  // it is clipped to its one training value
    for (size_t c = 0; c < 9; ++c)
      z_scores.add((found.row(r)[c] - wanted[c]) / found.standard_errors[r * found.columns + c]);
  }
  EXPECT_NEAR(z_scores.deviation(), 1, 0.4);
  EXPECT_LT(std::max(z_scores.highest(), -z_scores.lowest()), 4);
}

TEST(Contributions, ThatAreEstimatedAreZeroForAnUnusedColumn) {
  const Table table = ten_columns(true);
  const Pipeline pipeline =
      model_of(table, "--model boost --trees 5 --loss poisson --target a --keep-all");
  const Contributions found = contributions_for(pipeline, ten_columns(false));
  ASSERT_EQ(pipeline.schema.inputs[8].name, "idle");
  EXPECT_GT(std::ranges::max(found.standard_errors), 0);
  for (const Row r : all_rows(found.base.size())) EXPECT_EQ(found.row(r)[8], 0);
}

TEST(Contributions, DependNeitherOnTheThreadsNorOnTheOtherRowsNorOnSaving) {
  const Table rows = ten_columns(false);
  for (const char* options : {"--hidden 8 --epochs 2", "--model forest --trees 9"}) {
    const Pipeline pipeline = model_of(ten_columns(true), options);
    const Contributions all = contributions_for(pipeline, rows);
    for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
      const Pipeline loaded = read_model(write_model(pipeline, format), "m");
      with_threads(1, [&] {
        EXPECT_THAT(all.row(5), testing::ElementsAreArray(
                                    contributions_for(loaded, rows.with_rows({5})).values));
      });
    }
  }
}

TEST(Background, HasEachColumnsMeanAndNoValueOfAnyRow) {
  Random random = test_random(4);
  const Table table = test::table_of(lines_of("a,b,kind,y", 203, [&](int r) {
    return fmt::format("{},{},{},{}", random.normal(),
                       r % 4 == 0 ? "" : format_number(random.normal()),
                       r % 4 == 1 ? "rare" : "common", r % 2);
  }));
  const Background background = model_of(table, "--model logistic").background.value();
  ASSERT_EQ(background.rows, 32);
  EXPECT_NEAR(Moments::of(background.column(0)).mean(),
              Moments::of(table.columns[0].numbers()).mean(), 1e-12);
  for (const double value : table.columns[0].numbers())
    EXPECT_EQ(std::ranges::count(background.column(0), value), 0);
  EXPECT_EQ(std::ranges::count_if(background.column(1), [](double x) { return std::isnan(x); }), 8);
  EXPECT_EQ(std::ranges::count(background.column(2), 1), 8);
}

TEST(Background, KeepsTheColumnsCorrelation) {
  Random random = test_random(6);
  const Table table = test::table_of(lines_of("a,b,y", 3000, [&](int r) {
    const double a = random.normal();
    return fmt::format("{:.3f},{:.3f},{}", a, -a + 0.2 * random.normal(), r % 2);
  }));
  const Background background = model_of(table, "--model logistic").background.value();
  Moments sums;
  for (size_t r = 0; r < background.rows; ++r)
    sums.add(background.column(0)[r] + background.column(1)[r]);
  EXPECT_LT(sums.deviation(), 0.6);  // of independent columns, it would be 1.4
}

TEST(Contributions, ExplainADoubtfulUsualAnswerByWhatSpeaksAgainstIt) {
  Random random = test_random(7);
  const Table table = test::table_of(lines_of("risk,noise,y", 2000, [&](int r) {
    const double risk = r == 0 ? 1.5 : random.normal();
    return fmt::format("{:.1f},{:.1f},{}", risk, random.normal(),
                       risk + random.normal() > 2.3 ? "bad" : "good");
  }));
  Notes notes;
  EXPECT_THAT(explain_row(model_of(table, "--model logistic"), {table}, notes)
                  .steps[0]
                  .caption.in(Language::en),
              testing::ContainsRegex(
                  "is 'good', .* less certain than on average, mainly because risk is 1.5"));
}

TEST(Contributions, GiveTheUsualValueAsTheColumnWritesIt) {
  for (const auto& [pattern, wanted] : {std::pair{"{}%", "x is 1%, where 50% is usual"},
                                        {"${}", "x is $1, where $50 is usual"},
                                        {"{} kg", "x is 1 kg, where 50 kg is usual"}}) {
    const Table table = test::table_of(lines_of("x,y", 198, [&, own = pattern](int r) {
      return fmt::format(fmt::runtime(own), 1 + r % 99) + fmt::format(",{}.5", r % 99);
    }));
    Notes notes;
    const Worksheet sheet = explain_row(model_of(table, "--model linear"), {table}, notes);
    EXPECT_THAT(sheet.steps[0].caption.in(Language::en), HasSubstr(wanted));
  }
}

TEST(Background, ThatDoesNotSuitItsModelIsRefused) {
  const Pipeline pipeline =
      model_of(mixed_table([](double y) { return format_number(y); }), "--model linear");
  for (const char* pointer : {"/schema/background/values/2/0", "/schema/background/missing/0"}) {
    Json document = write_document(pipeline, nullptr);
    document[Json::json_pointer(pointer)] = 9999;
    EXPECT_THAT(error_of([&] { read_model(compact_json(document), "m"); }),
                HasSubstr("background"));
  }
}

TEST(Contributions, NameTheWordsThatCounted) {
  Random random = test_random(5);
  const Table table = test::table_of(lines_of("x,review,y", 200, [&](int r) {
    std::string review = r % 2 == 0 ? "Superb" : "awful";
    for (int word = 0; word < (r < 2 ? 90 : 5); ++word)
      review += fmt::format(" {}{}q", static_cast<char>('a' + random.below(8)),
                            static_cast<char>('i' + random.below(8)));
    return fmt::format("{:.2f},{},{}", random.normal(), review, r % 2 == 0 ? "good" : "bad");
  }));
  for (const char* options : {"--model logistic", "--hidden 4 --epochs 40 --lr 0.01"}) {
    SCOPED_TRACE(options);
    const Pipeline pipeline = model_of(table, options);
    expect_shapley_values(pipeline, table, 1e-6);
    for (const Row row : {0, 2}) {
      const auto words = word_contributions(pipeline, table.with_rows({row}),
                                            match_columns(pipeline.schema, table), 1, 1);
      EXPECT_EQ(words.at(0).word, "Superb");
      EXPECT_GT(words[0].value, 0);
    }
    Notes notes;
    EXPECT_THAT(explain_row(pipeline, {table, {3}}, notes).steps[0].caption.in(Language::en),
                HasSubstr("because review contains 'awful'"));
  }
}

}  // namespace
}  // namespace workings
