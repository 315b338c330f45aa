#pragma once

#include <map>
#include <set>

#include "sheet/worksheet.h"

// Marks answers, with follow-through marks. web/marking.js repeats these rules for the quiz.
namespace workings {

// `follows` is an error carried forward: the answer is correct given an earlier wrong one.
enum class Verdict { right, follows, wrong, empty };

struct MarkedCell {
  CellId cell;
  Verdict verdict;
  double expected;  // from the student's own earlier numbers
};

struct MarkedStep {
  size_t step;  // its position on the sheet
  double earned = 0;
  double out_of = 0;
  std::vector<size_t> misconceptions;  // of the sheet's, those that cost this step
};

struct Marks {
  std::vector<MarkedCell> cells;     // in the order of the steps
  std::vector<MarkedStep> steps;     // those that have questions
  std::map<CellId, double> carried;  // each computed cell's value, as the student went on from it

  size_t count(Verdict verdict) const {
    return std::ranges::count(cells, verdict, &MarkedCell::verdict);
  }
  double earned() const;
  double out_of() const;
  std::set<size_t> misconceptions() const;
  // If no cell is wrong, the first empty one. Null if there is neither.
  const MarkedCell* first_wrong() const;
};

// NaN stands for an answer that could not be parsed.
Marks mark_answers(const Worksheet& solved, const std::map<CellId, double>& answers);

// Whether a student with this misconception would give any answer that is marked as wrong.
bool would_show(const Worksheet& solved, const Misconception& misconception);

// A number, a fraction, or one of the cell's choices in any language. NaN for anything else.
double read_answer(const Cell& cell, const std::string& typed);

// The fewest decimals that write it to within the engine's own error; at most 6.
int decimals_of(double value);

}  // namespace workings
