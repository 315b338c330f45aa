#include "models/trees/leafwise.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/parallel.h"

namespace workings {
namespace {

constexpr double min_hessian = QuantizedGradients::min_hessian;
constexpr double category_smoothing = 10;
// A gain that is within the rounding error of the scores counts as no gain.
constexpr double min_relative_gain = 1e-12;
// A thread is worth waking for this many rows, or for this many additions to a histogram.
constexpr size_t min_thread_rows = 1024;
constexpr size_t min_thread_additions = 12'000;

// What one thread has found of a leaf and its sibling.
struct Findings {
  kernels::SumOfSquares squares = 0;  // of the first
  std::array<BestFeature, 2> best;
};

}  // namespace

LeafwiseGrower::LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads)
    : bins_(bins), settings_(settings), threads_(threads), gradients_(bins.rows.train.size()) {
  const size_t rows = bins.rows.train.size();
  const size_t parts = std::clamp<size_t>(rows / (2 * min_thread_rows), 1, threads);
  for (size_t part = 0; part < parts; ++part) {
    training_.emplace_back(shard_range(rows, part, parts));
    if (settings.subsample < 1) unsampled_.emplace_back(shard_range(rows, part, parts));
    const Range own = shard_range(bins.rows.held_out.size(), part, parts);
    held_out_.emplace_back(Range{rows + own.begin, rows + own.end});
  }
  partial_histograms_.resize(parts - 1);
}

void LeafwiseGrower::set_params() {
  const double scale = gradients_.units().per_hessian;
  params_ = {
      {.rows_mask = gradients_.units().rows_mask,
       .min_leaf = static_cast<int64_t>(std::min(settings_.min_leaf, bins_.rows.train.size())),
       .min_hessian = (min_hessian + settings_.l2) * scale,
       .l2 = settings_.l2 * scale},
      category_smoothing * scale,
      settings_.monotonic,
      settings_.regularization};
}

// Puts the tree's rows in the root, and gives their sums.
GradientSum LeafwiseGrower::sample_rows() {
  if (unsampled_.empty()) {
    parallel_for(training_.size(), [&](size_t part) { training_[part].reset(); });
    return gradients_.total();
  }
  const auto limit = static_cast<uint64_t>(settings_.subsample * 0x1p32);
  const auto is_sampled = [&](size_t row) { return mix_bits(key_ + row) >> 32 < limit; };
  std::vector<GradientSum> sums(training_.size());
  parallel_for(training_.size(), [&](size_t part) {
    training_[part].reset(is_sampled);
    unsampled_[part].reset([&](size_t row) { return !is_sampled(row); });
    GradientSum own{};
    for (const Row row : training_[part].rows_in(0)) own = own + gradients_.pairs()[row];
    sums[part] = own;
  });
  return std::accumulate(sums.begin(), sums.end(), GradientSum{});
}

bool LeafwiseGrower::may_split(const Leaf& leaf) const {
  return leaf.depth < settings_.max_depth && rows_of(leaf) / 2 >= settings_.min_leaf;
}

SplitSearch LeafwiseGrower::search_in(const Leaf& leaf) const {
  return {bins_,       params_,      leaf.histogram.data(),       leaf.sums,
          leaf.bounds, leaf.squares, mix_bits(~key_ + leaf.node), leaf.allowed};
}

LeafwiseGrower::Histogram LeafwiseGrower::take_histogram() {
  if (unused_histograms_.empty()) return Histogram(bins_.group_starts.back());
  Histogram histogram = std::move(unused_histograms_.back());
  unused_histograms_.pop_back();
  return histogram;
}

void LeafwiseGrower::release_histogram(Leaf& leaf) {
  if (!leaf.histogram.empty()) unused_histograms_.push_back(std::exchange(leaf.histogram, {}));
  leaf.gain = 0;
}

