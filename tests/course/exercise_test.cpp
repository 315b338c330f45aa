#include "course/exercise.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <numbers>

#include "base/random.h"
#include "course/marking.h"
#include "sheet/editing.h"
#include "sheet/formatting.h"
#include "support/answers.h"
#include "support/errors.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

// `scripts/test --all` asks for 1,000.
uint64_t seeds_to_try() {
  const char* asked = std::getenv("WORKINGS_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  return asked == nullptr ? 8 : std::stoull(asked);
}

bool has_decimals(double value, int decimals) {
  const double units = value * std::pow(10, decimals);
  return std::abs(units - std::round(units)) < 1e-4 * std::abs(units) + 1e-6;
}

// ReLU is max(0, z), and its slope and a sign are if_positive, so a zero there is a tie too.
void expect_no_tie_and_no_calculator(const Worksheet& sheet, const Formula& formula) {
  std::vector<double> values;
  for (const Formula& operand : formula.operands) {
    expect_no_tie_and_no_calculator(sheet, operand);
    values.push_back(sheet.evaluate(operand).value);
  }
  if (formula.op == Op::if_positive) {
    EXPECT_GT(std::abs(values[0]), 1e-4);
  } else if (formula.op == Op::max || formula.op == Op::arg_max) {
    const auto wins = testing::DoubleNear(std::ranges::max(values), 1e-4);
    EXPECT_THAT(values, testing::Contains(wins).Times(1));
  } else if (formula.op == Op::sqrt) {
    EXPECT_TRUE(has_decimals(std::sqrt(values[0]), 1)) << values[0];
  } else if (formula.op == Op::exp) {
    std::vector<double> powers = values_of(sheet, "exp_table");
    powers.resize(powers.size() / 2);
    EXPECT_THAT(powers, testing::Contains(testing::DoubleNear(values[0], 1e-5)));
  } else {
    EXPECT_THAT(formula.op, testing::Not(testing::AnyOf(Op::ln, Op::tanh, Op::normal_cdf)));
  }
}

void expect_fit_for_hand(const Worksheet& sheet, int decimals) {
  for (const Grid& grid : sheet.grids) {
    SCOPED_TRACE(grid.id);
    for (const Cell& cell : grid.cells) {
      if (cell.origin == Origin::given && grid.cells.size() > 1) {
        EXPECT_TRUE(has_decimals(cell.value, 0) && std::abs(cell.value) <= 30) << cell.value;
      }
      if (!cell.is_question()) continue;
      EXPECT_TRUE(has_decimals(cell.value, decimals) && std::abs(cell.value) <= 50) << cell.value;
      expect_no_tie_and_no_calculator(sheet, *cell.formula);
    }
  }
}

void expect_fair_marks(const Worksheet& sheet, uint64_t seed) {
  const Marks full = mark_answers(sheet, answers_with(sheet, {}));
  ASSERT_GE(full.cells.size(), 12);
  EXPECT_EQ(full.count(Verdict::right), full.cells.size());

  const CellId slip = full.cells[Random(seed, Stream::exercise, 1).below(full.cells.size())].cell;
  const Cell& cell = sheet[slip];
  // An irrational amount, which no wrong rule would give.
  const double wrong = cell.choices ? (cell.value > 0 ? 0 : 1) : cell.value + std::numbers::sqrt3;
  const Marks marks = mark_answers(sheet, answers_with(sheet, {{slip, wrong}}));
  SCOPED_TRACE(cell_name(sheet, slip).in(Language::en));
  EXPECT_EQ(marks.count(Verdict::wrong), 1);
  EXPECT_GT(marks.earned(), 0.9 * marks.out_of());
  EXPECT_LT(marks.earned(), marks.out_of());
  ASSERT_NE(marks.first_wrong(), nullptr);
  EXPECT_EQ(marks.first_wrong()->cell, slip);
}

void expect_guessing_to_fail(const Worksheet& sheet) {
  std::map<CellId, double> answers = answers_with(sheet, {});
  for (const double guess : {0, 1, 1000}) {
    for (auto& [cell, answer] : answers) answer = guess;
    const Marks marks = mark_answers(sheet, answers);
    EXPECT_LE(marks.earned(), 0.6 * marks.out_of()) << guess;
  }
}

// Whoever follows a wrong rule throughout is told which.
void expect_misconceptions_to_be_named(const Worksheet& sheet, const LessonFile& exercise) {
  for (const std::string& id : exercise.reader()["limits"]["reveals"].texts()) {
    const auto own = std::ranges::find(sheet.misconceptions, id, &Misconception::id);
    const Marks marks = mark_answers(sheet, answers_with(sheet, {}, own->formulas));
    EXPECT_THAT(marks.misconceptions(), testing::Contains(own - sheet.misconceptions.begin()))
        << id;
    const bool is_grave = id == "error_sign" || id == "no_activation_derivative";
    EXPECT_LT(marks.earned(), (is_grave ? 0.75 : 0.93) * marks.out_of()) << id;
  }
}

// An exercise's name, and the most decimals that its answers may have.
using EachExercise = testing::TestWithParam<std::pair<const char*, int>>;

TEST_P(EachExercise, CanBeWorkedByHandAndIsMarkedFairly) {
  const LessonFile exercise = open_lesson(Catalogue::exercises, GetParam().first);
  std::set<std::string> different;
  for (uint64_t seed = 0; seed < seeds_to_try() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = draw_problem(exercise, seed);
    different.insert(problem.lesson.dump());
    expect_fit_for_hand(problem.solved, GetParam().second);
    expect_fair_marks(problem.solved, seed);
    expect_guessing_to_fail(problem.solved);
    expect_misconceptions_to_be_named(problem.solved, exercise);
  }
  EXPECT_GE(different.size(), seeds_to_try() * 9 / 10);
}

TEST_P(EachExercise, RepeatsForASeedAndItsBlankKeepsOnlyTheGivens) {
  const LessonFile exercise = open_lesson(Catalogue::exercises, GetParam().first);
  const Problem problem = draw_problem(exercise, 5);
  EXPECT_EQ(problem.lesson, draw_problem(exercise, 5).lesson);
  const Worksheet blank = blanked(problem.solved);
  EXPECT_TRUE(is_laid_out(blank));
  for (const Grid& grid : blank.grids) {
    for (const Cell& cell : grid.cells)
      EXPECT_TRUE(!cell.is_question() || std::isnan(cell.value)) << grid.id;
  }
  const Json metadata = Json::parse(exercise_metadata({"e", "张伟", 5}, problem.lesson));
  const SolvedAssignment assigned = read_exercise_metadata({metadata, "f"});
  EXPECT_EQ(assigned.assignment.student, "张伟");
  EXPECT_EQ(answers_with(assigned.solved, {}), answers_with(problem.solved, {}));
}

const std::vector<std::pair<const char*, int>> exercises{
    {"perceptron", 0},  {"mlp", 0},        {"backprop", 2}, {"svm-linear", 0}, {"svm-rbf", 1},
    {"optimizer", 1},   {"batch-norm", 1}, {"dropout", 1},  {"moe", 1},        {"tree", 3},
    {"convolution", 0}, {"kmeans", 1},     {"attention", 1}};
INSTANTIATE_TEST_SUITE_P(BuiltIn, EachExercise, testing::ValuesIn(exercises));

TEST(Exercise, EveryBuiltInOneIsTested) {
  EXPECT_EQ(built_in(Catalogue::exercises).size(), exercises.size());
}

// The student's numbers are worked out here, and not by the rules that marking looks for.
TEST(Exercise, TheCommonMisconceptionsOfBackpropagationCostAQuarterOrMore) {
  const LessonFile exercise = open_lesson(Catalogue::exercises, "backprop");
  for (uint64_t seed = 0; seed < seeds_to_try(); ++seed) {
    const Worksheet sheet = draw_problem(exercise, seed).solved;
    const auto expect_named = [&](const char* id, const char* grid, const char* source,
                                  double sign) {
      std::map<CellId, double> written;
      for (size_t i = 0; const double value : values_of(sheet, source))
        written[{sheet.find(grid)->index, i++}] = sign * value;
      const Marks marks = mark_answers(sheet, answers_with(sheet, written));
      ASSERT_EQ(marks.misconceptions().size(), 1) << id;
      EXPECT_EQ(sheet.misconceptions[*marks.misconceptions().begin()].id, id);
      EXPECT_LT(marks.earned(), 0.75 * marks.out_of()) << id;
    };
    expect_named("error_sign", "dz2", "dz2", -1);
    expect_named("no_activation_derivative", "dz1", "da1", 1);
  }
}

TEST(Exercise, AFaultyFileIsNamed) {
  const auto error_with = [](const char* pointer, const Json& value) {
    LessonFile exercise = open_lesson(Catalogue::exercises, "optimizer");
    exercise.document[Json::json_pointer(pointer)] = value;
    return error_of([&] { draw_problem(exercise, 0); });
  };
  EXPECT_THAT(error_with("/draw/x", Json::array()), HasSubstr("nothing to draw from"));
  EXPECT_THAT(error_with("/draw/x", Json::parse("[[1]]")), HasSubstr("a number for every $x"));
  EXPECT_THAT(error_with("/input", "$q,$x"), HasSubstr("'q'"));
  EXPECT_THAT(error_with("/omit/0", "zz"), HasSubstr("'zz' is not one of"));
  EXPECT_THAT(error_with("/format_version", 3U), HasSubstr("upgrade"));
}

}  // namespace
}  // namespace workings
