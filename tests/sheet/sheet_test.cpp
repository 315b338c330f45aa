#include <gmock/gmock.h>

#include <cmath>

#include "sheet/check.h"
#include "sheet/formatting.h"
#include "sheet/window.h"
#include "support/errors.h"
#include "support/sheets.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

class Sheet : public testing::Test {
 protected:
  GridRef add(const std::string& id, const Cell& cell) {
    return sheet.add({id, id}, [&](size_t, size_t) { return cell; });
  }
  std::string spelt(const Formula& formula) {
    return arithmetic(sheet, add("r", derived(formula))().cell).in(Language::en);
  }
  std::string verdict() const {
    return error_of([&] { check_values(sheet); });
  }

  Worksheet sheet;
};

TEST(ShortNumber, KeepsWhatAPersonWouldWrite) {
  const std::map<double, std::string> cases{{17, "17"},
                                            {0, "0"},
                                            {-0.5, "−0.5"},
                                            {0.49546, "0.4955"},
                                            {0.00907, "0.0091"},
                                            {20.0855, "20.09"},
                                            {123.25, "123.25"},
                                            {2008.0234, "2008.02"},
                                            {-3.14e-5, "−3.1e−5"},
                                            {1e-8, "1e−8"},
                                            {1234567.8, "1234568"},
                                            {98765432, "9.88e7"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(short_number(value), text);
}

TEST_F(Sheet, SpellsWithTheBracketsThatAreNeeded) {
  const Formula a = add("a", given(-1))();
  const Formula b = add("b", given(5))();
  EXPECT_EQ(spelt(a * b + a * a), "r = −1 × 5 + (−1) × (−1) = −4");
  EXPECT_EQ(spelt(b - (a + b)), "r = 5 − (−1 + 5) = 1");
  EXPECT_EQ(spelt(b / (a * b)), "r = 5 / (−1 × 5) = −1");
  EXPECT_EQ(spelt(-squared(a)), "r = −(−1)² = −1");
  EXPECT_EQ(spelt(b * Formula(Op::if_positive, {a, 1, 0})), "r = 5 × 0 = 0, since a = −1 ≤ 0");
  EXPECT_EQ(spelt(Formula(Op::if_equal, {b, 4, 1, 0})), "r = 0, since b ≠ 4");
  EXPECT_EQ(spelt(a / 3), "r = −1 / 3 ≈ −0.3333");
}

TEST_F(Sheet, WritesMoreDigitsWhereShortOnesWouldNotAddUp) {
  EXPECT_EQ(spelt(add("p", given(0.9999926))() - 1), "r = 0.9999926 − 1 ≈ −7.4e−6");
}

TEST_F(Sheet, ToleranceFollowsTheTermsAndNotTheirSum) {
  const Formula cancelling = add("a", given(1000))() * 1000 - add("b", given(1e6))();
  add("z", recorded(0.0625, cancelling));
  EXPECT_EQ(verdict(), "(no error)");
  add("small", recorded(1.001e-9, add("c", given(1e-9))()));
  EXPECT_THAT(verdict(), HasSubstr("gave 1.001e-09 for small, but its formula gives 1e-09"));
}

TEST_F(Sheet, NothingPassesThatIsNotFinite) {
  add("z", recorded(1, apply(Op::exp, add("a", given(1000))())));
  EXPECT_THAT(verdict(), HasSubstr("does not add up"));
  sheet.grids[0].cells[0].value = 0;
  sheet.grids[1].cells[0].value = NAN;
  EXPECT_THAT(verdict(), HasSubstr("does not add up"));
}

TEST_F(Sheet, ADerivedCellMustLeadToARecordedOne) {
  const GridRef twice = add("twice", derived(add("a", given(2))() * 2));
  EXPECT_THAT(verdict(), HasSubstr("depends on twice"));
  add("z", recorded(5, twice() + 1));
  EXPECT_EQ(verdict(), "(no error)");
}

TEST_F(Sheet, StepsFillEachGridOnceAndInOrder) {
  const GridRef first = add("first", derived(1));
  const GridRef second = add("second", derived(first() + 1));
  const auto verdict_on = [&](const std::vector<GridRef>& order) {
    sheet.steps = {{"", "", order}};
    return error_of([&] { check_steps(sheet); });
  };
  EXPECT_EQ(verdict_on({first, second}), "(no error)");
  EXPECT_THAT(verdict_on({second, first}), HasSubstr("'second' needs 'first'"));
  EXPECT_THAT(verdict_on({first}), HasSubstr("one step must fill in the grid 'second'"));
  EXPECT_THAT(verdict_on({first, first, second}), HasSubstr("fill in the grid 'first'"));
}

TEST_F(Sheet, RoundingCarriesOnToWhatDependsOnIt) {
  const GridRef p = add("p", recorded(0.4955, 0.4955));
  add("apart", recorded(0.3000001, 0.3));
  add("error", recorded(-0.5045, p() - 1));
  sheet.round(p, 1);
  EXPECT_THAT(values_of(sheet, "error"), ElementsAre(-0.5));
  EXPECT_THAT(values_of(sheet, "apart"), ElementsAre(0.3000001));
}

TEST_F(Sheet, AWindowKeepsTheLargestAndSumsTheRest) {
  const std::vector<double> terms{1, 9, 2, 9, 4, 30};
  const Axis window = window_on(terms, 3);
  EXPECT_THAT(window.shown, ElementsAre(1, 3, 5));
  EXPECT_TRUE(sheet.is_complete());
  add("others", other_terms(window, [&](size_t i) { return terms[i]; }));
  EXPECT_THAT(values_of(sheet, "others"), ElementsAre(7));
  EXPECT_FALSE(sheet.is_complete());
}

}  // namespace
}  // namespace workings
