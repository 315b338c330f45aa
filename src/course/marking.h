#pragma once

#include <map>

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

struct Marks {
  std::vector<MarkedCell> cells;  // in the order of the steps

  size_t count(Verdict verdict) const {
    return std::ranges::count(cells, verdict, &MarkedCell::verdict);
  }
  size_t earned() const { return count(Verdict::right) + count(Verdict::follows); }
  // If no cell is wrong, the first empty one. Null if there is neither.
  const MarkedCell* first_wrong() const;
};

// NaN stands for an answer that could not be parsed.
Marks mark_answers(const Worksheet& solved, const std::map<CellId, double>& answers);

// A number, a fraction, or one of the cell's choices in any language. NaN for anything else.
double read_answer(const Cell& cell, const std::string& typed);

// The fewest decimals that write it to within the engine's own error; at most 6.
int decimals_of(double value);

}  // namespace workings
