// The files of SVMs, perceptrons and linear models.
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "formats/model_file.h"
#include "support/errors.h"
#include "support/libsvm.h"
#include "support/tables.h"
#include "workflow/train.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(KindsFile, RoundTripsLoseNothing) {
  const std::pair<size_t, OptionValues> runs[] = {
      {2, {{"model", "svm"}, {"kernel", "sigmoid"}, {"coef0", "-1"}, {"probability", "true"}}},
      {4, {{"model", "svm"}, {"kernel", "poly"}, {"degree", "2"}, {"probability", "true"}}},
      {3, {{"model", "svm"}, {"kernel", "linear"}, {"nu", "0.4"}}},
      {2, {{"model", "svm"}, {"one-class", "true"}}},
      {0, {{"model", "svm"}, {"kernel", "exponential"}}},
      {0, {{"model", "svm"}, {"epsilon", "100"}}},  // no support vectors
      {3, {{"model", "perceptron"}}},
      {2, {{"model", "logistic"}}},
      {0, {{"model", "linear"}, {"l1", "0.01"}}}};
  for (const double density : {1.0, 0.1}) {
    for (const auto& [classes, values] : runs) {
      SCOPED_TRACE(testing::PrintToString(values));
      const Table table =
          table_of(libsvm_rows({.features = 30, .classes = classes, .density = density}));
      Notes notes;
      const Pipeline trained = train({table, parse_options(values)}, notes).pipeline;
      const Predictions expected = predictions_of(trained, table);
      for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
        const Pipeline loaded = read_model(write_model(trained, format), "m");
        const Predictions found = predictions_of(loaded, table);
        EXPECT_EQ(found.values, expected.values);
        for (const auto part : {&Predictions::scores, &Predictions::probabilities})
          EXPECT_TRUE(std::ranges::equal((found.*part).view().storage(),
                                         (expected.*part).view().storage()));
        EXPECT_EQ(write_model(loaded, ModelFormat::safetensors),
                  write_model(trained, ModelFormat::safetensors));
      }
    }
  }
}

constexpr const char* typed_svm = R"({"model": "svm", "kernel": "exponential", "gamma": 0.1,
    "vectors": [[1, 2, 1], [0, 4, 3]], "labels": [1, -1], "coefficients": [20, 10], "bias": -11})";

TEST(KindsFile, TypedModelsGiveHandWorkedValues) {
  // The two vectors are 3 apart.
  const Table rows = table_of("1,2,1\n0,4,3\n");
  const Pipeline svm = read_model(typed_svm, "m");
  EXPECT_THAT(svm.schema.target.classes, ElementsAre("-1", "1"));
  const Predictions answers = predictions_of(svm, rows);
  EXPECT_NEAR(answers.scores(0, 0), 20 - 10 * std::exp(-0.3) - 11, 1e-5);
  EXPECT_NEAR(answers.scores(1, 0), 20 * std::exp(-0.3) - 10 - 11, 1e-5);
  EXPECT_THAT(answers.values, ElementsAre(1, 0));

  const Pipeline logistic =
      read_model(R"({"model": "logistic", "weights": [[3, 0, -1]], "bias": [1]})", "m");
  EXPECT_NEAR(predictions_of(logistic, rows).probabilities(0, 1), 1 / (1 + std::exp(-3)), 1e-6);
}

TEST(KindsFile, ATypedSvmsFaultIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"labels": [1, 0]})", "labels: each label must be 1 or -1"},
      {R"({"coefficients": [1]})", "coefficients: expected 2 numbers, but found 1"},
      {R"({"vectors": [[1, 2, 1], [0]]})", "vectors[2]: expected 3 numbers"},
      {R"({"order": [0, 2]})", "order: expected each class's number once"},
      {R"({"sigmoids": [[1, 0], [1, 0]]})", "sigmoids: expected 2 numbers"},
      {R"({"width": 3, "vectors": {"starts": [0, 1, 2], "indices": [0, 3], "values": [1, 1]}})",
       "stay in range"}};
  for (const auto& [change, message] : cases) {
    Json model = Json::parse(typed_svm);
    model.update(Json::parse(change));
    const std::string text = model.dump();
    EXPECT_THAT(error_of([&] { read_model(text, "m"); }), HasSubstr(message));
  }
}

// Users keep their models: these files must load for good. See archive/README.md.
TEST(KindsFile, VersionOneStillGivesTheSameScores) {
  const std::string folder = source_path("tests/formats/archive/v1/");
  const Table rows = read_table(folder + "kinds_rows.txt");
  const Table expected = read_table(folder + "kinds_expected.csv");
  ASSERT_EQ(expected.columns.size(), 5);
  for (const Column& column : expected.columns) {
    for (const char* extension : {".safetensors", ".json"}) {
      const Matrix scores =
          predictions_of(load_model(folder + column.name() + extension), rows).scores;
      for (size_t r = 0; r < rows.rows; ++r)
        EXPECT_NEAR(scores(r, scores.cols() - 1), column.number(r), 1e-5) << column.name();
    }
  }
}

}  // namespace
}  // namespace workings
