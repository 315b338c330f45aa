#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "support/errors.h"
#include "support/program.h"
#include "workings/workings.h"

namespace workings {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

class Api : public test::ProgramTest {
 protected:
  // The program's line for one row: the label, then the probabilities.
  std::vector<std::string> printed(const std::string& model, const std::string& row) const {
    folder.write("row.csv", row + "\n");
    return split(split(output("predict " + model + " row.csv --no-header --proba"), '\n')[1], ',');
  }
};

TEST_F(Api, AnswersAsTheProgramDoes) {
  for (const char* kind : {"mlp", "logistic", "forest"}) {
    output(std::string("train penguins.csv --target species -o m --model ") + kind);
    const Model model = Model::from_bytes(folder.read("m"));
    ASSERT_THAT(model.inputs(), testing::SizeIs(7));
    const std::vector<Field> row{" Dream ", 45.5, "17.3", double{NAN}, 3900.0, "", 2008.0};
    std::vector<float> probabilities(3);
    const std::vector<std::string> wanted = printed("m", "Dream,45.5,17.3,,3900,,2008");
    EXPECT_EQ(model.predict(row, probabilities).label, wanted[0]) << kind;
    for (size_t c = 0; c < 3; ++c)
      EXPECT_NEAR(probabilities[c], std::stod(wanted[c + 1]), 1e-6) << kind;
  }
}

TEST_F(Api, ComparesAsTheProgramDoes) {
  const Json wanted = json("compare iris.csv --models tree,logistic --cv 3 -o wanted.json");
  const Model model =
      Model::compare(folder.path("iris.csv"), {{"models", "tree,logistic"}, {"cv", "3"}});
  ASSERT_EQ(model.ranking().size(), 2);
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(model.ranking()[i].kind, wanted["models"][i]["model"].get<std::string>());
    EXPECT_EQ(model.ranking()[i].score, wanted["models"][i]["score"].get<double>());
    EXPECT_EQ(model.ranking()[i].options, wanted["models"][i]["options"].get<Options>());
  }
  EXPECT_EQ(model.note_codes(), wanted["note_codes"].get<std::vector<std::string>>());
  model.save(folder.path("found.json"));
  EXPECT_EQ(folder.read("found.json"), folder.read("wanted.json"));
  EXPECT_THROW(Model::compare(folder.path("iris.csv"), {{"epochs", "3"}}), std::invalid_argument);
}

TEST_F(Api, ExplainsAndEvaluatesAsTheProgramDoes) {
  output("train iris.csv --model tree -o m");
  const Model model = Model::load(folder.path("m"));
  const std::string iris = folder.path("iris.csv");
  output("explain m iris.csv --row 60 --lang zh -o row.html");
  EXPECT_EQ(model.explain(iris, 60, WorksheetFormat::html, {{"lang", "zh"}}),
            folder.read("row.html"));
  output("explain m iris.csv --step 2 -o step.json");
  EXPECT_EQ(model.explain_step(iris, 2, WorksheetFormat::json), folder.read("step.json"));
  const std::vector<Field> flower{6.7, 3.0, "5.9", 2.3};
  EXPECT_THAT(model.explain(flower, WorksheetFormat::text), testing::EndsWith(" = virginica\n"));
  EXPECT_THROW(model.explain(iris, 151, WorksheetFormat::json), std::runtime_error);
  EXPECT_EQ(model.evaluate(iris).at("accuracy"),
            json("eval m iris.csv")["metrics"]["accuracy"].get<double>());
}

TEST_F(Api, ReadsAWorkbook) {
  output("train iris.csv --model logistic -o m");
  output("predict m iris.csv --proba -o answers.xlsx");
  const std::string book = folder.path("answers.xlsx");
  const Model model = Model::train(book, {{"model", "tree"}, {"target", "prediction"}});
  const std::vector<std::string> wanted = split(output("predict m iris.csv"), '\n');
  const std::vector<Prediction> found = model.predict_file(book);
  ASSERT_EQ(found.size(), 150);
  for (size_t r = 0; r < found.size(); ++r) EXPECT_EQ(found[r].label, wanted[r + 1]);
}

