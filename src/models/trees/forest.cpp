#include "models/trees/forest.h"

#include <algorithm>
#include <atomic>

#include "base/parallel.h"
#include "base/split.h"
#include "models/trees/out_of_bag.h"

namespace workings {
namespace {

// What all the trees of a forest share.
struct Ground {
  explicit Ground(const ForestTraining& own)
      : training(own),
        rows(with_weight(own.examples, own.rows)),
        columns(rank_columns(own.examples.features, rows)) {
    if (own.bootstrap && own.options.weighted_bootstrap) {
      double total = 0;
      for (const Row row : rows) cumulative_weights.push_back(total += own.examples.weight(row));
    }
    if (own.examples.duplicates.empty()) return;
    firsts = first_duplicates(rows, own.examples.duplicates);
    std::ranges::copy_if(all_rows(rows.size()), std::back_inserter(distinct),
                         [&](Row i) { return firsts[i] == i; });
  }

  const ForestTraining& training;
  Rows rows;
  std::vector<RankedColumn> columns;
  // Positions in `rows`, if there are copies: of each row's first copy, and of all the first ones.
  Rows firsts;
  Rows distinct;
  std::vector<double> cumulative_weights;  // of `rows`, if they are drawn by weight
};

// Without weights a tree weighs as many as its draws, and those may far outnumber the rows.
bool has_whole_weights(const Ground& ground) {
  const size_t draws = std::max(ground.rows.size(), ground.training.options.draws.value_or(0));
  // A row that is drawn with its copies may bring more than its share.
  const size_t margin = ground.firsts.empty() ? 1 : 4;
  return ground.training.examples.weights.empty() && margin * draws <= Splitter::most_whole_weight;
}

class Grower {
 public:
  explicit Grower(const Ground& ground)
      : ground_(ground),
        options_(ground.training.options),
        splitter_(ground.rows.size(), ground.training.examples.classes, options_.criterion.value(),
                  options_.min_leaf.value(), has_whole_weights(ground)),
        spare_(ground.rows.size()) {}

  // `tick` is called at every large node.
  Tree grow(size_t number, FunctionRef<void(double done)> tick) {
    Random random(ground_.training.seed, Stream::trees, number);
    draw_samples(random);
    features_ = all_rows(ground_.columns.size());
    decreases.assign(features_.size(), 0);
    splitter_.begin(samples_);
    const double root_weight = splitter_.weight();
    // A side with exactly the share must pass, though its weights are floats.
    constexpr double rounding = 1e-6;
    splitter_.require_weight(options_.leaf_share.value_or(0) * root_weight * (1 - rounding));
    Tree tree(samples_.size());
    std::vector<Open> open{{0, {0, samples_.size()}, 0}};
    while (!open.empty()) {
      const auto [node, range, depth] = open.back();
      open.pop_back();
      const std::span<Sample> samples = std::span(samples_).subspan(range.begin, range.size());
      if (samples.size() >= large_node)
        tick(static_cast<double>(range.begin) / static_cast<double>(samples_.size()));
      const bool may_split = splitter_.begin(samples) && depth != options_.max_depth &&
                             samples.size() / 2 >= *options_.min_leaf &&
                             samples.size() >= options_.min_split.value_or(0);
      const Cut cut = may_split ? search(random) : Cut{};
      const double decrease =
          cut.exists() ? std::max(0.0, splitter_.gain(cut)) * splitter_.weight() / root_weight : 0;
      if (!cut.exists() || decrease < options_.least_decrease.value_or(0)) {
        tree.set_values(node, splitter_.leaf_values());
        continue;
      }
      decreases[cut.feature] += decrease;
      if (watched_split == tree.leaves() - 1) watch(node, samples, cut);
      const size_t left_rows = partition(samples, cut);
      const uint32_t left = tree.split(node, question_for(cut, samples.size(), left_rows),
                                       left_rows, samples.size() - left_rows);
      open.push_back({left + 1, {range.begin + left_rows, range.end}, depth + 1});
      open.push_back({left, {range.begin, range.begin + left_rows}, depth + 1});
    }
    return tree;
  }