// With k splits to go, only the k leaves of highest gain can still be chosen.
void LeafwiseGrower::release_hopeless_leaves() {
  for (;;) {
    size_t candidates = 0;
    Leaf* weakest = nullptr;
    for (Leaf& leaf : leaves_) {
      if (!(leaf.gain > 0)) {
        release_histogram(leaf);
        continue;
      }
      ++candidates;
      if (weakest == nullptr || leaf.gain <= weakest->gain) weakest = &leaf;
    }
    if (weakest == nullptr || candidates + leaves_.size() <= settings_.leaves) return;
    release_histogram(*weakest);
  }
}

// The partitions get a thread each if they have this many rows in all.
void LeafwiseGrower::for_each_partition(size_t rows, FunctionRef<void(size_t)> work) const {
  if (rows >= min_thread_rows * training_.size()) return parallel_for(training_.size(), work);
  for (size_t part = 0; part < training_.size(); ++part) work(part);
}

kernels::SumOfSquares LeafwiseGrower::build_histogram(uint32_t node,
                                                      std::span<const RowPartition> partitions,
                                                      Range groups, Histogram& histogram) const {
  kernels::SumOfSquares squares = 0;
  const size_t* starts = bins_.group_starts.data();
  for (size_t first = groups.begin; first < groups.end; first += kernels::max_groups_at_once) {
    const size_t end = std::min(groups.end, first + kernels::max_groups_at_once);
    std::memset(&histogram[starts[first]], 0, (starts[end] - starts[first]) * sizeof(GradientSum));
    const size_t feature = first * kernels::group_width;
    const kernels::BinnedGroups own{
        &bins_.cells[feature], bins_.row_stride(),
        std::min(end * kernels::group_width, bins_.columns.size()) - feature, starts + first};
    squares = 0;
    for (const RowPartition& rows : partitions)
      squares +=
          kernels::add_to_histogram(own, rows.rows_in(node), gradients_.pairs(), histogram.data());
  }
  return squares;
}

// The first partition's histogram goes to the leaf itself.
kernels::SumOfSquares LeafwiseGrower::build_partial_histograms(Leaf& leaf) {
  std::vector<kernels::SumOfSquares> squares(training_.size());
  parallel_for(training_.size(), [&](size_t part) {
    Histogram& own = part == 0 ? leaf.histogram : partial_histograms_[part - 1];
    own.resize(bins_.group_starts.back());
    squares[part] = build_histogram(leaf.node, {&training_[part], 1}, {0, bins_.groups()}, own);
  });
  return std::reduce(squares.begin(), squares.end());
}

