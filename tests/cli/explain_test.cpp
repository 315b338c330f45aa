#include <gmock/gmock.h>

#include "support/program.h"

namespace workings {
namespace {

using testing::HasSubstr;

Json grid(const Json& sheet, const std::string& id) {
  for (const Json& found : sheet.at("grids")) {
    if (found["id"] == id) return found["values"];
  }
  return nullptr;
}

class Explain : public test::ProgramTest {
 protected:
  Explain() {
    folder.write("typed.json", R"({"model": "network", "layers": [
        {"type": "dense", "weights": [[1, -1], [2, 1]], "bias": [0, -1]}, {"type": "relu"},
        {"type": "dense", "weights": [[5, 2]]}]})");
  }
};

TEST_F(Explain, ATypedModelGivesTheNumbersWorkedByHand) {
  const Json sheet = json("explain typed.json --input 1,2 --label 4 --lr 0.125");
  const Json expected = Json::parse(R"({
      "x": [[1], [2]], "z1": [[-1], [3]], "a1": [[0], [3]], "y_hat": [[6]], "loss": [[2]],
      "dz2": [[2]], "dW2": [[0, 6]], "da1": [[10], [4]], "dz1": [[0], [4]], "db1": [[0], [4]],
      "dW1": [[0, 0], [4, 8]], "W1_new": [[1, -1], [1.5, 0]], "b1_new": [[0], [-1.5]]})");
  for (const auto& [id, values] : expected.items()) EXPECT_EQ(grid(sheet, id), values) << id;
  EXPECT_THAT(output("explain typed.json --input -1,2"),
              HasSubstr("z₁[2] = 2 × (−1) + 1 × 2 + (−1) × 1 = −1"));
}

TEST_F(Explain, ARowGoesFromItsRawCellsToWhatPredictGives) {
  output("train penguins.csv --target species --epochs 3 -o m");
  const Json predicted = json("predict m penguins.csv --proba");
  const Json sheet = json("explain m penguins.csv --row 4");
  EXPECT_EQ(sheet["complete"], false);
  EXPECT_EQ(grid(sheet, "raw")[0][0], "Torgersen");
  EXPECT_EQ(grid(sheet, "filled")[3], grid(sheet, "fill")[3]);
  EXPECT_EQ(grid(sheet, "prediction")[0][0], predicted["predictions"][3]);
  for (size_t c = 0; c < 3; ++c)
    EXPECT_EQ(grid(sheet, "y_hat")[c][0], predicted["probabilities"][3][c]);
  EXPECT_EQ(grid(json("explain m --input Torgersen,,,,,,2007"), "y_hat"), grid(sheet, "y_hat"));
  EXPECT_EQ(grid(json("explain m penguins.csv --row 4 --backprop"), "y"),
            Json::parse("[[1],[0],[0]]"));
}

TEST_F(Explain, ARegressionEndsInTheTargetsUnits) {
  output("train penguins.csv --target body_mass_g --epochs 3 -o m");
  EXPECT_EQ(grid(json("explain m penguins.csv --row 1"), "prediction")[0][0],
            json("predict m penguins.csv")["predictions"][0]);
}

TEST_F(Explain, SparseRowsAndHeaderlessFilesReplay) {
  folder.write("sparse", "1 1:4 3:2\n-1 2:1\n1 1:3\n-1 2:5 3:1\n");
  output("train sparse --scale minmax --hidden 2 --epochs 2 -o m");
  EXPECT_EQ(grid(json("explain m sparse --step 2"), "raw"),
            Json::parse("[[4,0,3,0], [0,1,0,5], [2,0,0,1]]"));
  folder.write("bars", "a|1\nb|2\na|0\nb|3\n");
  output("train bars --delimiter '|' --no-header --target 1 --hidden 0 --epochs 2 -o m");
  EXPECT_EQ(grid(json("explain m bars --step 1"), "label"), Json::parse(R"([["a","b","a","b"]])"));
}

TEST_F(Explain, AStepNeedsTheRunThatMadeTheModel) {
  output("train iris.csv --hidden 3 --epochs 2 -o first");
  output("train iris.csv --from first --epochs 1 --refit -o second");
  ASSERT_EQ(shell("sed '2,20s/^5/6/' iris.csv > other.csv").status, 0);
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"first other.csv --step 1", "these rows differ"},
           {"first penguins.csv --step 1", "the data that the model was trained on"},
           {"first iris.csv --step 9", "only 8 steps"},
           {"second iris.csv --step 1", "--from"},
           {"second iris.csv --step 1 --from second", "did not start from"},
           {"typed.json iris.csv --step 1", "no training to replay"}}) {
    const test::Outcome outcome = run("explain " + arguments + " -o sheet.html");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_FALSE(folder.has("sheet.html"));
  EXPECT_FALSE(json("explain second iris.csv --step 5 --from first").contains("notes"));
}

TEST_F(Explain, SaysSoWhenTheRunDoesNotReachTheSavedWeights) {
  output("train iris.csv --hidden 3 --epochs 2 -o m.json");
  Json model = Json::parse(folder.read("m.json"));
  model["layers"][0]["bias"][0] = 0.5;
  folder.write("m.json", model.dump());
  const Json sheet = json("explain m.json iris.csv --step 1");
  EXPECT_THAT(sheet["notes"].dump(), HasSubstr("could not be reproduced"));
  EXPECT_THAT(sheet["summary"].dump(), HasSubstr("could not be reproduced"));
}

TEST_F(Explain, BadRequestsAreNamed) {
  for (const auto& [arguments, status, message] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {"", 2, "say what to explain"},
           {"iris.csv --input 1,2", 2, "say what to explain"},
           {"iris.csv --row 0", 2, "counts from 1"},
           {"iris.csv --row 151", 1, "the last is 150"},
           {"--input 1,2 --lr 1", 2, "needs --label"},
           {"--input 1,2 -o sheet.doc", 2, ".html"},
           {"--input 1,2,3", 1, "expected 2 values"},
           {"--input 1,x", 1, "column 2: 'x' is not a number"},
           {"--input 1,2 --label big", 1, "'big' is not a number"}}) {
    const test::Outcome outcome = run("explain typed.json " + arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Explain, UsersTextCannotReachTheTerminalAsCodes) {
  folder.write("t.csv", "\"a\x1b[2J\",y\n1,\x1b[1mp\n2,q\n3,q\n");
  output("train t.csv --hidden 2 --epochs 1 -o m");
  const std::string text = output("explain m t.csv --row 1 --backprop");
  EXPECT_THAT(text, HasSubstr("[2J"));
  EXPECT_THAT(text, testing::Not(HasSubstr("\x1b")));
}

TEST_F(Explain, ASavedBoostedModelIsReplayedWithoutComplaint) {
  output("train iris.csv --model boost -o m");
  const Outcome outcome = run("explain m iris.csv --step 5");
  EXPECT_THAT(outcome.out, HasSubstr("in round 2"));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Explain, LessonsAreListedAndTranslated) {
  EXPECT_THAT(
      json("lesson")["lessons"].dump(),
      HasSubstr(R"({"name":"backprop","title":"Backpropagation","chapter":"Neural networks"})"));
  EXPECT_THAT(output("lesson backprop --lang zh"), HasSubstr("11. 梯度下降"));
  EXPECT_EQ(run("lesson nonesuch").status, 2);
}

}  // namespace
}  // namespace workings
