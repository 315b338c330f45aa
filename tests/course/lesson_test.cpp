#include "course/lesson.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/sheets.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

auto to_four_decimals(const std::vector<double>& values) {
  return testing::Pointwise(testing::DoubleNear(5e-5), values);
}

TEST(Lesson, MlpGivesTheCoursesNumbers) {
  const Worksheet sheet = load_lesson("mlp");
  EXPECT_EQ(values_of(sheet, "z1")[0], -1);
  EXPECT_EQ(values_of(sheet, "a1")[0], 0);
  EXPECT_FALSE(sheet.find("b2"));
  EXPECT_THAT(values_of(sheet, "z3"), ElementsAre(3, 0, -2, 5, -5));
  EXPECT_THAT(values_of(sheet, "y_hat"), to_four_decimals({0.9526, 0.5, 0.1192, 0.9933, 0.0067}));
}

TEST(Lesson, BackpropGivesTheCoursesNumbers) {
  const Worksheet sheet = load_lesson("backprop");
  EXPECT_EQ(sheet.steps.size(), 13);
  EXPECT_THAT(values_of(sheet, "z1"), ElementsAre(-1, 3, 5, 3));
  EXPECT_THAT(values_of(sheet, "z2"), ElementsAre(2, 4));
  EXPECT_THAT(values_of(sheet, "z3"), ElementsAre(3, 3, -1));
  EXPECT_THAT(values_of(sheet, "y_hat"), to_four_decimals({0.4955, 0.4955, 0.0091}));
  EXPECT_THAT(values_of(sheet, "y_hat_rounded"), ElementsAre(0.5, 0.5, 0));
  EXPECT_THAT(values_of(sheet, "dz2"), ElementsAre(1, -1));
  EXPECT_THAT(values_of(sheet, "dz1"), ElementsAre(0, -2, 2, -1));
  EXPECT_THAT(values_of(sheet, "dW2"), ElementsAre(0, 3, 5, 3, 0, -3, -5, -3));
  EXPECT_THAT(values_of(sheet, "b1_new"), to_four_decimals({-5, 0.02, 0.98, -1.99}));
  EXPECT_THAT(values_of(sheet, "loss"), to_four_decimals({0.7023}));
  EXPECT_THAT(values_of(sheet, "loss_after"), to_four_decimals({0.0109}));
}

TEST(Lesson, PerceptronGivesTheCoursesNumbers) {
  const Worksheet sheet = load_lesson("perceptron");
  EXPECT_EQ(values_of(sheet, "y").size(), 11);  // a label for each update
  // An epoch ends where the flowers' numbers start again.
  std::string flowers;
  for (const Text& name : sheet[*sheet.find("x")].cols.names)
    flowers += name.in(Language::en).substr(6);
  EXPECT_EQ(flowers, " 1 52 58 2 42 54 58 42 58 42 58");
  EXPECT_THAT(values_of(sheet, "opening1_w5"), ElementsAre(3, -3));
  EXPECT_THAT(values_of(sheet, "w11"), to_four_decimals({0.39610, -0.29370}));
  EXPECT_THAT(values_of(sheet, "b11"), to_four_decimals({0.1}));
}

TEST(Lesson, SvmPredictionsGiveTheCoursesNumbers) {
  const Worksheet linear = load_lesson("svm-linear");
  EXPECT_THAT(values_of(linear, "K1"), ElementsAre(13, 25, 12, 15, 19, 27));
  EXPECT_THAT(values_of(linear, "K2"), ElementsAre(4, 7, 3, 4, 8, 8));
  EXPECT_THAT(values_of(linear, "score"), ElementsAre(17, 9));
  EXPECT_THAT(values_of(load_lesson("svm-rbf"), "score"), to_four_decimals({-3.9489, 3.0764}));

  // The conclusion quotes the Gaussian kernel's scores.
  Json lesson = Json::parse(read_file(source_path("lessons/svm-rbf.json")));
  lesson["model"]["kernel"] = "rbf";
  lesson.erase("steps");
  EXPECT_THAT(values_of(load_lesson(TempFolder().write("gauss.json", lesson.dump())), "score"),
              to_four_decimals({-10.2199, 11.3283}));
}

TEST(Lesson, SvmTrainingGivesTheCoursesNumbers) {
  const Worksheet sheet = load_lesson("svm-training");
  EXPECT_THAT(values_of(sheet, "training_a"), to_four_decimals({1, 0, 2, 3, 0, 0}));
  EXPECT_THAT(values_of(sheet, "training_w"), to_four_decimals({1, -1, -2}));
  EXPECT_THAT(values_of(sheet, "training_b"), to_four_decimals({4}));
  EXPECT_THAT(values_of(sheet, "score"), to_four_decimals({-4, 2}));
}

