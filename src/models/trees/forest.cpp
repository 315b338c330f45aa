#include "models/trees/forest.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/parallel.h"
#include "models/trees/bootstrap.h"
#include "models/trees/out_of_bag.h"

namespace workings {
namespace {

// The training data, prepared once for all the trees of a forest.
struct ForestData {
  explicit ForestData(const ForestTraining& own)
      : training(own),
        rows(rows_with_weight(own.examples, own.rows)),
        columns(prepared(own.cache, own_ranks, own.examples.features, rows).columns),
        bootstrap(own.examples, rows, own.options, own.bootstrap) {}

  const ForestTraining& training;
  Rows rows;
  std::optional<RankedTable> own_ranks;
  const std::vector<RankedColumn>& columns;
  Bootstrap bootstrap;
};

// A tree with the values of one output. The statistics are as in ForestFit.
struct OutputTree {
  Tree tree{0};
  std::vector<double> statistics;
};

// Grows one CART tree at a time, depth first.
class TreeBuilder {
 public:
  explicit TreeBuilder(const ForestData& data)
      : data_(data),
        options_(data.training.options),
        splitter_(data.rows.size(), data.training.examples.classes, options_.criterion.value(),
                  options_.min_leaf.value(), data.bootstrap.has_integer_weights()),
        spare_(data.rows.size()) {
    splitter_.add_outputs(data.training.examples.other_outputs, data.rows);
  }

  // Draws a tree's sample, and returns its generator for the draws that follow.
  Random draw_samples(size_t number) {
    Random random(data_.training.seed, Stream::trees, number);
    data_.bootstrap.draw(random, draws_, samples_);
    return random;
  }

  // `tick` reports progress at every large node.
  Tree grow(size_t number, FunctionRef<void(double done)> tick) {
    Random random = draw_samples(number);
    features_ = all_rows(data_.columns.size());
    impurity_decreases.assign(features_.size(), 0);
    splitter_.begin(samples_);
    const double root_weight = splitter_.weight();
    // A child with exactly the minimum weight fraction must pass, although weights are rounded.
    constexpr double rounding = 1e-6;
    splitter_.set_min_leaf_weight(options_.min_leaf_weight.value_or(0) * root_weight *
                                  (1 - rounding));
    Tree tree(samples_.size());
    std::vector<PendingNode> stack{{0, {0, samples_.size()}, 0}};
    while (!stack.empty()) {
      const auto [node, range, depth] = stack.back();
      stack.pop_back();
      const std::span<Sample> samples = std::span(samples_).subspan(range.begin, range.size());
      if (samples.size() >= large_node)
        tick(static_cast<double>(range.begin) / static_cast<double>(samples_.size()));
      const bool is_impure = splitter_.begin(samples);
      if (options_.keeps_statistics || options_.prunes()) {
        statistics_.resize(tree.size());
        statistics_[node] = splitter_.statistics();
      }
      const bool may_split = is_impure && depth + 1 != options_.max_leaves &&
                             depth != options_.max_depth &&
                             samples.size() / 2 >= *options_.min_leaf &&
                             samples.size() >= options_.min_split.value_or(0);
      const SplitRecord split = may_split ? search(random) : SplitRecord{};
      const double decrease =
          split.exists() ? std::max(0.0, splitter_.gain(split)) * splitter_.weight() / root_weight
                         : 0;
      if (!split.exists() || decrease < options_.min_impurity_decrease.value_or(0)) {
        tree.set_values(node, splitter_.leaf_values());
        for (size_t i = 0; i < samples.size() && !leaves.empty(); ++i)
          leaves[samples[i].row] = node;
        continue;
      }
      impurity_decreases[split.feature] += decrease;
      if (watched_split == tree.leaves() - 1) watch(node, samples, split);
      const size_t left_rows = partition(samples, split);
      const uint32_t left = tree.split(node, rule_for(split, samples.size(), left_rows), left_rows,
                                       samples.size() - left_rows);
      stack.push_back({left + 1, {range.begin + left_rows, range.end}, depth + 1});
      stack.push_back({left, {range.begin, range.begin + left_rows}, depth + 1});
    }
    if (options_.prunes()) prune(tree);
    return tree;
  }

  // Of the last tree, as in ForestFit.
  std::vector<double> node_statistics(const Tree& tree) const {
    const double unit = data_.bootstrap.unit_weight();
    std::vector<double> flat;
    tree.for_each_node([&](uint32_t node) {
      const auto [weight, impurity, value] = statistics_[node];
      flat.insert(flat.end(), {weight * unit, impurity, value});
    });
    return flat;
  }

  // The last tree, with another output's values. Its nodes' samples still lie side by side.
  OutputTree for_other_output(Tree tree, size_t output) {
    tree.clear_values();
    std::vector<double> statistics;
    size_t first = 0;
    tree.for_each_node([&](uint32_t node) {
      Splitter& own = splitter_.other_output(output, {&samples_[first], tree.rows(node)});
      const auto [weight, impurity, value] = own.statistics();
      statistics.insert(statistics.end(),
                        {weight * data_.bootstrap.unit_weight(), impurity, value});
      if (!tree.is_leaf(node)) return;
      tree.set_values(node, own.leaf_values());
      first += tree.rows(node);
    });
    return {std::move(tree), std::move(statistics)};
  }

