#include "course/marking.h"

#include <set>

#include "base/strings.h"

namespace workings {
namespace {

// The ε of batch norm moves a value by less than this.
bool agree(double a, double b) { return std::abs(a - b) <= 1e-4 * std::abs(b) + 1e-9; }

// An answer needs at least one decimal, or none from 100 up. With two decimals or more, it may be
// truncated instead of rounded.
bool is_rounding_of(double answer, double exact) {
  if (agree(answer, exact)) return true;
  if (answer == 0 && decimals_of(exact) <= 2) return false;
  const int decimals = std::max(decimals_of(answer), std::abs(exact) >= 100 ? 0 : 1);
  return std::abs(answer - exact) <= (decimals >= 2 ? 0.99 : 0.501) * std::pow(10, -decimals);
}

bool fits(const Cell& cell, double answer, CellValues values, const Formula* formula = nullptr) {
  if (formula == nullptr) formula = &*cell.formula;
  if (agree(answer, evaluate(*formula, values).value)) return true;
  if (cell.choices) return false;
  // Where the sheet rounds, a student may keep more digits.
  while (formula->op == Op::round || is_branch(formula->op))
    formula = formula->op == Op::round ? formula->operands.data() : &branch_taken(*formula, values);
  const double exact = evaluate(*formula, values).value;
  // Copying the old weight does not count as rounding the updated one.
  const bool changes = formula->operands.size() == 2 && formula->operands[0].op == Op::cell &&
                       (formula->op == Op::add || formula->op == Op::subtract);
  if (changes && answer == values(formula->operands[0].cell).value) return agree(answer, exact);
  return is_rounding_of(answer, exact);
}

// Turns full-width digits, the printed minus sign and a decimal comma into ASCII.
std::string normalised_answer(const std::string& typed) {
  std::string text(trimmed(case_folded(typed)));
  for (const auto& [fancy, plain] :
       {std::pair<std::string_view, const char*>{"−", "-"}, {"–", "-"}, {"。", "."}, {",", "."}}) {
    for (size_t at = 0; (at = text.find(fancy, at)) != std::string::npos;)
      text.replace(at, fancy.size(), plain);
  }
  return text;
}

Marks in_order_of_steps(const Worksheet& solved, const std::map<CellId, MarkedCell>& marked) {
  Marks marks;
  for (const Step& step : solved.steps) {
    for (const CellId id : solved.cells_filled_in(step)) {
      if (marked.contains(id)) marks.cells.push_back(marked.at(id));
    }
  }
  return marks;
}

// A sheet filled with zeros would earn follow-through marks nearly everywhere. So a number that is
// wrong in several cells counts as a guess, and earns none.
void refuse_guesses(const Worksheet& solved, const std::map<CellId, double>& answers,
                    Marks& marks) {
  constexpr size_t repeats_of_a_guess = 3;
  std::multiset<double> mistakes;
  for (const auto& [id, verdict, expected] : marks.cells) {
    if (verdict == Verdict::wrong && !solved[id].choices && !std::isnan(answers.at(id)))
      mistakes.insert(answers.at(id));
  }
  for (auto& [id, verdict, expected] : marks.cells) {
    if (verdict == Verdict::follows && mistakes.count(answers.at(id)) >= repeats_of_a_guess)
      verdict = Verdict::wrong;
  }
}

// The cells that reveal a misconception, or none if the student does not hold it. It is recognized
// if most of the answers that could tell it from the right rule follow it, and none is right.
std::set<CellId> cells_that_follow(const Worksheet& solved, const Misconception& misconception,
                                   const std::map<CellId, double>& answers, const Marks& marks,
                                   CellValues own) {
  std::set<CellId> following;
  size_t telling = 0;
  bool any_is_wrong = false;
  for (const auto& [id, verdict, expected] : marks.cells) {
    const auto wrong = misconception.formulas.find(id);
    if (verdict == Verdict::empty || wrong == misconception.formulas.end() ||
        fits(solved[id], evaluate(wrong->second, own).value, own))
      continue;
    if (fits(solved[id], answers.at(id), own)) return {};
    ++telling;
    if (fits(solved[id], answers.at(id), own, &wrong->second)) following.insert(id);
    any_is_wrong = any_is_wrong || verdict == Verdict::wrong;
  }
  return any_is_wrong && 2 * following.size() > telling ? following : std::set<CellId>{};
}

// A step's marks are shared equally by its questions, and a misconception costs them all.
void weigh_steps(const Worksheet& solved, const std::vector<std::set<CellId>>& misconceived,
                 Marks& marks) {
  for (size_t s = 0; s < solved.steps.size(); ++s) {
    const std::vector<CellId> cells = solved.cells_filled_in(solved.steps[s]);
    MarkedStep step{s};
    for (const MarkedCell& cell : marks.cells) {
      if (std::ranges::count(cells, cell.cell) == 0) continue;
      ++step.out_of;
      step.earned += cell.verdict <= Verdict::follows ? 1 : 0;
    }
    if (step.out_of == 0) continue;
    for (size_t m = 0; m < misconceived.size(); ++m) {
      if (std::ranges::find_first_of(cells, misconceived[m]) != cells.end())
        step.misconceptions.push_back(m);
    }
    const double worth = solved.steps[s].marks.value_or(step.out_of);
    step.earned = step.misconceptions.empty() ? worth * step.earned / step.out_of : 0;
    step.out_of = worth;
    marks.steps.push_back(step);
  }
}

// The sheet's values, except where `changed` has one.
auto values_over(const Worksheet& solved, const std::map<CellId, double>& changed) {
  return [&](CellId id) {
    return changed.contains(id) ? Evaluated{changed.at(id)} : solved.value_of(id);
  };
}

}  // namespace

bool would_show(const Worksheet& solved, const Misconception& misconception) {
  return std::ranges::any_of(misconception.formulas, [&](const auto& wrong) {
    return !fits(solved[wrong.first], solved.evaluate(wrong.second).value,
                 [&](CellId id) { return solved.value_of(id); });
  });
}

double Marks::earned() const {
  double sum = 0;
  for (const MarkedStep& step : steps) sum += step.earned;
  return sum;
}

double Marks::out_of() const {
  double sum = 0;
  for (const MarkedStep& step : steps) sum += step.out_of;
  return sum;
}

std::set<size_t> Marks::misconceptions() const {
  std::set<size_t> all;
  for (const MarkedStep& step : steps)
    all.insert(step.misconceptions.begin(), step.misconceptions.end());
  return all;
}

int decimals_of(double value) {
  int decimals = 0;
  for (double unit = 1; decimals < 6 && !agree(std::round(value * unit) / unit, value); unit *= 10)
    ++decimals;
  return decimals;
}

double read_answer(const Cell& cell, const std::string& typed) {
  const std::string text = normalised_answer(typed);
  const std::vector<std::string> parts = split(text, '/');
  const auto part = [&](size_t i) { return parse_number(trimmed(parts[i])).value_or(NAN); };
  const double number = parts.size() == 1 ? part(0) : parts.size() == 2 ? part(0) / part(1) : NAN;
  if (!cell.choices) return std::isfinite(number) ? number : NAN;
  for (double index = 0; const Text& choice : *cell.choices) {
    for (const Language language : all_values<Language>()) {
      const std::string own = normalised_answer(choice.in(language));
      if (own == text || parse_number(own) == number) return index;
    }
    ++index;
  }
  return NAN;
}

const MarkedCell* Marks::first_wrong() const {
  for (const Verdict verdict : {Verdict::wrong, Verdict::empty}) {
    const auto found = std::ranges::find(cells, verdict, &MarkedCell::verdict);
    if (found != cells.end()) return &*found;
  }
  return nullptr;
}

Marks mark_answers(const Worksheet& solved, const std::map<CellId, double>& answers) {
  std::map<CellId, double> own;        // the values that the student carries forward
  std::map<CellId, double> unrounded;  // the same, as a calculator would keep them
  std::set<CellId> after_mistake;
  std::map<CellId, MarkedCell> marked;
  const auto key_values = [&](CellId id) { return solved.value_of(id); };
  const auto own_values = values_over(solved, own);
  const auto unrounded_values = values_over(solved, unrounded);
  const auto mark_cell = [&](CellId id, const Cell& cell) {
    if (std::ranges::any_of(cell.formula->cells(),
                            [&](CellId operand) { return after_mistake.contains(operand); }))
      after_mistake.insert(id);
    const double expected = evaluate(*cell.formula, own_values).value;
    own[id] = expected;
    unrounded[id] = evaluate(*cell.formula, unrounded_values).value;
    if (!cell.is_question()) return;
    Verdict& verdict = marked.insert({id, {id, Verdict::empty, expected}}).first->second.verdict;
    if (!answers.contains(id)) return;
    const double answer = answers.at(id);
    verdict = Verdict::wrong;
    const bool is_kept_unrounded = fits(cell, answer, unrounded_values);
    if (is_kept_unrounded || fits(cell, answer, own_values))
      verdict = after_mistake.contains(id) ? Verdict::follows : Verdict::right;
    if (fits(cell, answer, key_values)) verdict = Verdict::right;
    if (verdict == Verdict::wrong) after_mistake.insert(id);
    if (std::isnan(answer)) return;
    own[id] = answer;
    if (!is_kept_unrounded) unrounded[id] = answer;
  };
  for (size_t g = 0; g < solved.grids.size(); ++g) {
    for (CellId id{g}; id.index < solved.grids[g].cells.size(); ++id.index) {
      if (solved[id].formula) mark_cell(id, solved[id]);
    }
  }
  Marks marks = in_order_of_steps(solved, marked);
  refuse_guesses(solved, answers, marks);
  std::vector<std::set<CellId>> misconceived;
  for (const Misconception& misconception : solved.misconceptions)
    misconceived.push_back(cells_that_follow(solved, misconception, answers, marks, own_values));
  weigh_steps(solved, misconceived, marks);
  marks.carried = std::move(own);
  return marks;
}

}  // namespace workings
