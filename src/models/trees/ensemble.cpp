#include "models/trees/ensemble.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "base/hash.h"
#include "base/parallel.h"
#include "models/softmax.h"
#include "models/trees/quick_scorer.h"
#include "models/trees/row_scorer.h"

namespace workings {
namespace {

// A block of rows is passed through one tree after another, so that each tree is loaded into the
// cache once per block.
constexpr size_t max_block_cells = 1 << 16;
constexpr size_t max_block_rows = 2048;
// With fewer rows, laying the trees out takes longer than it saves.
constexpr size_t min_quick_scorer_rows = 256;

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

// Deep trees read each cell many times, which is quicker if a row's cells lie together.
RawFeatures to_row_major(const ColumnFeatures& features, std::span<const Row> rows) {
  const size_t width = features.cols();
  RawFeatures copy{features.levels, std::vector<double>(rows.size() * width)};
  for (size_t f = 0; f < width; ++f) {
    for (size_t r = 0; r < rows.size(); ++r)
      copy.values[r * width + f] = features.columns[f][rows[r]];
  }
  return copy;
}

}  // namespace

class TreeEnsemble::Layouts {
 public:
  // Null unless the trees suit it. A forest's are few and large, and would only be copied.
  const RowScorer* for_one_row(const Parts& parts) {
    std::call_once(once_, [&] {
      if (parts.is_boosted() && RowScorer::suits(parts.trees, parts.inputs))
        row_scorer_.emplace(parts.trees);
    });
    return row_scorer_ ? &*row_scorer_ : nullptr;
  }

 private:
  std::once_flag once_;
  std::optional<RowScorer> row_scorer_;
};

TreeEnsemble::TreeEnsemble(Parts parts)
    : parts_(std::move(parts)), layouts_(std::make_shared<Layouts>()) {}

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

void TreeEnsemble::add_leaves(const double* row, double* sums, size_t trees) const {
  std::array<Walker<double>, walkers_in_step> walkers{};
  for (size_t first = 0; first < trees; first += walkers_in_step) {
    const size_t count = std::min(walkers_in_step, trees - first);
    for (size_t w = 0; w < count; ++w) walkers[w] = {&parts_.trees[first + w], row};
    walk_to_leaves<double>({walkers.data(), count});
    for (size_t w = 0; w < count; ++w) walkers[w].tree->add_values(walkers[w].node, sums);
  }
}

void TreeEnsemble::score(const double* row, std::span<double> scores, size_t trees) const {
  begin(scores);
  add_leaves(row, scores.data(), std::min(trees, parts_.trees.size()));
  finish(scores);
}

void TreeEnsemble::write_predictions(std::span<double> sums, size_t first, Predictions& out) const {
  const size_t width = parts_.scores();
  std::vector<double> probabilities(parts_.classes);
  for (size_t at = 0, r = first; at < sums.size(); at += width, ++r) {
    const std::span<double> scores = sums.subspan(at, width);
    finish(scores);
    std::ranges::copy(scores, out.scores.view().row(r));
    out.values[r] = scores[0];
    if (parts_.classes == 0) continue;
    if (parts_.is_boosted()) to_probabilities(scores, probabilities);
    const std::span<float> as_floats(out.probabilities.view().row(r), parts_.classes);
    std::ranges::copy(parts_.is_boosted() ? probabilities : scores, as_floats.begin());
    out.values[r] = static_cast<double>(std::ranges::max_element(as_floats) - as_floats.begin());
  }
}

Predictions TreeEnsemble::empty_predictions(size_t rows) const {
  return {large_matrix(rows, parts_.scores()), large_matrix(rows, parts_.classes),
          std::vector<double>(rows)};
}

Predictions TreeEnsemble::predict(const Features& features, std::span<const Row> rows) const {
  const size_t width = parts_.scores();
  Predictions out = empty_predictions(rows.size());
  std::optional<QuickScorer> quick;
  if (rows.size() >= min_quick_scorer_rows && QuickScorer::suits(parts_.trees))
    quick.emplace(parts_.trees);
  const size_t block =
      std::clamp(max_block_cells / inputs() / kernels::tile_rows * kernels::tile_rows,
                 4 * kernels::tile_rows, max_block_rows);
  parallel_queue(divide_up(rows.size(), block), [&](size_t task, size_t) {
    const auto own = rows.subspan(task * block, std::min(block, rows.size() - task * block));
    std::vector<double> sums(own.size() * width);
    for (size_t r = 0; r < own.size(); ++r) begin({&sums[r * width], width});
    if (quick) {
      quick->add_leaves(features, own, width, sums);
    } else if (own.size() < walkers_in_step) {
      std::vector<double> scratch;
      const RowScorer* packed = layouts_->for_one_row(parts_);
      for (size_t r = 0; r < own.size(); ++r) {
        const double* row = raw_row(features, own[r], scratch);
        packed != nullptr ? packed->add_leaves({row, inputs()}, &sums[r * width])
                          : add_leaves(row, &sums[r * width], parts_.trees.size());
      }
    } else {
      std::optional<Features> copied;
      Rows walked(own.begin(), own.end());
      if (const auto* by_column = std::get_if<ColumnFeatures>(&features)) {
        copied = to_row_major(*by_column, own);
        walked = all_rows(own.size());
      }
      std::vector<uint32_t> leaves(own.size());
      for (const Tree& tree : parts_.trees) {
        find_leaves(tree, copied ? *copied : features, walked, leaves);
        for (size_t r = 0; r < own.size(); ++r) tree.add_values(leaves[r], &sums[r * width]);
      }
    }
    write_predictions(sums, task * block, out);
  });
  return out;
}

}  // namespace workings