// Each worked out by hand; the conclusions quote them.
TEST(Lesson, DeepNetworksGiveHandWorkedNumbers) {
  EXPECT_THAT(values_of(load_lesson("batch-norm"), "a1"),
              to_four_decimals({0, 1, 3, 9, 0, 3, 0, 3}));
  EXPECT_THAT(values_of(load_lesson("dropout"), "kept1"), ElementsAre(0, 8, 6, 0));
  EXPECT_THAT(values_of(load_lesson("skip-connections"), "dz1"), to_four_decimals({12, 11}));
  EXPECT_THAT(values_of(load_lesson("pretraining"), "h"), to_four_decimals({0.8808, 0.2689}));
  EXPECT_THAT(values_of(load_lesson("convolution"), "opening1_pooled1"), ElementsAre(3, 0, 2, 0));
  EXPECT_THAT(values_of(load_lesson("convolution"), "opening2_z1"),
              ElementsAre(-4, 4, 0, -6, 5, 1, -4, 3, 1));
  // Half-way along an interval, the three quadratic splines are ⅛, ¾ and ⅛.
  EXPECT_THAT(values_of(load_lesson("mlp-vs-kan"), "y_hat"), to_four_decimals({6 + 1}));
  // Experts 1 and 3 answer 10 and −4, and their chances are e² and e over 10.6106.
  EXPECT_THAT(values_of(load_lesson("moe"), "y_hat"), to_four_decimals({5.9391}));
}

TEST(Lesson, TreesAndKmeansGiveHandWorkedNumbers) {
  const Worksheet tree = load_lesson("tree");
  // ½ less ⅝ × 0.32 for the distance, and less ⅜ × 4/9 + ⅝ × 0.48 for the weather.
  EXPECT_THAT(values_of(tree, "training_gains"), to_four_decimals({0.3, 1.0 / 30}));
  EXPECT_THAT(values_of(tree, "y_hat"), ElementsAre(1, 0));
  EXPECT_THAT(values_of(load_lesson("forest"), "y_hat"), to_four_decimals({2.0 / 3, 1.0 / 3}));
  const Worksheet kmeans = load_lesson("kmeans");
  EXPECT_THAT(values_of(kmeans, "centres1_new"), ElementsAre(3, 2.75, 9, 5));
  EXPECT_THAT(values_of(kmeans, "centres2_new"), ElementsAre(2, 2, 8, 5));
  EXPECT_EQ(values_of(kmeans, "cluster3"), values_of(kmeans, "cluster2"));
}