  // How often the last tree drew each row.
  const std::vector<uint32_t>& draws() const { return draws_; }

  std::vector<double> decreases;  // in the last tree, by feature
  std::optional<size_t> watched_split;
  WatchedSplit watched;

 private:
  static constexpr size_t large_node = 4096;
  struct Open {
    uint32_t node;
    Range samples;
    size_t depth;
  };

  // A row is drawn together with its copies, so that it is out of the bag only if they all are.
  void draw_with_replacement(Random& random) {
    const Rows& distinct = ground_.distinct;
    const size_t count = distinct.empty() ? draws_.size() : distinct.size();
    for (size_t left = options_.draws.value_or(count); left > 0; --left) {
      const size_t drawn = random.below(count);
      ++draws_[distinct.empty() ? drawn : distinct[drawn]];
    }
    for (size_t i = 0; i < ground_.firsts.size(); ++i) draws_[i] = draws_[ground_.firsts[i]];
  }

  void draw_by_weight(Random& random) {
    const std::vector<double>& totals = ground_.cumulative_weights;
    for (size_t left = options_.draws.value_or(totals.size()); left > 0; --left) {
      const double point = random.uniform() * totals.back();
      ++draws_[std::upper_bound(totals.begin(), totals.end() - 1, point) - totals.begin()];
    }
  }

  void draw_samples(Random& random) {
    const Examples& examples = ground_.training.examples;
    const size_t count = ground_.rows.size();
    const bool bootstrap = ground_.training.bootstrap;
    draws_.assign(count, bootstrap ? 0 : 1);
    const bool by_weight = !ground_.cumulative_weights.empty();
    if (bootstrap) by_weight ? draw_by_weight(random) : draw_with_replacement(random);
    samples_.resize(count);
    size_t drawn = 0;
    for (Row i = 0; i < count; ++i) {
      const Row row = ground_.rows[i];
      const float weight = by_weight || examples.weights.empty() ? 1 : examples.weights[row];
      samples_[drawn] = {i, weight * static_cast<float>(draws_[i]), examples.targets[row]};
      drawn += draws_[i] > 0 ? 1 : 0;
    }
    samples_.resize(drawn);
  }

  // A forest tries features in random order. A constant one does not count as tried.
  Cut search(Random& random) {
    Cut best;
    size_t varying = 0;
    for (tried_ = 0; tried_ < features_.size() && varying < *options_.features; ++tried_) {
      if (ground_.training.bootstrap || *options_.features < features_.size())
        std::swap(features_[tried_], features_[tried_ + random.below(features_.size() - tried_)]);
      const Row feature = features_[tried_];
      varying += splitter_.search(ground_.columns[feature], feature, best) ? 1 : 0;
    }
    return best;
  }

  // Keeps the rows in order on either side, so that the columns are read forwards.
  size_t partition(std::span<Sample> samples, const Cut& cut) {
    const RankedColumn& column = ground_.columns[cut.feature];
    const auto part = [&](const auto& ranks, const auto& goes_left) {
      Sample* left = samples.data();
      Sample* right = spare_.data();
      const auto* of_row = ranks.data();
      // The sides wait in a register, since a load may have to wait for every store's address.
      for (size_t first = 0; first < samples.size(); first += 64) {
        const auto block = samples.subspan(first, std::min<size_t>(64, samples.size() - first));
        uint64_t sides = 0;
        for (size_t i = block.size(); i-- > 0;) sides = 2 * sides + goes_left(of_row[block[i].row]);
        for (const Sample sample : block) {
          *left = *right = sample;
          left += sides % 2;
          right += 1 - sides % 2;
          sides /= 2;
        }
      }
      std::copy(spare_.data(), right, left);
      return static_cast<size_t>(left - samples.data());
    };
    const uint32_t also_left = cut.missing_left.value_or(false) ? column.missing() : 0;
    return std::visit(
        [&, last = cut.last_left](const auto& ranks) {
          if (column.categorical)
            return part(ranks, [&](uint32_t rank) { return cut.left_levels[rank]; });
          return part(ranks, [=](uint32_t rank) { return (rank <= last) | (rank == also_left); });
        },
        column.ranks);
  }