  // How many times each row is in the last tree's bootstrap sample.
  const std::vector<uint32_t>& draws() const { return draws_; }

  std::vector<double> impurity_decreases;  // of the last tree, by feature
  std::span<uint32_t> leaves;  // if it is given, it gets the leaf of each row that is drawn
  std::optional<size_t> watched_split;
  WatchedSplit watched;

 private:
  static constexpr size_t large_node = 4096;
  struct PendingNode {
    uint32_t node;
    Range samples;
    size_t depth;
  };

  void prune(Tree& tree) {
    const std::vector<uint32_t> places =
        prune_tree(tree, statistics_, options_, data_.training.examples.classes);
    for (size_t i = 0; i < samples_.size() && !leaves.empty(); ++i)
      leaves[samples_[i].row] = places[leaves[samples_[i].row]];
    std::ranges::fill(impurity_decreases, 0);
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (!tree.is_leaf(node))
        impurity_decreases[tree.feature(node)] += impurity_decrease(tree, statistics_, node);
    }
  }

  // Finds the best split among a random subset of the features. As in scikit-learn, a feature that
  // is constant in this node does not count towards the subset's size.
  SplitRecord search(Random& random) {
    SplitRecord best;
    size_t varying = 0;
    for (tried_ = 0; tried_ < features_.size() && varying < *options_.features; ++tried_) {
      if (data_.training.bootstrap || options_.random_thresholds ||
          *options_.features < features_.size())
        std::swap(features_[tried_], features_[tried_ + random.below(features_.size() - tried_)]);
      const Row feature = features_[tried_];
      Random* draws = options_.random_thresholds ? &random : nullptr;
      varying += splitter_.search(data_.columns[feature], feature, best, draws) ? 1 : 0;
    }
    return best;
  }

  // A stable partition, so that the children also read each column in order.
  size_t partition(std::span<Sample> samples, const SplitRecord& split) {
    const RankedColumn& column = data_.columns[split.feature];
    const auto part = [&](const auto& ranks, const auto& goes_left) {
      Sample* left = samples.data();
      Sample* right = spare_.data();
      const auto* of_row = ranks.data();
      // The directions of 64 samples are collected in a register first, because a load may stall
      // until the addresses of all earlier stores are known.
      for (size_t first = 0; first < samples.size(); first += 64) {
        const auto block = samples.subspan(first, std::min<size_t>(64, samples.size() - first));
        uint64_t directions = 0;
        for (size_t i = block.size(); i-- > 0;)
          directions = 2 * directions + goes_left(of_row[block[i].row]);
        for (const Sample sample : block) {
          *left = *right = sample;
          left += directions % 2;
          right += 1 - directions % 2;
          directions /= 2;
        }
      }
      std::copy(spare_.data(), right, left);
      return static_cast<size_t>(left - samples.data());
    };
    const uint32_t also_left = split.missing_left.value_or(false) ? column.missing() : 0;
    return std::visit(
        [&, last = split.last_left](const auto& ranks) {
          if (column.categorical)
            return part(ranks, [&](uint32_t rank) { return split.left_levels[rank]; });
          return part(ranks, [=](uint32_t rank) { return (rank <= last) | (rank == also_left); });
        },
        column.ranks);
  }

  // A missing value or a category that this node never saw is sent to the larger child.
  SplitRule rule_for(const SplitRecord& split, size_t rows, size_t left_rows) const {
    const RankedColumn& column = data_.columns[split.feature];
    const bool left_is_larger = 2 * left_rows > rows;
    SplitRule rule{.feature = split.feature,
                   .missing_left = split.missing_left.value_or(left_is_larger)};
    if (column.categorical) {
      rule.levels.emplace();
      for (uint32_t level = 0; level < column.missing(); ++level)
        (*rule.levels)[level] =
            left_is_larger ? !split.right_levels[level] : split.left_levels[level];
    } else {
      rule.threshold =
          split.first_right == column.missing()
              ? SplitRule::any_number
              : threshold_between(column.values[split.last_left], column.values[split.first_right]);
    }
    return rule;
  }

  void watch(uint32_t node, std::span<const Sample> samples, const SplitRecord& chosen) {
    watched = {node, {samples.begin(), samples.end()}};
    for (const Row feature : std::span(features_).first(tried_)) {
      SplitRecord split;
      splitter_.search(data_.columns[feature], feature, split);
      if (!split.exists()) continue;
      if (feature == chosen.feature) watched.chosen = watched.candidates.size();
      std::vector<Sample> copy = watched.samples;
      watched.candidates.push_back(
          {rule_for(split, copy.size(), partition(copy, split)), splitter_.gain(split)});
    }
    for (Sample& sample : watched.samples) sample.row = data_.rows[sample.row];
  }