TEST(Lesson, PartsGiveHandWorkedNumbers) {
  EXPECT_THAT(values_of(load_lesson("history"), "part2_y_hat"), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(values_of(load_lesson("xor"), "part2_y_hat"), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(values_of(load_lesson("approximation"), "part1_y_hat"), ElementsAre(0, 1, 4, 9, 16));
  const Worksheet activations = load_lesson("activations");
  EXPECT_THAT(values_of(activations, "part2_dW1"), to_four_decimals({0.5946, 0.2497, 0.00587}));
  EXPECT_THAT(values_of(activations, "part4_dW1"), ElementsAre(4, 0));
  EXPECT_THAT(values_of(load_lesson("optimizers"), "part2_W1_new"), to_four_decimals({0.9, 1.9}));
  EXPECT_THAT(values_of(load_lesson("initialization"), "part1_dW1"), ElementsAre(2, 4, 2, 4));
  const Worksheet scaling = load_lesson("scaling");
  EXPECT_THAT(values_of(scaling, "part1_features"),
              to_four_decimals({-1.4, -0.2, 0.2, 1.4, -1, 1, -1, 1}));
  EXPECT_THAT(values_of(scaling, "part2_features"),
              to_four_decimals({0, 0.25, 0.75, 1, 0, 1, 0.2, 0.8}));
  const Worksheet penalties = load_lesson("regularization");
  EXPECT_THAT(values_of(penalties, "part1_W1_new"), to_four_decimals({3.6, -1.8, 0.18}));
  EXPECT_THAT(values_of(penalties, "part2_W1_new"), to_four_decimals({3.7, -1.7, 0}));
}

TEST(Lesson, FittingAndScoringGiveHandWorkedNumbers) {
  const Worksheet line = load_lesson("linear-regression");
  EXPECT_THAT(values_of(line, "risk_before"), to_four_decimals({4.75}));
  EXPECT_THAT(values_of(line, "risk_after"),
              testing::Pointwise(testing::DoubleNear(1e-5), {0.495}));
  EXPECT_THAT(values_of(load_lesson("loss-functions"), "part1_loss"), ElementsAre(0.5, 0, 0.5, 50));
  EXPECT_THAT(values_of(load_lesson("mini-batch"), "part2_dW1"), ElementsAre(-3.5));
  const Worksheet metrics = load_lesson("metrics");
  EXPECT_THAT(values_of(metrics, "confusion"), ElementsAre(3, 1, 2, 4));
  // Of the 4 × 6 pairs, the positive sample outranks the negative one in 6 + 6 + 5 + 4.
  EXPECT_THAT(values_of(metrics, "auc"), to_four_decimals({21.0 / 24}));
  EXPECT_THAT(values_of(load_lesson("gradient-boosting"), "F_new2"),
              to_four_decimals({5, 8.6, 8.6, 12.6, 12.6, 12.6}));
}

TEST(Lesson, NamesOfTheDataAreShownInEachLanguage) {
  const Worksheet sheet = load_lesson("logistic");
  const Text name = sheet[*sheet.find("x")].rows.names.at(1);
  EXPECT_EQ(name.in(Language::en), "classes missed");
  EXPECT_EQ(name.in(Language::zh), "缺课次数");
  EXPECT_EQ(sheet[*sheet.find("prediction")].cells[0].choices->at(1).in(Language::zh), "及格");
  const Worksheet forest = load_lesson("forest");
  EXPECT_EQ(forest[*forest.find("value1_1")].cells[0].choices,
            forest[*forest.find("x")].cells[1].choices);
  const Plot& tree = std::get<Plot>(forest.sections[2].bands[0][0].content);
  const auto is_root = [](const Annotation& tag) {
    return tag.text.in(Language::zh) == "天气 ∈ {晴}";
  };
  EXPECT_TRUE(std::ranges::any_of(tree.annotations, is_root));
}

TEST(Lesson, AConclusionLooksWhereItIsTold) {
  const Worksheet sheet = load_lesson("kmeans");
  EXPECT_EQ(sheet.sections[sheet.section_of(sheet.steps.back())].title.in(Language::en),
            "Iteration 3");
}

// These files stand for those that teachers have written: add to them, but never change one.
TEST(Lesson, ArchivedFilesStillOpen) {
  const Worksheet sheet = load_lesson(source_path("tests/course/archive/v1/backprop.json"));
  EXPECT_EQ(sheet.steps.size(), 11);
  EXPECT_THAT(values_of(sheet, "dz1"), ElementsAre(0, -2, 2, -1));
  const Worksheet parts = load_lesson(source_path("tests/course/archive/v1/optimizers.json"));
  EXPECT_EQ(parts.steps.size(), 10);
  EXPECT_THAT(values_of(parts, "part2_W1_new"), to_four_decimals({0.9, 1.9}));
}

TEST(Lesson, AFiguresFaultNamesItsPartOnce) {
  const TempFolder folder;
  const auto fault_with = [&](const char* pointer, const Json& value) {
    Json lesson = Json::parse(read_file(source_path("lessons/bias-variance.json")));
    lesson[Json::json_pointer(pointer)] = value;
    const std::string path = folder.write("mine.json", lesson.dump());
    return error_of([&] { load_lesson(path); }).substr(path.size());
  };
  EXPECT_EQ(fault_with("/parts/0/slider/option", "gama"), ": parts[1]: there is no option 'gama'");
  EXPECT_THAT(fault_with("/parts/1/sets", 1U), testing::StartsWith(": parts[2].sets: "));
}

TEST(Lesson, ACopyCanBeChangedAndItsFaultsAreNamed) {
  const TempFolder folder;
  const auto changed = [&](const char* pointer, const Json& value) {
    Json lesson = Json::parse(read_file(source_path("lessons/mlp.json")));
    lesson[Json::json_pointer(pointer)] = value;
    return load_lesson(folder.write("mine.json", lesson.dump()));
  };
  EXPECT_THAT(values_of(changed("/input", "0,5,1"), "z1"), ElementsAre(5, 1, 6, -5));
  EXPECT_THAT(error_of([&] { changed("/steps/1/grids/0", "zz"); }),
              HasSubstr("steps[2].grids[1]: 'zz' is not one of x, W1"));
  EXPECT_THAT(error_of([&] { changed("/steps/1/grids/0", "z2"); }), HasSubstr("needs 'a1'"));
  EXPECT_THAT(error_of([&] { changed("/terms/0", "zz"); }), HasSubstr("no term 'zz'"));
  EXPECT_THAT(error_of([&] { changed("/steps/0/formulas/0", "zz"); }),
              HasSubstr("'zz' is not one"));
  EXPECT_THAT(error_of([&] { changed("/try/set/0/grid", "z1"); }), HasSubstr("only a given"));
  EXPECT_THAT(error_of([&] { changed("/try/set/0/row", 0); }), HasSubstr("no such cell"));
  EXPECT_THAT(error_of([&] {
                changed("/steps/1/example", {{"grid", "z2"}});
              }),
              HasSubstr("does not work that cell"));
  EXPECT_THAT(error_of([&] { changed("/format_version", 99); }), HasSubstr("upgrade"));
}

}  // namespace
}  // namespace workings