// Finds the best split of a leaf and of its sibling. Only the first leaf's histogram is built from
// rows. The sibling holds the parent's histogram, and gets its own by subtraction.
//
// The threads divide the features. But if the leaf is large and the features are few, each thread
// first builds a histogram of its own rows, and those are then added up.
void LeafwiseGrower::evaluate_splits(Leaf& smaller, Leaf* sibling) {
  smaller.histogram = take_histogram();
  const size_t groups = bins_.groups();
  const bool divides_rows = rows_of(smaller) >= min_thread_rows * training_.size() &&
                            groups < kernels::max_groups_at_once * threads_;
  const kernels::SumOfSquares known_squares = divides_rows ? build_partial_histograms(smaller) : 0;
  const kernels::SumOfSquares parent_squares = sibling != nullptr ? sibling->squares : 0;
  const std::array leaves{&smaller, sibling};
  const auto finish_group = [&](size_t group, Findings& own) {
    const size_t start = bins_.group_starts[group];
    const size_t size = bins_.group_starts[group + 1] - start;
    for (size_t p = 0; divides_rows && p < partial_histograms_.size(); ++p)
      kernels::add_sums({&partial_histograms_[p][start], size}, &smaller.histogram[start]);
    if (sibling != nullptr)
      kernels::subtract_sums({&smaller.histogram[start], size}, &sibling->histogram[start]);
    for (const size_t l : {0, 1}) {
      if (leaves[l] == nullptr || !may_split(*leaves[l])) continue;
      SplitSearch search = search_in(*leaves[l]);
      search.squares = l == 0 ? own.squares : parent_squares - own.squares;
      search_group(search, group, own.best[l]);
    }
  };
  const size_t additions = rows_of(smaller) * bins_.columns.size() + 4 * bins_.group_starts.back();
  const size_t threads =
      std::clamp<size_t>(additions / min_thread_additions, 1, std::min(threads_, groups));
  std::vector<Findings> found(threads);
  parallel_for(threads, [&](size_t thread) {
    const Range own = shard_range(groups, thread, threads);
    Findings findings{known_squares};
    for (size_t first = own.begin; first < own.end; first += kernels::max_groups_at_once) {
      const Range some{first, std::min(own.end, first + kernels::max_groups_at_once)};
      if (!divides_rows)
        findings.squares = build_histogram(smaller.node, training_, some, smaller.histogram);
      for (size_t group = some.begin; group < some.end; ++group) finish_group(group, findings);
    }
    found[thread] = findings;
  });
  smaller.squares = found[0].squares;
  if (sibling != nullptr) sibling->squares -= smaller.squares;
  for (size_t l = 0; l < 2 && leaves[l] != nullptr; ++l) {
    Leaf& leaf = *leaves[l];
    leaf.best = std::ranges::max(found, {}, [&](const Findings& own) {
                  return own.best[l].noisy_score;
                }).best[l];
    leaf.gain = leaf.best.score - min_relative_gain * std::abs(leaf.best.score) -
                params_.leaf_score(leaf.sums, leaf.bounds);
  }
}

// After a split on a constrained feature, no leaf below one child may pass the midpoint of the two
// children's steps. So every leaf on one side stays above every leaf on the other.
void LeafwiseGrower::bound_children(const Leaf& parent, Leaf& left, Leaf& right) const {
  left.bounds = right.bounds = parent.bounds;
  const int direction = params_.direction(parent.best.feature);
  if (direction == 0) return;
  const double middle = std::midpoint(params_.step_within(left.sums, parent.bounds),
                                      params_.step_within(right.sums, parent.bounds));
  (direction > 0 ? left : right).bounds.high = middle;
  (direction > 0 ? right : left).bounds.low = middle;
}

void LeafwiseGrower::constrain_children(Leaf& parent, Leaf& left, Leaf& right) const {
  if (settings_.interactions.empty()) return;
  parent.path.push_back(parent.best.feature);
  left.path = right.path = parent.path;
  left.allowed = right.allowed =
      allowed_features(settings_.interactions, parent.path, bins_.columns.size());
}

SplitRule LeafwiseGrower::rule_for(uint32_t feature, const SplitEntry& split) const {
  const Bins::Column& column = bins_.columns[feature];
  SplitRule rule{.feature = feature, .missing_left = split.left_bins[0]};
  if (column.categorical) {
    rule.levels = split.left_bins >> 1;
  } else {
    rule.threshold = split.last_left < column.count ? column.thresholds[split.last_left - 1]
                                                    : SplitRule::any_number;
  }
  return rule;
}

// The left child takes the leaf's place in the list, and the right child goes last.
void LeafwiseGrower::split_leaf(size_t index, Tree& tree) {
  Leaf parent = std::move(leaves_[index]);
  const uint32_t feature = parent.best.feature;
  const SplitEntry entry = choose_split(search_in(parent), feature);
  Leaf& right = leaves_.emplace_back(Leaf{0, parent.depth + 1, parent.sums - entry.left});
  Leaf& left = leaves_[index] = {0, parent.depth + 1, entry.left};
  left.node = tree.split(parent.node, rule_for(feature, entry), rows_of(left), rows_of(right));
  right.node = left.node + 1;
  bound_children(parent, left, right);
  constrain_children(parent, left, right);

  BinSplit& split = splits_.emplace_back(
      BinSplit{parent.node, left.node, {&bins_.cells[feature], bins_.row_stride()}});
  for (size_t b = 0; b <= bins_.columns[feature].count; ++b)
    split.test.goes_left[b] = entry.left_bins[b];
  for_each_partition(rows_of(parent), [&](size_t part) { training_[part].apply(split); });

  auto [smaller, larger] =
      rows_of(left) <= rows_of(right) ? std::pair{&left, &right} : std::pair{&right, &left};
  larger->histogram = std::move(parent.histogram);
  larger->squares = parent.squares;
  if (leaves_.size() < settings_.leaves && may_split(*larger)) evaluate_splits(*smaller, larger);
}

