#include <gmock/gmock.h>

#include "base/strings.h"
#include "support/program.h"

namespace workings {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Commands = test::ProgramTest;

const std::string train_iris = "train iris.csv --hidden 4 --epochs 20 --lr 0.05 ";
constexpr const char* doubler =
    R"({"model": "network", "layers": [{"type": "dense", "weights": [[2]], "bias": [0.5]}]})";

TEST_F(Commands, TrainScoresAndSavesWithNoOptions) {
  const test::Outcome outcome = run("train penguins.csv --target species");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");  // no bar, since this is no terminal
  for (const char* words : {"344 rows", "on 69 held-out rows", "by always answering 'Adelie'",
                            "true ↓", "Saved penguins.mlp.safetensors, trained on 275 rows"}) {
    EXPECT_THAT(outcome.out, HasSubstr(words));
  }
  EXPECT_GT(json("eval penguins.mlp.safetensors penguins.csv")["metrics"]["accuracy"], 0.95);
}

TEST_F(Commands, JsonHasTheDocumentedKeys) {
  Json trained = json(train_iris + "--test iris.csv -o m.json");
  Json scored = json("eval m.json iris.csv");
  const Json shared{{"model", "mlp"}, {"task", "classification"}, {"rows", 150}, {"features", 4}};
  for (const auto& item : shared.items()) {
    EXPECT_EQ(trained[item.key()], item.value());
    EXPECT_EQ(scored[item.key()], item.value());
  }
  EXPECT_GT(trained["metrics"]["accuracy"], 0.9);
  EXPECT_EQ(trained["metrics"], scored["metrics"]);
  EXPECT_EQ(trained["epochs"], 20);
  EXPECT_EQ(trained["stopped"], "epochs");
  EXPECT_EQ(trained["trained_rows"], 150);
  EXPECT_TRUE(trained["fit_seconds"].is_number());

  Json regression = json(train_iris + "--target petal_width");
  EXPECT_EQ(regression["task"], "regression");
  EXPECT_GT(regression["metrics"]["r2"], 0.8);
  EXPECT_GT(regression["metrics"]["rmse"], 0);
  EXPECT_LT(regression["metrics"]["rmse"], regression["baseline"]["rmse"]);
}

TEST_F(Commands, InspectDescribesDataAndModels) {
  Json data = json("inspect penguins.csv");
  EXPECT_EQ(data["rows"], 344);
  std::vector<std::string> columns;
  for (Json& column : data["columns"]) {
    columns.push_back(Json::array({column["name"], column["type"], column["missing"]}).dump());
  }
  ASSERT_EQ(columns.size(), 8);
  EXPECT_EQ(columns[2], R"(["bill_length_mm","numeric",2])");
  EXPECT_EQ(columns[6], R"(["sex","categorical",11])");
  output(train_iris + "-o m.safetensors");
  EXPECT_THAT(output("inspect m.safetensors"), HasSubstr("4 → 4 relu → 3 softmax; 35 parameters"));
}

TEST_F(Commands, PredictGivesALinePerRowWithLabelsAsSpelt) {
  folder.write("t.csv", "x,y\n5,\"yes, sure\"\n-5,007\n4,\"yes, sure\"\n-4,007\n3,\"yes, sure\"\n");
  output("train t.csv --hidden 0 --lr 0.1 -o m.json");
  folder.write("new.csv", "x\n-9\n9\n");
  EXPECT_EQ(output("predict m.json new.csv"), "prediction\n007\n\"yes, sure\"\n");
  EXPECT_THAT(output("predict m.json new.csv --proba"),
              StartsWith("prediction,007,\"yes, sure\"\n007,"));
  Json answer = json("predict m.json new.csv --proba");
  EXPECT_EQ(answer["predictions"].dump(), R"(["007","yes, sure"])");
  EXPECT_GT(answer["probabilities"][1][1], 0.9);
}

TEST_F(Commands, TheExtensionPicksTheFormat) {
  folder.write("m.json", doubler);
  folder.write("x.csv", "3\n");
  output("export m.json -o m.safetensors");
  for (const std::string name : {"p.csv", "p.tsv", "p.json"}) {
    EXPECT_EQ(output("predict m.safetensors x.csv --scores -o " + name), "");
  }
  EXPECT_THAT(folder.read("m.safetensors").substr(8), StartsWith(R"({"__metadata__")"));
  EXPECT_EQ(folder.read("p.csv"), "prediction,score\n6.5,6.5\n");
  EXPECT_EQ(folder.read("p.tsv"), "prediction\tscore\n6.5\t6.5\n");
  EXPECT_EQ(Json::parse(folder.read("p.json"))["predictions"][0], 6.5);
}

TEST_F(Commands, PipesPathsAndLocalesHaveNoEffect) {
  output(train_iris + "-o a.json");
  const std::string options = " --hidden 4 --epochs 20 --lr 0.05 -o b.json";
  for (const std::string line :
       {"workings train - <iris.csv", "gzip <iris.csv | workings train -",
        "cp iris.csv '鸢尾 é.csv' && workings train '鸢尾 é.csv'",
        "LC_ALL=de_DE.UTF-8 workings train iris.csv", "workings train iris.csv --threads 1"}) {
    folder.write("b.json", "");
    EXPECT_EQ(shell(line + options).status, 0) << line;
    EXPECT_EQ(folder.read("b.json"), folder.read("a.json")) << line;
  }
  EXPECT_EQ(shell("gzip <a.json | workings predict - iris.csv").out,
            output("predict a.json iris.csv"));
}

TEST_F(Commands, SaysWhichTargetItAssumed) {
  EXPECT_EQ(run(train_iris).err,
            "note: the target is 'species', the last in the file; --target picks another\n");
  const test::Outcome bare = shell("tail -n +2 iris.csv | workings train - --epochs 1");
  EXPECT_THAT(bare.err, StartsWith("note: the target is column 5, the last in the file"));
  EXPECT_THAT(bare.out, HasSubstr("column 5: 3 classes"));
  const test::Outcome quiet = run(train_iris + "--quiet");
  EXPECT_EQ(quiet.out + quiet.err, "");
}

TEST_F(Commands, ATestFileWithNoHeaderKeepsItsFirstRow) {
  folder.write("t.csv", "red,yes\nblue,no\nred,yes\n");
  folder.write("test.csv", "red,yes\nblue,no\n");
  EXPECT_EQ(json("train t.csv --epochs 1 --test test.csv")["scored_rows"], 2);
}

TEST_F(Commands, TrainsOnIdxImages) {
  folder.write("images", "\0\0\x08\x02\0\0\0\x02\0\0\0\x02\xff\0\0\xff"s);
  folder.write("labels", "\0\0\x08\x01\0\0\0\x02\x07\x03"s);
  output("train images --labels labels --test images --test-labels labels --hidden 0 --lr 0.1");
  EXPECT_EQ(output("predict images.mlp.safetensors images"), "prediction\n7\n3\n");
  Json model = json("inspect images.mlp.safetensors");
  EXPECT_EQ(model["schema"]["numbered_inputs"]["spreads"][0], 255);
}

TEST_F(Commands, OneStepFromAModelTypedByHand) {
  // ŷ = 6.5 and y = 4.5, so the gradients are 2 · 3 and 2.
  folder.write("m.json", doubler);
  folder.write("t.csv", "y,x\n4.5,3\n");
  output("train t.csv --target y --from m.json --optimizer sgd --lr 0.25 --epochs 1 -o n.json");
  Json layer = Json::parse(folder.read("n.json"))["layers"][0];
  EXPECT_EQ(layer["weights"][0][0], 0.5);
  EXPECT_EQ(layer["bias"][0], 0);
  EXPECT_THAT(split(output("predict n.json t.csv"), '\n'), ElementsAre("prediction", "1.5", ""));
}

}  // namespace
}  // namespace workings
