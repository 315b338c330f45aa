#include "models/trees/bootstrap.h"

#include <algorithm>

#include "base/split.h"

namespace workings {
namespace {

// Weights the samples so that each class that was drawn counts the same.
void balance(std::vector<Sample>& samples, const Rows& rows, const std::vector<uint32_t>& draws,
             const std::vector<double>& targets, size_t classes) {
  std::vector<double> counts(classes);
  const auto count_of = [&](const Sample& sample) -> double& {
    return counts[static_cast<size_t>(targets[rows[sample.row]])];
  };
  double total = 0;
  for (const Sample& sample : samples) {
    count_of(sample) += draws[sample.row];
    total += draws[sample.row];
  }
  const auto present = static_cast<double>(classes - std::ranges::count(counts, 0.0));
  for (Sample& sample : samples)
    sample.weight *= static_cast<float>(total / (present * count_of(sample)));
}

}  // namespace

Bootstrap::Bootstrap(const Examples& examples, const Rows& rows, const TreeOptions& options,
                     bool with_replacement)
    : examples_(examples), rows_(rows), options_(options), with_replacement_(with_replacement) {
  if (with_replacement && options.weighted_bootstrap) {
    double total = 0;
    for (const Row row : rows) cumulative_weights_.push_back(total += examples.weight(row));
  }
  if (examples.groups.empty()) return;
  first_occurrences_ = first_of_groups(rows, examples.groups);
  std::ranges::copy_if(all_rows(rows.size()), std::back_inserter(distinct_),
                       [&](Row i) { return first_occurrences_[i] == i; });
}

// Without sample weights, a tree's total weight is the size of its bootstrap sample, which may far
// exceed the number of rows.
bool Bootstrap::has_integer_weights() const {
  const size_t draws = std::max(rows_.size(), options_.draws.value_or(0));
  // Duplicates are drawn together, which can make the sample larger than was asked for.
  const size_t margin = first_occurrences_.empty() ? 1 : 4;
  return examples_.weights.empty() && !options_.balances_samples &&
         margin * draws <= Splitter::max_integer_weight;
}

// A group is drawn whole, so that a row is out of bag only if all its group is.
void Bootstrap::draw_evenly(Random& random, std::vector<uint32_t>& draws) const {
  const size_t count = distinct_.empty() ? draws.size() : distinct_.size();
  for (size_t left = options_.draws.value_or(count); left > 0; --left) {
    const size_t drawn = random.below(count);
    ++draws[distinct_.empty() ? drawn : distinct_[drawn]];
  }
  for (size_t i = 0; i < first_occurrences_.size(); ++i) draws[i] = draws[first_occurrences_[i]];
}

void Bootstrap::draw_by_weight(Random& random, std::vector<uint32_t>& draws) const {
  const std::vector<double>& totals = cumulative_weights_;
  for (size_t left = options_.draws.value_or(totals.size()); left > 0; --left) {
    const double point = random.uniform() * totals.back();
    ++draws[std::upper_bound(totals.begin(), totals.end() - 1, point) - totals.begin()];
  }
}

void Bootstrap::draw(Random& random, std::vector<uint32_t>& draws,
                     std::vector<Sample>& samples) const {
  const size_t count = rows_.size();
  draws.assign(count, with_replacement_ ? 0 : 1);
  const bool by_weight = !cumulative_weights_.empty();
  if (with_replacement_) by_weight ? draw_by_weight(random, draws) : draw_evenly(random, draws);
  samples.resize(count);
  size_t drawn = 0;
  for (Row i = 0; i < count; ++i) {
    const Row row = rows_[i];
    const float weight = by_weight || examples_.weights.empty() ? 1 : examples_.weights[row];
    samples[drawn] = {i, weight * static_cast<float>(draws[i]), examples_.targets[row]};
    drawn += draws[i] > 0 ? 1 : 0;
  }
  samples.resize(drawn);
  if (!options_.balances_samples || examples_.classes == 0) return;
  balance(samples, rows_, draws, examples_.targets, examples_.classes);
  for (const OtherOutput& other : examples_.other_outputs)
    balance(samples, rows_, draws, other.targets, other.classes);
}

}  // namespace workings
