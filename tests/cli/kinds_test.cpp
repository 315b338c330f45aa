#include <gmock/gmock.h>

#include "support/program.h"

namespace workings {
namespace {

using testing::HasSubstr;

using KindsCommands = test::ProgramTest;

TEST_F(KindsCommands, EachKindLearnsAndReportsItsCounts) {
  for (const auto& [kind, count] : {std::pair<std::string, const char*>{"svm", "support_vectors"},
                                    {"perceptron", "updates"},
                                    {"logistic", "iterations"}}) {
    Json trained = json("train penguins.csv --target species --test penguins.csv --model " + kind);
    EXPECT_GT(trained[count], 0);
    EXPECT_TRUE(trained["predict_seconds"].is_number());
    EXPECT_EQ(trained["stopped"], "converged");
    EXPECT_GT(trained["metrics"]["accuracy"], 0.98);
    EXPECT_EQ(json("eval penguins." + kind + ".safetensors penguins.csv")["metrics"],
              trained["metrics"]);
  }
}

TEST_F(KindsCommands, AFlagThatThePresetSetsCanBeTurnedOff) {
  const auto training = [&](const std::string& flag) {
    output("train iris.csv --preset tuned --epochs 5 -o m.json " + flag);
    return Json::parse(shell("cat m.json").out)["training"];
  };
  const Json plain = training("--average-weights=false");
  EXPECT_EQ(plain["options"]["average-weights"], "false");
  EXPECT_NE(plain["weights_hash"], training("")["weights_hash"]);
}

TEST_F(KindsCommands, TreesLearnFromRawCellsAndReportTheirCounts) {
  for (const auto& [kind, trees] : {std::pair<std::string, int>{"tree", 1},
                                    {"forest", 100},
                                    {"boost --preset textbook", 300}}) {
    Json trained = json("train penguins.csv --target species -o m --model " + kind);
    EXPECT_EQ(trained["trees"], trees);
    EXPECT_EQ(trained["features"], 7);
    EXPECT_EQ(trained.contains("out_of_bag"), kind == "forest");
    EXPECT_GT(trained["metrics"]["accuracy"], 0.92);
    EXPECT_THAT(output("predict m penguins.csv --proba"), HasSubstr("prediction,Adelie,"));
    EXPECT_THAT(output("explain m penguins.csv --row 1"), testing::EndsWith(" = Adelie\n"));
    EXPECT_THAT(output("explain m penguins.csv --row 200"), testing::EndsWith(" = Gentoo\n"));
  }
}

TEST_F(KindsCommands, KmeansNeedsNoTargetAndPredictsTheCluster) {
  folder.write("rows.csv", "a,b\n0,0\n0,1\n9,9\n9,8\n1,0\n");
  EXPECT_EQ(json("train rows.csv --model kmeans --clusters 2 -o m")["features"], 2);
  EXPECT_THAT(output("predict m rows.csv"),
              testing::AnyOf("prediction\n1\n1\n2\n2\n1\n", "prediction\n2\n2\n1\n1\n2\n"));
}

TEST_F(KindsCommands, GoingOnFromAModelTakesThatKindsOptions) {
  output("train iris.csv --model kan --epochs 1 -o kan");
  EXPECT_EQ(json("train iris.csv --from kan --grid 10 --epochs 1 -o finer")["model"], "kan");
  EXPECT_EQ(run("train iris.csv --from kan --tol 0.1").status, 2);
}

TEST_F(KindsCommands, OneClassNeedsNoTargetAndFindsOutliers) {
  Json trained =
      json("train iris.csv --model svm --one-class --nu 0.1 --drop species --holdout 0 -o m");
  EXPECT_EQ(trained["features"], 4);
  EXPECT_NEAR(trained["metrics"]["accuracy"].get<double>(), 0.9, 0.04);
  folder.write("new.csv", "5.8,3,4,1.3\n20,3,4,1.3\n");
  EXPECT_EQ(output("predict m new.csv"), "prediction\n1\n-1\n");
  EXPECT_THAT(output("explain m new.csv --row 1"), HasSubstr("prediction = 1, since"));
  EXPECT_THAT(output("explain m new.csv --row 2"), HasSubstr("prediction = -1, since"));
}

TEST_F(KindsCommands, EachNoteHasACode) {
  folder.write("rows.csv", "same,x,y\n1,1,a\n1,2,a\n1,8,b\n1,9,b\n1,5,\n");
  const Json trained = json("train rows.csv --model logistic --holdout 0 -o m");
  EXPECT_EQ(trained["note_codes"], Json({"target", "rows_skipped", "column_left_out"}));
  EXPECT_THAT(trained["notes"][2].get<std::string>(), HasSubstr("'same'"));
}

TEST_F(KindsCommands, ARefitShowsTheBaselineThatWasScored) {
  const auto baseline = [&](const std::string& more) {
    const std::string text =
        output("train penguins.csv --target body_mass_g --model linear -o m" + more);
    const size_t start = text.find("Baseline");
    return text.substr(start, text.find('\n', start) - start);
  };
  EXPECT_EQ(baseline(" --refit"), baseline(""));
}

TEST_F(KindsCommands, TheWrongKindForTheJobNamesTheRightOne) {
  const test::Outcome classes = run("train iris.csv --model linear");
  EXPECT_EQ(classes.status, 1);
  EXPECT_THAT(classes.err, HasSubstr("--model logistic"));
  const std::string amounts = "train penguins.csv --target body_mass_g --model logistic";
  EXPECT_THAT(run(amounts).err, HasSubstr("--model linear"));
  EXPECT_THAT(run(amounts + " --task classification").err, testing::Not(HasSubstr("--model")));
  output("train iris.csv --model svm -o m");
  EXPECT_THAT(run("predict m iris.csv --proba").err, HasSubstr("--probability"));
}

TEST_F(KindsCommands, ANuThatLeavesNoMarginIsToBeRaised) {
  folder.write("rows", "0 1:0\n1 1:1\n0 1:2\n1 1:3\n");
  EXPECT_THAT(run("train rows --model svm --kernel linear --nu 0.1").err, HasSubstr("raise --nu"));
  EXPECT_THAT(run("svm-train -s 1 -t 0 -n 0.1 rows").err, HasSubstr("raise -n"));
}

TEST_F(KindsCommands, ExportToLibsvmRefusesScalingAndItsAdviceWorks) {
  const std::string train = "train iris.csv --model svm --drop species -o m ";
  output(train);
  const test::Outcome refused = run("export m -o m.libsvm");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("--scale none"));
  EXPECT_FALSE(folder.has("m.libsvm"));
  output(train + "--scale none");
  output("export m -o m.libsvm");
  folder.write("row.csv", "5.8,3,4\n");
  EXPECT_EQ(output("predict m.libsvm row.csv"), output("predict m row.csv"));
}

}  // namespace
}  // namespace workings
