// A tree for several outputs has one set of splits, and its impurity is the mean of the outputs'.
// One more splitter takes each of the other outputs in turn, so the memory does not grow with them.
#include <algorithm>

#include "models/trees/splitter.h"

namespace workings {

void Splitter::add_outputs(std::span<const OtherOutput> outputs, std::span<const Row> rows) {
  if (outputs.empty()) return;
  others_ = outputs;
  example_rows_ = rows;
  const size_t classes = std::ranges::max_element(outputs, {}, &OtherOutput::classes)->classes;
  helper_ = std::make_unique<Splitter>(rows.size(), classes, criterion_, min_leaf_, false);
}

bool Splitter::begin_helper(size_t output, std::span<const Sample> samples) {
  relabelled_.assign(samples.begin(), samples.end());
  for (Sample& sample : relabelled_)
    sample.target = others_[output].targets[example_rows_[sample.row]];
  return helper_->begin_own(relabelled_);
}

Splitter& Splitter::other_output(size_t output, std::span<const Sample> samples) {
  begin_helper(output, samples);
  return *helper_;
}

bool Splitter::begin_others() {
  bool is_impure = false;
  others_purity_ = others_impurity_ = 0;
  for (size_t output = 0; output < others_.size(); ++output) {
    is_impure |= begin_helper(output, samples_);
    others_purity_ += helper_->node_purity();
    others_impurity_ += helper_->statistics().impurity;
  }
  return is_impure;
}

Splitter::Boundary Splitter::best_shared_boundary(std::span<const Tally> tallies, Range places) {
  purity_sums_.assign(tallies.size() + 1, 0);
  for (size_t output = 0; output < others_.size(); ++output) {
    Splitter& other = other_output(output, samples_);
    std::ranges::transform(tallies, other.tallies_.begin(), [&](Tally tally) {
      tally.slot = other.slots_[tally.sample];
      tally.statistic = other.statistic_of(tally.sample);
      return tally;
    });
    other.add_purities({other.tallies_.data(), tallies.size()}, places, purity_sums_.data());
  }
  return add_purities(tallies, places, purity_sums_.data());
}

}  // namespace workings