  const ForestData& data_;
  const TreeOptions& options_;
  Splitter splitter_;
  std::vector<NodeStatistics> statistics_;
  std::vector<uint32_t> draws_;
  std::vector<Sample> samples_;
  std::vector<Sample> spare_;
  Rows features_;
  size_t tried_ = 0;  // how many of `features_` the current node has searched
};

// Gives each row's out-of-bag prediction, and keeps its scores if they are wanted.
std::vector<double> score_out_of_bag(const ForestData& data, std::vector<Bag>& bags,
                                     ForestFit& fit) {
  const Examples& examples = data.training.examples;
  const TreeEnsemble::Parts& parts = fit.model.parts();
  if (data.training.detail == Detail::lists)
    fit.out_of_bag_scores.assign(row_count(examples.features) * parts.scores(), NAN);
  return predict_out_of_bag(examples, data.rows, parts, bags, fit.out_of_bag_scores);
}

void score_all_outputs(const ForestData& data, std::vector<Bag>& bags, ForestFit& fit) {
  fit.out_of_bag =
      score_predictions(data.training.examples, data.rows, score_out_of_bag(data, bags, fit));
  for (ForestFit& other : fit.other_outputs) score_out_of_bag(data, bags, other);
}

ForestFit forest_of(size_t inputs, size_t classes, std::vector<OutputTree> trees) {
  TreeEnsemble::Parts parts{inputs, classes};
  std::vector<double> statistics;
  for (OutputTree& own : trees) {
    parts.trees.push_back(std::move(own.tree));
    std::ranges::copy(std::exchange(own.statistics, {}), std::back_inserter(statistics));
  }
  return {.model = TreeEnsemble(std::move(parts)), .node_statistics = std::move(statistics)};
}

}  // namespace

ForestFit fit_forest(const ForestTraining& training) {
  const ForestData data(training);
  const size_t count = training.options.trees.value();
  const size_t inputs = data.columns.size();
  const std::vector<OtherOutput>& others = training.examples.other_outputs;
  const size_t kept = training.start != nullptr ? training.start->parts().trees.size() : 0;
  std::vector<OutputTree> trees(count);
  std::vector other_trees(others.size(), trees);
  std::vector<Bag> bags(count);
  constexpr size_t max_kept_leaves = size_t{1} << 26;
  const bool predicts = training.predicts_training_rows && kept == 0 &&
                        data.rows.size() == training.rows.size() &&
                        data.rows.size() * count <= max_kept_leaves;
  const size_t kept_leaves = predicts ? data.rows.size() : 0;
  std::vector<std::optional<TreeBuilder>> builders(thread_count());
  std::vector<double> impurity_decreases(count * inputs);
  std::atomic<bool> interrupted = false;
  const auto grow = [&](size_t t, size_t worker) {
    const auto tick = [&](double done) {
      const double fraction = (static_cast<double>(t) + done) / static_cast<double>(count);
      if (worker == 0 && !goes_on(training.listener, {.fraction = fraction})) interrupted = true;
      if (interrupted) throw Interrupted();
    };
    tick(0);
    TreeBuilder& builder = builders[worker] ? *builders[worker] : builders[worker].emplace(data);
    if (t < kept) {
      builder.draw_samples(t);
      trees[t].tree = training.start->parts().trees[t];
    } else {
      bags[t].leaves.resize(kept_leaves);
      builder.leaves = bags[t].leaves;
      const Tree& tree = trees[t].tree = builder.grow(t, tick);
      if (training.options.keeps_statistics) trees[t].statistics = builder.node_statistics(tree);
      std::ranges::copy(builder.impurity_decreases, &impurity_decreases[t * inputs]);
      for (size_t o = 0; o < others.size(); ++o)
        other_trees[o][t] = builder.for_other_output(tree, o);
    }
    bags[t].is_drawn.assign(builder.draws().begin(), builder.draws().end());
  };
  try {
    parallel_queue(count, grow);
  } catch (const Interrupted&) {
    const auto is_unfinished = [](const Bag& bag) { return bag.is_drawn.empty(); };
    trees.resize(std::ranges::find_if(bags, is_unfinished) - bags.begin());
    if (trees.empty()) throw;
    return forest_of(inputs, training.examples.classes, std::move(trees));
  }
  ForestFit fit = forest_of(inputs, training.examples.classes, std::move(trees));
  fit.impurity_decreases = std::move(impurity_decreases);
  for (size_t o = 0; o < others.size(); ++o)
    fit.other_outputs.push_back(forest_of(inputs, others[o].classes, std::move(other_trees[o])));
  if (training.bootstrap && training.detail != Detail::none) score_all_outputs(data, bags, fit);
  if (predicts && (!training.bootstrap || training.detail != Detail::none))
    fit.training_predictions = predict_from_leaves(fit.model, bags);
  return fit;
}

WatchedSplit watch_split(const ForestTraining& training, size_t tree, size_t split) {
  const ForestData data(training);
  TreeBuilder builder(data);
  builder.watched_split = split;
  builder.grow(tree, [](double) {});
  return std::move(builder.watched);
}

}  // namespace workings
