#pragma once

#include "pipeline/contributions/quantity.h"

namespace workings {

struct WordContribution {
  std::string word;
  double value = 0;
};

// The Shapley values of the words in one text cell of a table of one row, with the largest in size
// first. An absent word is deleted from the text, and the other columns stay as they are.
std::vector<WordContribution> word_contributions(const Pipeline& pipeline, const Table& row,
                                                 const ColumnMatch& match, size_t input,
                                                 size_t of_class);

}  // namespace workings
