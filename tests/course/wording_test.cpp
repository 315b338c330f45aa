// What the built-in lessons say: their terms, their formulas and their suggestions.
#include <gmock/gmock.h>

#include <set>

#include "base/strings.h"
#include "course/lesson.h"
#include "support/answers.h"

namespace workings {
namespace {

using namespace test;

const std::vector<std::pair<std::string, Worksheet>>& whole_course() {
  static const auto course = [] {
    std::vector<std::pair<std::string, Worksheet>> sheets;
    for (const LessonFile& lesson : built_in(Catalogue::lessons))
      sheets.emplace_back(lesson.name, load_lesson(lesson.name));
    return sheets;
  }();
  return course;
}

const Worksheet& lesson_named(std::string_view name) {
  const auto& course = whole_course();
  return course
      .at(std::ranges::find(course, name, [](const auto& own) { return own.first; }) -
          course.begin())
      .second;
}

std::string prose_of(const Worksheet& sheet, Language language) {
  std::string prose = sheet.title.in(language) + '\n' + sheet.summary.in(language);
  for (const Step& step : sheet.steps)
    prose += '\n' + step.title.in(language) + '\n' + step.caption.in(language);
  return prose;
}

// As a whole word, or its plural.
bool mentions(const std::string& prose, const std::string& term) {
  const std::string text = ' ' + case_folded(prose) + "  ";
  const std::string word = case_folded(term);
  const auto is_letter = [&](size_t at) { return text[at] >= 'a' && text[at] <= 'z'; };
  for (size_t at = 0; (at = text.find(word, at + 1)) != std::string::npos;) {
    const size_t end = at + word.size();
    if (!is_letter(at - 1) && !is_letter(end + (text[end] == 's' ? 1 : 0))) return true;
  }
  return false;
}

TEST(LessonWording, EachUsesItsTermsInBothLanguages) {
  for (const auto& [name, sheet] : whole_course()) {
    EXPECT_FALSE(sheet.terms.empty()) << name;
    for (const Language language : all_values<Language>()) {
      const std::string prose = prose_of(sheet, language);
      for (const GlossaryTerm& term : sheet.terms)
        EXPECT_TRUE(mentions(prose, term.name.in(language)))
            << name << ": " << term.name.in(language);
    }
  }
}

TEST(LessonWording, EachTermIsDefinedWhereItFirstAppears) {
  for (const GlossaryTerm& term : glossary()) {
    const std::string word = term.name.in(Language::en);
    EXPECT_FALSE(is_ascii(term.definition.in(Language::zh))) << word;
    const auto first = std::ranges::find_if(whole_course(), [&](const auto& lesson) {
      return mentions(prose_of(lesson.second, Language::en), word);
    });
    ASSERT_NE(first, whole_course().end()) << word;
    const auto is_it = [&](const GlossaryTerm& own) { return own.name.in(Language::en) == word; };
    EXPECT_TRUE(std::ranges::any_of(first->second.terms, is_it)) << first->first << ": " << word;
  }
}

TEST(LessonWording, TheStandardTermsStandWhereATeacherLooksForThem) {
  const std::array<const char*, 3> wanted[] = {
      {"loss-functions", "cross-entropy", "交叉熵"},
      {"mini-batch", "SGD", "随机梯度下降"},
      {"regularization", "regularization", "正则化"},
      {"perceptron", "linearly separable", "线性可分"},
      {"activations", "vanishing gradient", "梯度消失"},
      {"optimizers", "bias correction", "偏差修正"},
      {"backprop", "chain rule", "链式法则"},
      {"backprop", "derivative", "导数"},
      {"convolution", "stride", "步幅"},
      {"forest", "bootstrap", "自助采样"},
      {"forest", "bagging", "Bagging"},
      {"svm-training", "SMO", "SMO"},
      {"skip-connections", "ResNet", "ResNet"},
      {"mlp-vs-kan", "Kolmogorov–Arnold", "Kolmogorov–Arnold"}};
  for (const auto& [lesson, english, chinese] : wanted) {
    EXPECT_TRUE(mentions(prose_of(lesson_named(lesson), Language::en), english)) << english;
    EXPECT_TRUE(mentions(prose_of(lesson_named(lesson), Language::zh), chinese)) << chinese;
  }
}

TEST(LessonWording, NoCaptionHoldsAFlagAndEachStepWithArithmeticHasAFormula) {
  for (const auto& [name, sheet] : whole_course()) {
    EXPECT_TRUE(sheet.is_complete()) << name;
    EXPECT_TRUE(is_laid_out(sheet)) << name;
    for (const Language language : all_values<Language>())
      EXPECT_THAT(prose_of(sheet, language), testing::Not(testing::HasSubstr("--"))) << name;
    std::set<size_t> shown;
    for (const Step& step : sheet.steps) shown.insert(sheet.section_of(step));
    EXPECT_EQ(shown.size(), sheet.sections.size()) << name;
    for (const Step& step : sheet.steps) {
      SCOPED_TRACE(name + ": " + step.title.in(Language::en));
      EXPECT_NE(step.caption.in(Language::en), step.caption.in(Language::zh));
      const auto is_question = [&](CellId cell) { return sheet[cell].is_question(); };
      EXPECT_TRUE(!step.formulas.empty() ||
                  std::ranges::none_of(sheet.cells_filled_in(step), is_question));
    }
  }
}

TEST(LessonWording, NoLessonRepeatsACaption) {
  for (const auto& [name, sheet] : whole_course()) {
    std::set<std::string> captions;
    for (const Step& step : sheet.steps) {
      const std::string caption = step.caption.in(Language::en);
      EXPECT_TRUE(captions.insert(caption).second) << name << ": " << caption;
    }
  }
}

struct Outcome {
  std::string grid;
  std::vector<double> values;  // of its first cells
};

// What each "Try it" promises, worked out by hand.
const std::multimap<std::string, Outcome> outcomes{
    {"neuron", {"y_hat", {0, 1, 1, 1}}},
    {"perceptron", {"opening1_w5", {4, -2}}},
    {"linear-regression", {"risk_after", {10.255}}},
    {"logistic", {"y_hat", {0.0474, 0.7311}}},
    {"loss-functions", {"part4_loss", {6.0025}}},
    {"xor", {"part2_y_hat", {0, 1, 1, 1}}},
    {"mlp", {"a1", {3}}},
    {"approximation", {"part1_y_hat", {0, 1, 4, 9, 0}}},
    {"activations", {"part4_dW1", {5.5, 4.5}}},
    {"mini-batch", {"part2_dW1", {0.5}}},
    {"optimizers", {"part2_dW1", {9200, 92}}},
    {"optimizers", {"part2_W1_new", {0.9, 1.9}}},
    {"scaling", {"part1_features", {6}}},
    {"initialization", {"part1_dW1", {10, 20, 5, 10}}},
    {"batch-norm", {"a1", {0, 1, 3, 9, 0, 3, 0, 3}}},
    {"skip-connections", {"da1", {8.036}}},
    {"pretraining", {"x_back", {0.5, 0.5, 0.5, 0.5}}},
    {"metrics", {"recall", {1}}},
    {"regularization", {"part2_W1_new", {1.5, 0, 0}}},
    {"dropout", {"dW1", {0, 0, 0, 0, 108, 72}}},
    {"svm-linear", {"score", {-8}}},
    {"svm-rbf", {"score", {-1.3653, -0.4985}}},
    {"svm-training", {"score", {-4, -2}}},
    {"convolution", {"opening1_pooled2", {1, 3}}},
    {"mlp-vs-kan", {"y_hat", {1}}},
    {"moe", {"awake1", {0, 1, 1, 0}}},
    {"attention", {"attention1", {0.2119, 0.5761, 0.2119, 0.2119, 0.2119, 0.5761}}},
    {"layer-norm", {"mean1", {3, 30, 2}}},
    {"transformer", {"h1bo", {0, 2, 2, 0}}},
    {"transformer", {"prediction", {1}}},
    {"tree", {"y_hat", {1, 0}}},
    {"forest", {"y_hat", {0, 1}}},
    {"gradient-boosting", {"F_new1", {6, 6, 6, 14, 14, 14}}},
    {"kmeans", {"cluster3", {0, 0, 1}}},
    {"shapley", {"contributions", {18, 6, -6}}}};

TEST(LessonWording, EveryTryItDoesWhatItSays) {
  for (const auto& [name, sheet] : whole_course()) {
    SCOPED_TRACE(name);
    const auto step =
        std::ranges::find_if(sheet.steps, [](const Step& own) { return !own.edits.empty(); });
    ASSERT_EQ(step != sheet.steps.end(), outcomes.contains(name));
    if (step == sheet.steps.end()) continue;
    const std::map<CellId, double> after = values_with(sheet, step->edits);
    for (const auto& [cell, value] : after)
      EXPECT_EQ(std::isnan(value), std::isnan(sheet[cell].value)) << sheet.grids[cell.grid].id;
    for (auto [own, end] = outcomes.equal_range(name); own != end; ++own) {
      const auto grid = sheet.find(own->second.grid);
      ASSERT_TRUE(grid) << own->second.grid;
      for (size_t i = 0; const double value : own->second.values)
        EXPECT_NEAR(after.at({grid->index, i++}), value, 1e-3);
    }
  }
}

}  // namespace
}  // namespace workings
