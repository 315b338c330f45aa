// Worksheets of trained SVMs, perceptrons and linear models. Making a sheet checks it, so most of
// these fail by throwing.
#include <gmock/gmock.h>

#include "support/libsvm.h"
#include "support/sheets.h"
#include "support/svm.h"
#include "support/tables.h"
#include "workflow/explain.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;

struct Problem {
  Table table;
  OptionValues options;
  bool regression = false;
};

// Mixed columns with holes; then few and many classes on narrow, wide and sparse rows.
std::vector<Problem> problems() {
  const Table penguins = read_table(source_path("examples/penguins.csv"));
  std::vector<Problem> all{{penguins, {{"target", "sex"}, {"class-weight", "balanced"}}},
                           {penguins, {{"target", "species"}}},
                           {penguins, {{"target", "body_mass_g"}}, true}};
  for (const size_t classes : {0, 2, 4, 12}) {
    for (const auto& [features, density] : {std::pair{2U, 1.0}, {50, 1}, {200, 0.05}}) {
      const std::string rows =
          libsvm_rows({.rows = 120, .features = features, .classes = classes, .density = density});
      all.push_back({table_of(rows), {}, classes == 0});
    }
  }
  all.push_back({table_of("a,b,y\n1,2,no\n3,1,yes\n0,0,no\n4,4,yes\n"), {}});
  return all;
}

void check_sheets(const Problem& problem, OptionValues options, Random& random) {
  options.insert(problem.options.begin(), problem.options.end());
  SCOPED_TRACE(testing::PrintToString(options));
  const Table& table = problem.table;
  Notes notes;
  const Pipeline pipeline = train({table, parse_options(options)}, notes).pipeline;
  SCOPED_TRACE(testing::Message() << pipeline.model.inputs() << " inputs, "
                                  << pipeline.model.outputs() << " outputs");
  const Predictions answers = predict_table(pipeline, table, std::nullopt, notes);
  for (int trial = 0; trial < 6; ++trial) {
    const auto row = static_cast<Row>(random.below(table.rows));
    Worksheet sheet;
    ASSERT_NO_THROW(sheet = explain_row(pipeline, {table, {row}}, notes));
    ASSERT_TRUE(is_laid_out(sheet));
    if (problem.regression) {
      const char* answer = sheet.find("prediction") ? "prediction" : "y_hat";
      EXPECT_NEAR(values_of(sheet, answer)[0], answers.values[row], 1e-3);
    }
    if (pipeline.kind->name != "perceptron") continue;
    const std::vector<std::string>& classes = pipeline.schema.target.classes;
    const std::string& label = classes[random.below(classes.size())];
    ASSERT_TRUE(is_laid_out(explain_row(pipeline, {table, {row}, {}, {label}}, notes)));
  }
  const size_t steps = pipeline.training->step;
  if (pipeline.kind->name == "logistic" || pipeline.kind->name == "linear" || steps == 0) return;
  notes.clear();
  for (const size_t step : {1 + random.below(steps), steps}) {
    ASSERT_NO_THROW(ASSERT_TRUE(is_laid_out(explain_step(pipeline, {table, step}, notes))));
  }
  EXPECT_EQ(text_of(notes), "");
}

TEST(KindsSheet, EveryFormulaMatchesTheLinearModels) {
  Random random = test_random(1);
  for (const Problem& problem : problems()) {
    if (problem.regression) {
      check_sheets(problem, {{"model", "linear"}, {"l1", "0.02"}}, random);
      continue;
    }
    check_sheets(problem, {{"model", "logistic"}, {"C", "100"}}, random);
    check_sheets(problem, {{"model", "perceptron"}, {"epochs", "9"}, {"lr", "0.3"}}, random);
  }
}

TEST(KindsSheet, EveryFormulaMatchesTheSvm) {
  Random random = test_random(2);
  size_t turn = 0;
  for (const Problem& problem : problems()) {
    const std::vector<OptionValues> variants{
        {{"C", "5"}},
        problem.regression ? OptionValues{{"nu", "0.3"}} : OptionValues{{"probability", "true"}},
        {{problem.options.empty() ? "one-class" : "refit", "true"}, {"nu", "0.3"}}};
    for (const KernelKind kernel : computed_kernels) {
      OptionValues options = variants[turn++ % variants.size()];
      options.insert({{"model", "svm"}, {"kernel", name_of(kernel)}});
      check_sheets(
          {problem.table, problem.options, problem.regression && !options.contains("one-class")},
          options, random);
    }
  }
}

TEST(KindsSheet, EveryFormulaMatchesASweepOfTheLinearSolver) {
  Random random = test_random(3);
  const Table table = table_of(libsvm_rows({.rows = 2200, .features = 600, .density = 0.01}));
  Notes notes;
  const Pipeline pipeline =
      train({table, parse_options({{"model", "svm"}, {"kernel", "linear"}, {"holdout", "0"}})},
            notes)
          .pipeline;
  for (const size_t step : {1 + random.below(500), pipeline.training->step})
    EXPECT_TRUE(is_laid_out(explain_step(pipeline, {table, step}, notes)));
}

}  // namespace
}  // namespace workings
