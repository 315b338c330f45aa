#include "course/marking.h"

#include <gmock/gmock.h>

#include "course/lesson.h"
#include "support/answers.h"

namespace workings {
namespace {

using namespace test;
using enum Verdict;
using testing::ElementsAre;

// A chain of cells: the first is given, and each of the others is a function of the one before.
Worksheet chain(double start, const std::vector<Formula (*)(Formula)>& links) {
  Worksheet sheet;
  GridRef last = sheet.add({"start"}, [&](size_t, size_t) { return given(start); });
  Step step;
  for (const auto link : links) {
    last = sheet.add({"link"}, [&](size_t, size_t) { return derived(link(last())); });
    step.grids.push_back(last);
  }
  sheet.steps.push_back(step);
  return sheet;
}

std::vector<Verdict> verdicts_of(const Worksheet& sheet,
                                 const std::vector<std::optional<double>>& typed) {
  std::map<CellId, double> answers;
  for (size_t i = 0; i < typed.size(); ++i) {
    if (typed[i]) answers[{i + 1}] = *typed[i];
  }
  std::vector<Verdict> verdicts;
  for (const MarkedCell& cell : mark_answers(sheet, answers).cells)
    verdicts.push_back(cell.verdict);
  return verdicts;
}

Formula third(Formula x) { return std::move(x) / 3; }
Formula thirtyfold(Formula x) { return std::move(x) * 30; }

TEST(Marking, AcceptsHandRoundingAndNothingLooser) {
  const auto verdict = [](double thrice, double typed) {
    return verdicts_of(chain(thrice, {third}), {typed})[0];
  };
  for (const double typed : {0.7, 0.67, 0.66, 0.667, 0.6666, 2.0 / 3})
    EXPECT_EQ(verdict(2, typed), right) << typed;
  for (const double typed : {1.0, 0.6, 0.68, 0.65, 0.669, -0.67, 0.0, double{NAN}})
    EXPECT_EQ(verdict(2, typed), wrong) << typed;
  EXPECT_EQ(verdict(1000, 333), right);
  EXPECT_EQ(verdict(100, 33), wrong);
  EXPECT_EQ(verdict(0.01, 0), right);
  EXPECT_EQ(verdict(0.12, 0), wrong);  // 0.04 needs no rounding
}

TEST(Marking, GoesOnFromTheStudentsOwnNumbers) {
  const Worksheet sheet = chain(2, {third, thirtyfold, third});
  EXPECT_THAT(verdicts_of(sheet, {0.7, 21, 7}), ElementsAre(right, right, right));
  EXPECT_THAT(verdicts_of(sheet, {0.7, 20, 6.7}), ElementsAre(right, right, right));
  EXPECT_THAT(verdicts_of(sheet, {2, 60, 20}), ElementsAre(wrong, follows, follows));
  // After a slip, a calculator goes on with 61/3, of which the student writes only 20.3.
  EXPECT_THAT(verdicts_of(chain(2, {thirtyfold, third, thirtyfold}), {61, 20.3, 610}),
              ElementsAre(wrong, follows, follows));
  EXPECT_THAT(verdicts_of(sheet, {2, 61, 20}), ElementsAre(wrong, wrong, wrong));
  EXPECT_THAT(verdicts_of(sheet, {2, 20, 6.7}), ElementsAre(wrong, right, right));
  EXPECT_THAT(verdicts_of(sheet, {2, {}, 20}), ElementsAre(wrong, empty, follows));
  EXPECT_THAT(verdicts_of(sheet, {NAN, 20, {}}), ElementsAre(wrong, right, empty));
}

TEST(Marking, AnOldWeightCopiedIsNotTheNewOneRounded) {
  const Worksheet sheet = chain(2, {[](Formula w) { return std::move(w) - 0.02; }});
  EXPECT_THAT(verdicts_of(sheet, {2}), ElementsAre(wrong));
  EXPECT_THAT(verdicts_of(sheet, {1.98}), ElementsAre(right));
}

TEST(Marking, ASlipThatFlipsAReluCostsOneCell) {
  const Worksheet sheet = load_lesson("backprop");
  const CellId slip{sheet.find("z1")->index, 0};
  const Marks marks = mark_answers(sheet, answers_with(sheet, {{slip, 1}}));
  EXPECT_EQ(marks.count(wrong), 1);
  EXPECT_GT(marks.count(follows), 30);
  EXPECT_EQ(marks.first_wrong()->cell, slip);
  EXPECT_EQ(mark_answers(sheet, {}).earned(), 0);
}

TEST(Marking, ReadsAnswersAsStudentsTypeThem) {
  for (const char* typed : {"-0.5", " −0.5 ", "-1/2", "-0,5", "－０．５", "-0。5", "-.5"})
    EXPECT_EQ(read_answer({}, typed), -0.5) << typed;
  for (const char* typed : {"half", "1/0", "1/2/3", "inf", "=1+1", "?"})
    EXPECT_TRUE(std::isnan(read_answer({}, typed))) << typed;
  const Cell choice = given(0, std::make_shared<std::vector<Text>>(
                                   std::vector<Text>{tr("yes"), Text("Bus"), Text("+1")}));
  EXPECT_EQ(read_answer(choice, "是"), 0);
  EXPECT_EQ(read_answer(choice, "bus "), 1);
  EXPECT_EQ(read_answer(choice, "1"), 2);
  EXPECT_TRUE(std::isnan(read_answer(choice, "car")));
}

}  // namespace
}  // namespace workings
