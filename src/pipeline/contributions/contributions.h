#pragma once

#include "base/progress.h"
#include "pipeline/contributions/quantity.h"

// How much each column of a row moves its prediction away from a base value. These contributions
// are Shapley values, with the columns as the players. docs/contributions.md defines them.
namespace workings {

struct ContributionRequest {
  const Pipeline& pipeline;
  const Background& background;
  std::optional<size_t> of_class;  // by default, each row's predicted class
  // For a plot of many rows: if any are listed, only these inputs need a value, and a rough one.
  std::vector<size_t> rough_inputs;
  ProgressListener listener;
};

struct Contributions {
  Units units = Units::target;
  size_t columns = 0;
  // These three have an entry for each row.
  std::vector<size_t> classes;  // 0 in a regression
  std::vector<double> base;
  std::vector<double> explained;  // the sum of the base value and the contributions
  // These two have an entry for each column, row by row. The second is empty for an exact method.
  std::vector<double> values;
  std::vector<double> standard_errors;

  std::span<const double> row(size_t r) const { return {&values[r * columns], columns}; }
};

// For every row of the table. A row's result depends neither on the other rows nor on the threads.
Contributions find_contributions(const ContributionRequest& request, const Table& table,
                                 const ColumnMatch& match);

}  // namespace workings
