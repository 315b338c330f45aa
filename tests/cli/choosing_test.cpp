#include <gmock/gmock.h>

#include "support/program.h"
#include "support/tables.h"

namespace workings {
namespace {

using testing::HasSubstr;

using Choosing = test::ProgramTest;

TEST_F(Choosing, CompareRanksAndSavesTheBestTrainedOnAllRows) {
  Json found = json("compare iris.csv --models tree,svm,logistic");
  ASSERT_EQ(found["models"].size(), 3);
  EXPECT_EQ(found["best"], found["models"][0]["model"]);
  EXPECT_LE(found["models"][1]["score"], found["models"][2]["score"]);
  EXPECT_GT(found["models"][0]["bytes"], 500);
  EXPECT_NEAR(found["metrics"]["log_loss"].get<double>(), found["models"][0]["score"].get<double>(),
              1e-12);
  EXPECT_EQ(json("inspect " + found["output"].get<std::string>())["training"]["rows"], 150);
  EXPECT_THAT(output("compare iris.csv --models tree,svm"), HasSubstr("cannot be told apart"));
  EXPECT_THAT(output("compare iris.csv --budget 0"),
              HasSubstr("untried, starting with --model boost"));
}

TEST_F(Choosing, AnEnsembleIsAModelLikeAnyOther) {
  const std::string command = "compare penguins.csv --target sex --models logistic,forest,ensemble";
  Json found = json(command + " --report r.html");
  ASSERT_EQ(found["best"], "ensemble");
  EXPECT_EQ(found["output"], "penguins.ensemble.safetensors");
  EXPECT_EQ(found["metrics"]["log_loss"], found["models"][0]["score"]);
  double total = 0;
  for (const Json& member : found["members"]) total += member["weight"].get<double>();
  EXPECT_NEAR(total, 1, 1e-12);
  EXPECT_THAT(output(command + " -o m"), HasSubstr("One model"));
  EXPECT_GT(json("eval m penguins.csv")["metrics"]["accuracy"], 0.9);
  EXPECT_THAT(output("explain m penguins.csv --row 1"), HasSubstr("Blend the members"));
  EXPECT_THAT(output("explain m penguins.csv --row 1 --member 2.5"), HasSubstr("model 5 of 5"));
  for (const char* wrong :
       {"--row 1 --member 9", "--row 1 --member 1.6", "--step 1", "--row 1 --backprop"})
    EXPECT_EQ(run(std::string("explain m penguins.csv ") + wrong).status, 2) << wrong;

  // The options that `inspect` prints are a command line that builds it again.
  shell(
      "eval workings train penguins.csv -o again $(workings inspect m | sed -n 's/^Options *//p')");
  EXPECT_EQ(json("inspect again")["training"], json("inspect m")["training"]);
}

TEST_F(Choosing, TrainBuildsAnEnsembleOnRequest) {
  Json members = json("train iris.csv --members 3");
  EXPECT_EQ(members["model"], "ensemble");
  EXPECT_EQ(members["scored_on"], "folds");
  EXPECT_GT(members["metrics"]["accuracy"], 0.9);
  Json held = json(
      "train iris.csv --model ensemble --models tree,logistic --cv 3 --holdout 0.2 --report "
      "r.html");
  EXPECT_EQ(held["scored_rows"], 30);
  EXPECT_EQ(held["trained_rows"], 120);
  for (const char* wrong : {"--members 3 --cv 3", "--model ensemble --search budget=1,2",
                            "--model ensemble --candidates '--leaves 3'",
                            "--model ensemble --candidates '--model ensemble'",
                            "--model ensemble --candidates '--model tree --drop 1'", "--budget 3"})
    EXPECT_EQ(run(std::string("train iris.csv -o m ") + wrong).status, 2) << wrong;
}

TEST_F(Choosing, TestRowsPlayNoPartInTheChoice) {
  shell("sed 's/setosa/virginica/' iris.csv > wrong.csv");
  for (const std::string command :
       {"compare iris.csv --models tree,svm", "train iris.csv --model svm --search C=0.01,1,100"}) {
    EXPECT_GT(json(command + " --test iris.csv -o one")["metrics"]["accuracy"], 0.9);
    EXPECT_LT(json(command + " --test wrong.csv -o other")["metrics"]["accuracy"], 0.7);
    EXPECT_EQ(shell("cmp one other").status, 0);
  }
}

TEST_F(Choosing, ASearchSavesWhatItsBestOptionsWouldTrain) {
  Json found =
      json("train iris.csv --model svm --search C=0.001,10 --search gamma=100,scale -o found");
  EXPECT_EQ(found["search"].size(), 4);
  EXPECT_EQ(found["search"][0]["options"], (Json{{"C", "10"}, {"gamma", "scale"}}));
  EXPECT_EQ(found["scored_on"], "holdout");
  output("train iris.csv --model svm --C 10 -o plain");
  EXPECT_EQ(shell("cmp found plain").status, 0);
}

TEST_F(Choosing, FoldsScoreEveryRowAlikeOnAnyThreads) {
  Json one = json("train penguins.csv --target body_mass_g --epochs 2 --cv 3 --threads 1");
  EXPECT_EQ(one["scored_on"], "folds");
  EXPECT_EQ(one["scored_rows"], 342);
  EXPECT_EQ(one["trained_rows"], 342);
  EXPECT_EQ(one["cv"], json("train penguins.csv --target body_mass_g --epochs 2 --cv 3")["cv"]);
}

TEST_F(Choosing, AScoreIsNotMadeOutToSayMoreThanItDoes) {
  EXPECT_THAT(output("compare iris.csv --budget 0"), HasSubstr("had no rival"));
  EXPECT_THAT(output("train iris.csv --model logistic --class-weight balanced"),
              HasSubstr("guessing gets 33.3%"));
  output("train iris.csv --epochs 1 -o start");
  EXPECT_THAT(run("train iris.csv --from start --epochs 1 --cv 2").err, HasSubstr("optimistic"));
  EXPECT_FALSE(
      json("train iris.csv --model kmeans --target 1")["metrics"].contains("adjusted_rand"));
}

TEST_F(Choosing, AGoodModelIsNotDoubtedForRareClassesOrForASmallFold) {
  folder.write("rare.csv", test::lines_of("x,y", 112, [](int r) {
                 return r < 100 ? std::to_string(r) + (r < 50 ? ",low" : ",high")
                                : "20,rare" + std::to_string(r % 3);
               }));
  for (const std::string command :
       {"train rare.csv --model tree", "compare iris.csv --models tree --cv 50"})
    EXPECT_EQ(json(command + " --report r.html")["diagnoses"], Json::array()) << command;
}

TEST_F(Choosing, LargeNumbersThatLieCloseAreToldApart) {
  folder.write("times.csv", test::lines_of("start,end", 40, [](int r) {
                 return std::to_string(1'700'000'000 + 2000 * r) + "," +
                        std::to_string(1'700'000'500 + 2000 * r);
               }));
  output("train times.csv --model tree --report r.html -o m");
  EXPECT_THAT(output("explain m times.csv --row 2"), HasSubstr("since 1.700002e9 ≤ 1.7000"));
  EXPECT_EQ(shell("grep -q '\"1.7000[0-9]*e9' r.html").status, 0);
}

TEST_F(Choosing, BadUsageIsRefusedBeforeAnyWork) {
  for (const char* arguments : {"train iris.csv --cv 1", "train iris.csv --model kmeans --cv 3",
                                "train iris.csv --search seed=1,2", "train iris.csv --report r.pdf",
                                "compare iris.csv --models linear",
                                "compare iris.csv --budget soon", "compare iris.csv --hidden 3"}) {
    EXPECT_EQ(run(std::string(arguments) + " -o m").status, 2) << arguments;
  }
  EXPECT_THAT(run("train iris.csv --cv 200 -o m").err, HasSubstr("lower --cv"));
  EXPECT_FALSE(folder.has("m"));
}

TEST_F(Choosing, EveryKindAndShapeOfDataGetsAReport) {
  folder.write("line.csv", "x,y\n1,2.5\n2,4.1\n3,6.2\n4,7.7\n5,10.5\n");
  folder.write("flat.csv", "k,x,y\na,1,p\na,1,q\na,1,p\na,1,p\n");
  folder.write("sparse", "1 1:1 9:2\n-1 2:1\n1 1:2\n-1 3:1 9:1\n");
  std::vector<std::string> runs{"iris.csv --model svm --one-class --drop species",
                                "iris.csv --model cnn --image 2x2 --epochs 2",
                                "penguins.csv --target species --model svm --probability --refit",
                                "iris.csv --model linear --target 1 --cv 2",
                                "penguins.csv --model kmeans",
                                "iris.csv --model logistic --drop 1,2,3",
                                "iris.csv --model perceptron --test iris.csv"};
  for (const std::string kind : {"mlp --epochs 2", "kan --epochs 2", "moe --epochs 2 --hidden 4",
                                 "svm", "tree", "forest --trees 3", "boost --trees 3"}) {
    for (const char* data : {"line.csv", "flat.csv", "sparse", "penguins.csv --target sex"})
      runs.push_back(data + (" --model " + kind));
  }
  for (const std::string& arguments : runs) {
    const test::Outcome outcome =
        shell("rm -f r.html; workings train " + arguments +
              " --report r.html -o m && grep -c '\"What it does\"' r.html");
    EXPECT_EQ(outcome.status, 0) << arguments << '\n' << outcome.err;
  }
}

}  // namespace
}  // namespace workings