  // What the node never saw goes the way of most of its rows.
  Question question_for(const Cut& cut, size_t rows, size_t left_rows) const {
    const RankedColumn& column = ground_.columns[cut.feature];
    const bool most_left = 2 * left_rows > rows;
    Question question{.feature = cut.feature, .missing_left = cut.missing_left.value_or(most_left)};
    if (column.categorical) {
      question.levels.emplace();
      for (uint32_t level = 0; level < column.missing(); ++level)
        (*question.levels)[level] = most_left ? !cut.right_levels[level] : cut.left_levels[level];
    } else {
      question.threshold =
          cut.first_right == column.missing()
              ? Question::any_number
              : threshold_between(column.values[cut.last_left], column.values[cut.first_right]);
    }
    return question;
  }

  void watch(uint32_t node, std::span<const Sample> samples, const Cut& chosen) {
    watched = {node, {samples.begin(), samples.end()}};
    for (const Row feature : std::span(features_).first(tried_)) {
      Cut cut;
      splitter_.search(ground_.columns[feature], feature, cut);
      if (!cut.exists()) continue;
      if (feature == chosen.feature) watched.chosen = watched.candidates.size();
      std::vector<Sample> copy = watched.samples;
      watched.candidates.push_back(
          {question_for(cut, copy.size(), partition(copy, cut)), splitter_.gain(cut)});
    }
    for (Sample& sample : watched.samples) sample.row = ground_.rows[sample.row];
  }

  const Ground& ground_;
  const TreeOptions& options_;
  Splitter splitter_;
  std::vector<uint32_t> draws_;
  std::vector<Sample> samples_;
  std::vector<Sample> spare_;
  Rows features_;
  size_t tried_ = 0;  // of those, at this node
};

}  // namespace

ForestFit fit_forest(const ForestTraining& training) {
  const Ground ground(training);
  const size_t count = training.options.trees.value();
  Ensemble::Parts parts{
      ground.columns.size(), training.examples.classes, {}, std::vector(count, Tree(0))};
  std::vector<std::vector<bool>> drawn(count);
  std::vector<std::optional<Grower>> growers(thread_count());
  std::vector<double> decreases(count * parts.inputs);
  std::atomic<bool> interrupted = false;
  const auto grow = [&](size_t t, size_t worker) {
    const auto tick = [&](double done) {
      const double fraction = (static_cast<double>(t) + done) / static_cast<double>(count);
      if (worker == 0 && !goes_on(training.listener, {.fraction = fraction})) interrupted = true;
      if (interrupted) throw Interrupted();
    };
    tick(0);
    Grower& grower = growers[worker] ? *growers[worker] : growers[worker].emplace(ground);
    parts.trees[t] = grower.grow(t, tick);
    drawn[t].assign(grower.draws().begin(), grower.draws().end());
    std::ranges::copy(grower.decreases, &decreases[t * parts.inputs]);
  };
  try {
    parallel_queue(count, grow);
  } catch (const Interrupted&) {
    parts.trees.resize(std::ranges::find_if(drawn, &std::vector<bool>::empty) - drawn.begin(),
                       Tree(0));
    if (parts.trees.empty()) throw;
    return {Ensemble(std::move(parts))};
  }
  std::optional<double> out_of_bag;
  std::vector<double> scores;
  if (training.detail == Detail::lists)
    scores.assign(row_count(training.examples.features) * parts.scores(), NAN);
  if (training.bootstrap && training.detail != Detail::none) {
    const std::vector<double> answers =
        predict_out_of_bag(training.examples, ground.rows, parts, drawn, scores);
    out_of_bag = score_answers(training.examples, ground.rows, answers);
  }
  return {Ensemble(std::move(parts)), out_of_bag, std::move(scores), std::move(decreases)};
}

WatchedSplit watch_split(const ForestTraining& training, size_t tree, size_t split) {
  const Ground ground(training);
  Grower grower(ground);
  grower.watched_split = split;
  grower.grow(tree, [](double) {});
  return std::move(grower.watched);
}

}  // namespace workings