double LeafwiseGrower::value_of(const Leaf& leaf, const LeafStep& leaf_step) const {
  const kernels::FixedPoint& units = gradients_.units();
  const double hessian = params_.hessian(leaf.sums) / units.per_hessian;
  double value = -settings_.rate * static_cast<double>(leaf.sums.g) / units.per_gradient /
                 (std::max(hessian, min_hessian) + settings_.l2);
  if (leaf_step) {
    Rows rows;
    for (const RowPartition& part : training_)
      std::ranges::copy(part.rows_in(leaf.node), std::back_inserter(rows));
    value = rows.empty() ? 0 : settings_.rate * leaf_step(rows);
  }
  if (settings_.monotonic.empty()) return value;
  const double unit = settings_.rate * units.per_hessian / units.per_gradient;
  return std::clamp(value, leaf.bounds.low * unit, leaf.bounds.high * unit);
}

Rows LeafwiseGrower::sampled_rows() const {
  Rows rows;
  for (const Leaf& leaf : leaves_) {
    for (const RowPartition& part : training_)
      std::ranges::copy(part.rows_in(leaf.node), std::back_inserter(rows));
  }
  return rows;
}

void LeafwiseGrower::add_to_scores(const Tree& tree, RowScores scores) {
  const size_t first_held_out = bins_.rows.train.size();
  parallel_for(training_.size(), [&](size_t part) {
    held_out_[part].reset();
    for (const BinSplit& split : splits_) {
      held_out_[part].apply(split);
      if (!unsampled_.empty()) unsampled_[part].apply(split);
    }
    for (const Leaf& leaf : leaves_) {
      const double value = tree.values(leaf.node)[0].value;
      for (const Row r : training_[part].rows_in(leaf.node)) scores.training[r] += value;
      for (const Row r : held_out_[part].rows_in(leaf.node))
        scores.held_out[r - first_held_out] += value;
      if (unsampled_.empty()) continue;
      for (const Row r : unsampled_[part].rows_in(leaf.node)) scores.training[r] += value;
    }
  });
}

Tree LeafwiseGrower::grow(GradientSource gradients, uint32_t output, uint64_t key, RowScores scores,
                          const LeafStep& leaf_step) {
  gradients_.compute(gradients, training_.size());
  set_params();
  key_ = key;
  splits_.clear();
  leaves_.assign(1, {.sums = sample_rows()});
  if (may_split(leaves_[0])) evaluate_splits(leaves_[0], nullptr);
  Tree tree(rows_of(leaves_[0]));
  for (;;) {
    release_hopeless_leaves();
    const auto best = std::ranges::max_element(leaves_, {}, &Leaf::gain);
    if (best->gain == 0) break;
    split_leaf(best - leaves_.begin(), tree);
  }
  std::vector<double> values(leaves_.size());
  const auto compute_value = [&](size_t l, size_t) { values[l] = value_of(leaves_[l], leaf_step); };
  if (leaf_step && threads_ > 1) {
    parallel_queue(leaves_.size(), compute_value);
  } else {
    for (size_t l = 0; l < leaves_.size(); ++l) compute_value(l, 0);
  }
  for (size_t l = 0; l < leaves_.size(); ++l)
    tree.set_values(leaves_[l].node, std::array{LeafValue{output, values[l]}});
  add_to_scores(tree, scores);
  return tree;
}

}  // namespace workings
