// The files of trees and of k-means.
#include "support/trees.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/model_file.h"
#include "support/archive.h"
#include "support/errors.h"
#include "support/reference.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(TreesFile, SurvivesARoundTrip) {
  for (const size_t classes : {0, 2, 4}) {
    Random random = test_random(classes);
    const Table table = table_of(mixed_csv({100, classes, 6, 0.1}, random));
    for (const OptionValues& values :
         std::vector<OptionValues>{{{"model", "tree"}},
                                   {{"model", "forest"}, {"trees", "3"}},
                                   {{"model", "boost"}, {"trees", "3"}},
                                   {{"model", "kmeans"}}}) {
      const Pipeline pipeline = train_on(table, values, classes).pipeline;
      for (const ModelFormat format : {ModelFormat::safetensors, ModelFormat::json}) {
        const Pipeline loaded = read_model(write_model(pipeline, format), "m");
        EXPECT_EQ(loaded.model.weights_hash(), pipeline.model.weights_hash());
        EXPECT_EQ(predictions_of(loaded, table).values, predictions_of(pipeline, table).values);
        EXPECT_EQ(write_model(loaded, ModelFormat::json), write_model(pipeline, ModelFormat::json));
      }
    }
  }
}

constexpr const char* typed_tree = R"({"model": "tree", "inputs": 2, "classes": 0,
  "kinds": [1, 0, 2, 0, 0], "rows": [9, 4, 5, 2, 3], "features": [0, 1], "thresholds": [2.5, 0],
  "outputs": [1, 0, 1, 0, 1, 0], "values": [10, 20, 30]})";

TEST(TreesFile, TypedModelsGiveHandWorkedAnswers) {
  EXPECT_THAT(
      predictions_of(read_model(typed_tree, "m"), table_of("2.5,9\n3,0\n3,1\n,1\n3,\n")).values,
      ElementsAre(10, 20, 30, 30, 20));
  const Pipeline kmeans = read_model(R"({"model": "kmeans", "centres": [[0, 0], [3, 4]]})", "m");
  const Predictions found = predictions_of(kmeans, table_of("3,3\n"));
  EXPECT_EQ(format_prediction(kmeans.schema.target, found.values[0]), "2");
  EXPECT_EQ(found.scores(0, 0), 18);
}

TEST(TreesFile, FaultsAreNamedWithTheirPlace) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"kinds": [1, 0, 2, 0]})", "kinds: the list ends before"},
      {R"({"kinds": [1, 0, 7, 0, 0]})", "kinds: expected a whole number from 0 to 4"},
      {R"({"features": [0, 2]})", "features: expected a whole number from 0 to 1"},
      {R"({"features": [0, -1]})", "features: expected a whole number from 0 to 1"},
      {R"({"outputs": [1, 0, 1, 0, 1, 1]})", "outputs: expected a whole number from 0 to 0"},
      {R"({"values": [10, 20, 30, 40]})", "values: expected 3 numbers, but found 4"},
      {R"({"thresholds": null})", "'thresholds'"},
      {R"({"kinds": [1, 0, 3, 0, 0], "thresholds": [1], "levels": [1, 0]})", "type of input 2"},
      {R"({"classes": 1})", "classes: expected 0 for regression"},
      {R"({"model": "boost", "start": [1, 2]})", "start: expected 1 number"}};
  for (const auto& fault : cases) {
    Json model = Json::parse(typed_tree);
    model.merge_patch(Json::parse(fault.first));
    EXPECT_THAT(error_of([&] { read_model(model.dump(), "m"); }), HasSubstr(fault.second));
  }
}

// Users keep their models: these files must load for good. See archive/README.md.
TEST(TreesFile, VersionOneStillGivesTheSameScores) { expect_archived_scores("trees", 4); }

}  // namespace
}  // namespace workings
