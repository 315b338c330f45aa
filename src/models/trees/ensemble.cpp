#include "models/trees/ensemble.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/softmax.h"

namespace workings {
namespace {

// A block of rows is passed through one tree after another, so that each tree is loaded into the
// cache once per block.
constexpr size_t max_block_cells = 1 << 16;
constexpr size_t max_block_rows = 2048;

void add_leaf(const Tree& tree, uint32_t leaf, double* scores) {
  for (const LeafValue& own : tree.values(leaf)) scores[own.output] += own.value;
}

std::string hash_of(const Tree& tree) {
  Hash hash;
  std::vector<double> numbers;
  tree.for_each_node([&](uint32_t node) {
    for (const LeafValue& own : tree.values(node)) {
      numbers.push_back(own.output);
      numbers.push_back(own.value);
    }
    if (tree.is_leaf(node)) return;
    const SplitRule rule = tree.rule(node);
    numbers.push_back(2.0 * rule.feature + (rule.missing_left ? 1 : 0));
    numbers.push_back(rule.threshold);
    if (rule.levels) hash.add(std::span(&*rule.levels, 1));
  });
  return hash.add(numbers).hex();
}

}  // namespace

void to_probabilities(std::span<const double> logits, std::span<double> probabilities) {
  if (logits.size() > 1) return softmax(logits, probabilities);
  probabilities[0] = 1 / (1 + std::exp(logits[0]));
  probabilities[1] = 1 / (1 + std::exp(-logits[0]));
}

std::string TreeEnsemble::weights_hash() const {
  std::vector<std::string> hashes(parts_.trees.size());
  parallel_queue(hashes.size(), [&](size_t t, size_t) { hashes[t] = hash_of(parts_.trees[t]); });
  Hash hash;
  for (const std::string& own : hashes) hash.add(own);
  return hash.add(parts_.base_scores).hex();
}

void TreeEnsemble::begin(std::span<double> scores) const {
  for (size_t s = 0; s < scores.size(); ++s)
    scores[s] = parts_.is_boosted() ? parts_.base_scores[s] : 0;
}

void TreeEnsemble::finish(std::span<double> scores) const {
  if (parts_.is_boosted()) return;
  for (double& sum : scores) sum /= static_cast<double>(parts_.trees.size());
}

void TreeEnsemble::score(const double* row, std::span<double> scores, size_t trees) const {
  begin(scores);
  trees = std::min(trees, parts_.trees.size());
  std::array<Walker, walkers_in_step> walkers{};
  for (size_t first = 0; first < trees; first += walkers_in_step) {
    const size_t count = std::min(walkers_in_step, trees - first);
    for (size_t w = 0; w < count; ++w) walkers[w] = {&parts_.trees[first + w], row};
    walk_to_leaves({walkers.data(), count});
    for (size_t w = 0; w < count; ++w) add_leaf(*walkers[w].tree, walkers[w].node, scores.data());
  }
  finish(scores);
}

void TreeEnsemble::write_prediction(std::span<const double> scores, size_t position,
                                    Predictions& out) const {
  std::ranges::copy(scores, out.scores.view().row(position));
  out.values[position] = scores[0];
  if (parts_.classes == 0) return;
  std::vector<double> probabilities(scores.begin(), scores.end());
  probabilities.resize(parts_.classes);
  if (parts_.is_boosted()) to_probabilities(scores, probabilities);
  const std::span<float> as_floats(out.probabilities.view().row(position), probabilities.size());
  std::ranges::copy(probabilities, as_floats.begin());
  out.values[position] =
      static_cast<double>(std::ranges::max_element(as_floats) - as_floats.begin());
}

Predictions TreeEnsemble::predict(const Features& features, std::span<const Row> rows) const {
  const size_t width = parts_.scores();
  Predictions out{Matrix(rows.size(), width), Matrix(rows.size(), parts_.classes),
                  std::vector<double>(rows.size())};
  // Images go row by row, so that each is unpacked only once for all the trees.
  const bool row_by_row =
      rows.size() < walkers_in_step || !std::holds_alternative<RawFeatures>(features);
  const size_t block = std::clamp(max_block_cells / inputs(), walkers_in_step, max_block_rows);
  parallel_queue(divide_up(rows.size(), block), [&](size_t task, size_t) {
    const auto own = rows.subspan(task * block, std::min(block, rows.size() - task * block));
    std::vector<double> sums(own.size() * width);
    const auto scores = [&](size_t r) { return std::span(sums).subspan(r * width, width); };
    if (row_by_row) {
      std::vector<double> scratch;
      for (size_t r = 0; r < own.size(); ++r) score(raw_row(features, own[r], scratch), scores(r));
    } else {
      for (size_t r = 0; r < own.size(); ++r) begin(scores(r));
      for (const Tree& tree : parts_.trees) {
        find_leaves(tree, features, own,
                    [&](size_t r, uint32_t leaf) { add_leaf(tree, leaf, scores(r).data()); });
      }
      for (size_t r = 0; r < own.size(); ++r) finish(scores(r));
    }
    for (size_t r = 0; r < own.size(); ++r) write_prediction(scores(r), task * block + r, out);
  });
  return out;
}

}  // namespace workings
