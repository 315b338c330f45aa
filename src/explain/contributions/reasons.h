#pragma once

#include "explain/source.h"
#include "pipeline/contributions/contributions.h"
#include "pipeline/contributions/words.h"

// Why a model gave its answer for one row, in the user's own columns.
namespace workings {

struct Reasons {
  const Pipeline& pipeline;
  const Source& source;
  Row row;
  const Background& background;
  Predictions predictions;  // these two are of that row alone
  Contributions contributions;
  std::map<size_t, std::vector<WordContribution>> words;  // by input, for free text
  std::vector<size_t> hidden_inputs;                      // whose cells must not be shown

  // A cluster's score is a distance, so a column speaks for the cluster by lowering it.
  bool is_lower_better() const { return pipeline.schema.target.task == Task::clustering; }
  // The inputs, with the largest contribution in size first.
  std::vector<size_t> by_size() const;
};

// "The prediction for species is 'Adelie', with a probability of 98%, mainly because
// bill_length_mm is 39.1, where 44 is usual."
Text answer_with_reasons(const Reasons& reasons);
// "bill_length_mm = 39.1".
Text describe_cell(const Reasons& reasons, size_t input);
// "the probability of 'Adelie'".
Text describe_explained(const Target& target, Units units, size_t of_class);

}  // namespace workings
