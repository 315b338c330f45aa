// What `predict` adds to its predictions.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/program.h"
#include "support/tables.h"

namespace workings {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

using Predict = test::ProgramTest;

TEST_F(Predict, CopiesIdentifiersAsTheyAreSpelt) {
  const auto line = [](int r) {
    return fmt::format("{}.50,{:05},{}", r, r, r % 2 == 0 ? "=1+1" : "NA");
  };
  folder.write("t.csv", test::lines_of("x,key,note,y", 6000,
                                       [&](int r) { return line(r) + (r < 99 ? ",a" : ",b"); }));
  output("train t.csv --model tree --drop key,note -o m");
  const std::string csv = output("predict m t.csv --id x,key,3 --name y");
  EXPECT_THAT(csv, StartsWith("x,key,note,y\n0.50,00000,'=1+1,a\n1.50,00001,NA,a\n"));
  EXPECT_THAT(csv, testing::EndsWith("\n5999.50,05999,NA,b\n"));
  EXPECT_EQ(json("predict m t.csv --id note")["ids"]["note"][0], "=1+1");
  EXPECT_THAT(run("predict m t.csv --id nothing").err, HasSubstr("'nothing'"));
}

TEST_F(Predict, AddsIntervalsWhereTheModelHasThem) {
  const std::string train = "train penguins.csv --target body_mass_g --model linear -o m";
  output(train);
  EXPECT_THAT(output("predict m penguins.csv --interval 0.9 --id island"),
              StartsWith("island,prediction,low,high\nTorgersen,"));
  const Json narrow = json("predict m penguins.csv --interval 0.5");
  const Json wide = json("predict m penguins.csv --interval 0.9");
  EXPECT_LT(wide["low"][0], narrow["low"][0]);
  EXPECT_LT(narrow["low"][0], narrow["predictions"][0]);
  EXPECT_LT(narrow["high"][0], wide["high"][0]);
  EXPECT_THAT(run("predict m penguins.csv --interval 90").err, HasSubstr("between 0 and 1"));
  EXPECT_THAT(run("predict m penguins.csv --interval 0.995").err, HasSubstr("--cv"));
  output(train + " --cv 5");
  output("predict m penguins.csv --interval 0.995");
  output(train + " --holdout 0");
  EXPECT_THAT(run("predict m penguins.csv --interval 0.9").err, HasSubstr("held-out rows"));
  output("train iris.csv --model tree -o m");
  EXPECT_THAT(run("predict m iris.csv --interval 0.9").err, HasSubstr("needs a regression"));
}

TEST_F(Predict, AddsContributionsThatAddUpToTheAnswer) {
  for (const auto& [kind, units] : {std::pair<std::string, std::string>{"forest", "probability"},
                                    {"logistic", "score"},
                                    {"mlp --epochs 5", "probability"}}) {
    output("train iris.csv -o m --model " + kind);
    const Json found = json("predict m iris.csv --contributions " +
                            std::string(units == "score" ? "--scores" : "--proba"));
    EXPECT_EQ(found["units"], units);
    for (size_t r = 0; r < 150; r += 7) {
      double sum = found["base"][r];
      for (const Json& part : found["contributions"][r]) sum += part.get<double>();
      EXPECT_NEAR(sum, found["explained"][r], 1e-12);
      const Json& outputs = found[units == "score" ? "scores" : "probabilities"][r];
      EXPECT_NEAR(sum, *std::ranges::max_element(outputs), 1e-5);
    }
  }
  output("train penguins.csv --target body_mass_g --model linear --drop year,sex -o m");
  EXPECT_THAT(
      output("predict m penguins.csv --contributions --id year"),
      StartsWith(
          "year,prediction,base,species,island,bill_length_mm,bill_depth_mm,flipper_length_mm\n"));
}

TEST_F(Predict, TakesTheBackgroundOfAModelOfFormat1FromItsData) {
  const std::string archive = test::source_path("tests/formats/archive/v1/");
  const std::string both = archive + "classifier.safetensors " + archive + "rows.csv";
  const test::Outcome outcome = run("predict " + both + " --contributions --json");
  EXPECT_THAT(outcome.err, HasSubstr("are the background"));
  const Json sheet = json("explain " + both + " --row 2");
  ASSERT_EQ(sheet["grids"][0]["id"], "base");
  EXPECT_EQ(sheet["grids"][0]["values"][0][0], Json::parse(outcome.out)["base"][1]);
  shell("head -2 " + archive + "rows.csv > one.csv");
  EXPECT_THAT(run("predict " + archive + "classifier.safetensors one.csv --contributions").err,
              HasSubstr("need several rows"));
  EXPECT_THAT(output("explain " + archive + "classifier.safetensors one.csv --row 1"),
              testing::Not(HasSubstr("base value")));
}

}  // namespace
}  // namespace workings
