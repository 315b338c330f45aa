// Details of what the commands report, which a wrong value would not otherwise disturb.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "support/program.h"

namespace workings {
namespace {

using Summaries = test::ProgramTest;

TEST_F(Summaries, AComparisonGivesEachModelsOwnSizeAndEachNoteOnce) {
  const Json found = json("compare iris.csv --models forest,logistic --cv 2 -o m");
  std::map<std::string, size_t> bytes;
  for (const Json& model : found["models"]) bytes[model["model"]] = model["bytes"];
  EXPECT_GT(bytes.at("forest"), 3 * bytes.at("logistic"));
  const auto codes = found["note_codes"].get<std::vector<std::string>>();
  EXPECT_EQ(std::ranges::count(codes, "target"), 1);
}

TEST_F(Summaries, ACandidateThatIsFarBehindIsNotTiedWithTheBest) {
  const Json found = json("train iris.csv --model tree --search max-depth=1,4 -o m")["search"];
  EXPECT_TRUE(found[0]["tied_with_best"].get<bool>());
  EXPECT_FALSE(found[1]["tied_with_best"].get<bool>());
}

TEST_F(Summaries, APositivePairwiseScoreFavoursTheClassThatIsNamedFirst) {
  output("train iris.csv --model svm -o m");
  const std::vector<std::string> lines = split(output("predict m iris.csv --scores"), '\n');
  EXPECT_EQ(split(lines[0], ',')[1], "setosa vs versicolor");
  EXPECT_EQ(split(lines[1], ',')[0], "setosa");
  EXPECT_GT(std::stod(split(lines[1], ',')[1]), 0);
}

TEST_F(Summaries, AReportsDiagnosisIsAlsoANote) {
  const Json found = json("train iris.csv --model tree --min-leaf 150 -o m --report r.html");
  EXPECT_EQ(found["diagnoses"], Json::array({"no_better_than_baseline"}));
  EXPECT_THAT(found["notes"].back().get<std::string>(), testing::HasSubstr("not clearly better"));
}

TEST_F(Summaries, AStepIsReplayedWithTheReadingOptionsOfTheTraining) {
  shell("sed 's/,/@/g' iris.csv > odd.csv");
  output("train odd.csv --delimiter @ --model tree -o m");
  EXPECT_THAT(output("explain m odd.csv --step 1"), testing::StartsWith("Training step 1\n"));
}

}  // namespace
}  // namespace workings
