#pragma once

#include "features/schema.h"
#include "table/column.h"

// A quick additive model of the target, which gives the evidence for choices in preprocessing.
namespace workings {

// One column's part in the model: a line, or a mean for each level.
struct AdditiveTerm {
  std::vector<double> raw;         // standardised; or, for a categorical column, empty
  std::vector<double> compressed;  // likewise, if the column has a heavy tail
  std::vector<size_t> levels;
  bool compresses = false;
  std::vector<double> fitted;
};

// Text, and a column of very many categories, get a term that is the same in every row.
AdditiveTerm term_for(const InputColumn& input, const Column& column, const Rows& rows);

// Fitted by backfitting: each term in turn is fitted to the partial residuals of the others. Where
// terms say the same, the earlier one takes the effect. It works on the targets' z-scores.
class AdditiveModel {
 public:
  AdditiveModel(std::vector<AdditiveTerm>& terms, std::vector<double> targets);

  // Lets each term switch between raw and compressed, if the other form is clearly better.
  void choose_forms();

  const std::vector<double>& residuals() const { return residuals_; }
  // "Clearly" is as sure as for a slope four standard errors from 0.
  bool has_clear_slope(const AdditiveTerm& term) const;
  bool is_clearly_better_than(const AdditiveModel& other) const;
  // Whether its levels' means differ, at a significance level of about 0.001.
  bool levels_differ(const AdditiveTerm& term) const;

 private:
  double mean_squared_error() const;
  bool is_gain(double before, double after, double evidence) const;
  void refit(AdditiveTerm& term, bool may_change_form);
  void fit_line(AdditiveTerm& term) const;
  void fit_level_means(AdditiveTerm& term) const;

  std::vector<AdditiveTerm>& terms_;
  std::vector<double> residuals_;
};

}  // namespace workings