TEST_F(Api, NumbersGoTheSameWayAloneInBlocksAndOnThreads) {
  const Model model = Model::train(folder.path("iris.csv"), {{"epochs", "20"}, {"threads", "1"}});
  EXPECT_THAT(model.notes(), testing::Contains(HasSubstr("the target is 'species'")));
  model.save(folder.path("m.json"));
  const std::vector<double> rows{5.1, 3.5, 1.4, 0.2, 6.7, NAN, 5.7, 2.3};
  std::vector<float> probabilities(6);
  const std::vector<Prediction> both = model.predict_rows(rows, probabilities);
  EXPECT_EQ(both[0].label, "setosa");
  EXPECT_NEAR(probabilities[5], std::stod(printed("m.json", "6.7,,5.7,2.3")[3]), 1e-6);
  std::vector<float> alone(3);
  auto other = std::async([&] { return model.predict(std::span(rows).last(4), alone).value; });
  EXPECT_EQ(model.predict(std::span(rows).first(4)).value, 0);
  EXPECT_EQ(other.get(), both[1].value);
  EXPECT_THAT(alone, testing::ElementsAreArray(std::span(probabilities).last(3)));
}

TEST_F(Api, TrainsOnNumbersInMemory) {
  // y = 2a − b + 1, where a only looks like the rows' numbers
  std::vector<double> rows;
  std::vector<double> targets;
  for (int a = 1; a <= 40; ++a) {
    rows.insert(rows.end(), {1.0 * a, 1.0 * (a % 7)});
    targets.push_back(2 * a - a % 7 + 1);
  }
  const Model model = Model::train(rows, targets, {{"model", "linear"}});
  EXPECT_THAT(model.inputs(), ElementsAre("1", "2"));
  EXPECT_TRUE(model.classes().empty());
  EXPECT_NEAR(model.predict(std::vector{100.0, 3.0}).value, 198, 1e-3);
}

TEST_F(Api, MistakesThrowStandardExceptions) {
  const std::string iris = folder.path("iris.csv");
  const Model model = Model::train(iris, {{"model", "svm"}});
  const std::vector<double> row{1, 2, 3, 4};
  std::vector<float> probabilities(3);
  const auto misuse = [](const auto& work) { return error_of<std::invalid_argument>(work); };
  EXPECT_THAT(misuse([&] { Model::train(iris, {{"colour", "red"}}); }), HasSubstr("no option"));
  EXPECT_THAT(misuse([&] { model.predict(std::span(row).first(3)); }), HasSubstr("expected 4"));
  EXPECT_THAT(misuse([&] { model.predict_rows(std::span(row).first(3)); }),
              HasSubstr("expected 4"));
  EXPECT_THAT(misuse([&] { model.predict(row, probabilities); }), HasSubstr("no probabilities"));
  EXPECT_THAT(misuse([&] { Model::train(row, std::span(row).first(3)); }), HasSubstr("3 rows"));
  EXPECT_THAT(misuse([&] { Model::train(row, row, {{"target", "1"}}); }), HasSubstr("'target'"));
  EXPECT_THAT(misuse([&] { Model::train(iris, {{"threads", "many"}}); }), HasSubstr("threads"));
  const auto fault = [](const auto& work) { return error_of<std::runtime_error>(work); };
  EXPECT_THAT(fault([&] { Model::load(iris); }), HasSubstr("not a model file"));
  EXPECT_THAT(fault([&] {
                model.predict(std::vector<Field>{1.0, "tall", 3.0, 4.0});
              }),
              HasSubstr("'tall' is not a number"));
  const Model unclipped = Model::train(iris, {{"scale", "zscore"}, {"epochs", "1"}});
  EXPECT_THAT(fault([&] {
                unclipped.predict(std::vector{1.0, 1e300, 3.0, 4.0});
              }),
              HasSubstr("large"));
}

TEST_F(Api, WildValuesAndMissingCodesAreHandledAsInAFile) {
  std::vector<double> rows;
  std::vector<double> targets;
  for (int r = 0; r < 200; ++r) {
    rows.insert(rows.end(), {r == 7 ? 1e7 : r / 2.0, 5, r % 9 == 0 ? -1.0 : r % 4});
    targets.push_back(1.5 * r);
  }
  const Model model = Model::train(rows, targets, {{"missing", "-1"}});
  const auto at = [&](double x, double same, double code) {
    return model.predict(std::vector{x, same, code}).value;
  };
  EXPECT_NEAR(at(80, 5, 1), 240, 10);
  EXPECT_EQ(at(80, 5000, 1), at(80, 5, 1));
  EXPECT_EQ(at(80, 5, -1), at(80, 5, NAN));
  EXPECT_EQ(at(1e7, 5, 1), at(NAN, 5, 1));
  EXPECT_NEAR(at(5000, 5, 1), 320, 30);
}

}  // namespace
}  // namespace workings
