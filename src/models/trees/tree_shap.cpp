// Path-dependent TreeSHAP (Lundberg and others, 2020). At a split on an absent player, a row goes
// both ways, in the proportions of the training rows.
//
// Along the path to a leaf of value v, let zⱼ be the product of those proportions at the splits on
// player j, and let oⱼ be 1 if the row passes all those splits, and else 0. The leaf then adds
//
//   v (oᵢ − zᵢ) ∫₀¹ Π fⱼ(t) dt over j ≠ i, where fⱼ(t) = zⱼ (1 − t) + oⱼ t,
//
// to the Shapley value of player i. The integrand is a polynomial, so Gauss–Legendre quadrature is
// exact, and the leaves below a node share all the work above it (as in Linear TreeSHAP; Yu and
// others, 2022).
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numbers>
#include <utility>

#include "base/parallel.h"
#include "models/trees/ensemble.h"

namespace workings {
namespace {

// A pass through a tree takes this many of the quadrature's points.
constexpr size_t lanes = 4;
// Two halves, since every 64-bit processor has vectors of two doubles.
struct Lanes {
  using Half [[gnu::vector_size(16)]] = double;

  Lanes(double all = 0) : low{all, all}, high{all, all} {}
  Lanes(Half own_low, Half own_high) : low(own_low), high(own_high) {}

  Half low;
  Half high;
};

Lanes operator+(Lanes a, Lanes b) { return {a.low + b.low, a.high + b.high}; }
Lanes operator-(Lanes a, Lanes b) { return {a.low - b.low, a.high - b.high}; }
Lanes operator*(Lanes a, Lanes b) { return {a.low * b.low, a.high * b.high}; }
Lanes operator/(Lanes a, Lanes b) { return {a.low / b.low, a.high / b.high}; }
double total_of(Lanes a) {
  const Lanes::Half sum = a.low + a.high;
  return sum[0] + sum[1];
}

struct Quadrature {
  Lanes points;
  Lanes weights;
  Lanes failing_term;  // (o − z) / f where o is 0
};

// The Gauss–Legendre rule on [0, 1], by Newton's method on the Legendre polynomial.
std::vector<Quadrature> gauss_legendre(size_t passes) {
  std::vector<double> points;
  std::vector<double> weights;
  const auto n = static_cast<double>(passes * lanes);
  for (size_t i = 0; i < passes * lanes; ++i) {
    double x = std::cos(std::numbers::pi * (static_cast<double>(i) + 0.75) / (n + 0.5));
    double derivative = 1;
    for (int iteration = 0; iteration < 8; ++iteration) {
      double value = 1;
      double before = 0;
      for (size_t degree = 1; degree <= passes * lanes; ++degree) {
        const auto k = static_cast<double>(degree);
        before = std::exchange(value, ((2 * k - 1) * x * value - (k - 1) * before) / k);
      }
      derivative = n * (x * value - before) / (x * x - 1);
      x -= value / derivative;
    }
    points.push_back((1 - x) / 2);
    weights.push_back(1 / ((1 - x * x) * derivative * derivative));
  }
  const auto lanes_at = [](const double* own) {
    return Lanes(Lanes::Half{own[0], own[1]}, Lanes::Half{own[2], own[3]});
  };
  std::vector<Quadrature> rule;
  for (size_t first = 0; first < points.size(); first += lanes) {
    const Lanes t = lanes_at(&points[first]);
    rule.push_back({t, lanes_at(&weights[first]), 1.0 / (t - 1.0)});
  }
  return rule;
}

inline double proportion_of(const Tree& tree, uint32_t parent, uint32_t child) {
  const uint32_t left = tree.left(parent);
  const auto rows = static_cast<double>(tree.rows(left) + tree.rows(left + 1));
  return rows > 0 ? static_cast<double>(tree.rows(child)) / rows : 0.5;
}

// What is the same for every row.
struct TreeOutline {
  std::map<uint32_t, double> means;  // of each score that the leaves add to
  size_t passes = 0;
};

TreeOutline outline_of(const Tree& tree, const ShapleyQuery& query) {
  struct Path {
    double share = 1;      // of the training rows
    uint64_t players = 0;  // those of the first 64 that it has met, as bits
    uint32_t others = 0;   // splits on the later ones
  };
  TreeOutline outline;
  std::vector<Path> paths(tree.size());
  size_t most_players = 0;
  for (uint32_t node = 0; node < tree.size(); ++node) {
    Path path = paths[node];
    if (tree.is_leaf(node)) {
      for (const LeafValue& own : tree.values(node))
        outline.means[own.output] += path.share * own.value;
      most_players = std::max<size_t>(most_players, std::popcount(path.players) + path.others);
      continue;
    }
    const uint32_t player = query.players[tree.feature(node)];
    path.players |= player < 64 ? uint64_t{1} << player : 0;
    path.others += player < 64 ? 0 : 1;
    for (const uint32_t child : {tree.left(node), tree.left(node) + 1})
      paths[child] = {path.share * proportion_of(tree, node, child), path.players, path.others};
  }
  // The degree is below the number of players on a path, and n points are exact up to 2n − 1.
  outline.passes = divide_up(most_players, 2 * lanes);
  return outline;
}

// Takes a block of rows through trees together, depth first.
class TreeWalk {
 public:
  TreeWalk(const ShapleyQuery& query, std::span<const Row> rows)
      : query_(query),
        rows_(rows.size()),
        width_(feature_count(query.features)),
        score_(query.scores[rows[0]]),
        last_depths_(query.player_count),
        values_(query.player_count * rows.size()) {
    std::vector<double> scratch;
    for (const Row row : rows) {
      const double* cells = raw_row(query.features, row, scratch);
      cells_.insert(cells_.end(), cells, cells + width_);
    }
    Frame& root = frames_.emplace_back(rows_);
    root.inverse = 1.0;
    std::ranges::fill(root.products, root.inverse);
  }

  void add(const Tree& tree, const Quadrature& quadrature) {
    frames_[0].children_done = 0;
    route(tree, frames_[0]);
    for (size_t depth = 0; depth > 0 || frames_[0].children_done < 2;) {
      if (frames_[depth].children_done == 2) {
        leave(depth--);
        continue;
      }
      const uint32_t child = tree.left(frames_[depth].node) + frames_[depth].children_done++;
      prepare(tree, child, depth + 1, quadrature);
      if (tree.is_leaf(child)) {
        add_leaf(tree, depth + 1);
      } else {
        enter(tree, ++depth);
      }
    }
  }

  // Player by player.
  std::vector<double> take_values() { return std::move(values_); }

 private:
  // Whether a row passes the splits on a frame's player, down to the frame's node.
  enum Passing : uint8_t { failed_earlier, fails_here, passes };

  // One node of the present path.
  struct Frame {
    explicit Frame(size_t rows) : products(rows), sums(rows), next(rows), passing(rows, passes) {}

    uint32_t node = 0;
    uint32_t children_done = 0;
    uint32_t player = 0;         // of the split that leads here
    uint32_t earlier_depth = 0;  // of the frame above with the same player, or else of the root
    double z = 1;
    Lanes inverse{};                 // 1 / f, for a row that passes
    std::array<Lanes, 3> ratios{};   // of the product to its parent's, by Passing
    std::array<Lanes, 3> weights{};  // of the sum in the Shapley value, likewise
    // These four have an entry for each row.
    std::vector<Lanes> products;  // of the factors f on the path
    std::vector<Lanes> sums;      // over the leaves below, of their values times their products
    std::vector<uint32_t> next;
    std::vector<uint32_t> passing;
  };

  static uint32_t passing_at(const Frame& earlier, const Frame& parent, uint32_t node, size_t r) {
    return static_cast<uint32_t>(earlier.passing[r] == passes)
           << static_cast<uint32_t>(parent.next[r] == node);
  }

  void route(const Tree& tree, Frame& frame) const {
    for (size_t r = 0; r < rows_; ++r) frame.next[r] = tree.next(frame.node, &cells_[r * width_]);
    std::ranges::fill(frame.sums, Lanes{});
  }

  // The part of a frame that is the same for every row.
  void prepare(const Tree& tree, uint32_t node, size_t depth, const Quadrature& quadrature) {
    if (depth == frames_.size()) frames_.emplace_back(rows_);
    const uint32_t parent = frames_[depth - 1].node;
    Frame& frame = frames_[depth];
    frame.node = node;
    frame.children_done = 0;
    frame.player = query_.players[tree.feature(parent)];
    frame.earlier_depth = last_depths_[frame.player];
    const double earlier_z = frames_[frame.earlier_depth].z;
    const Lanes earlier_inverse = frames_[frame.earlier_depth].inverse;
    const double proportion = proportion_of(tree, parent, node);
    const double z = frame.z = earlier_z * proportion;
    const Lanes t = quadrature.points;
    // The player's new factor replaces its earlier one, and so does its term (o − z) / f.
    const Lanes absent = z * (1.0 - t);
    const Lanes earlier_term = (1 - earlier_z) * earlier_inverse;
    frame.inverse = 1.0 / (absent + t);
    frame.ratios[failed_earlier] = proportion;
    frame.ratios[fails_here] = absent * earlier_inverse;
    frame.ratios[passes] = (absent + t) * earlier_inverse;
    frame.weights[fails_here] = quadrature.weights * (quadrature.failing_term - earlier_term);
    frame.weights[passes] = quadrature.weights * ((1 - z) * frame.inverse - earlier_term);
  }

  void enter(const Tree& tree, size_t depth) {
    const Frame& parent = frames_[depth - 1];
    Frame& frame = frames_[depth];
    const Frame& earlier = frames_[frame.earlier_depth];
    last_depths_[frame.player] = static_cast<uint32_t>(depth);
    for (size_t r = 0; r < rows_; ++r) {
      const uint32_t passing = frame.passing[r] = passing_at(earlier, parent, frame.node, r);
      frame.products[r] = parent.products[r] * frame.ratios[passing];
    }
    route(tree, frame);
  }

  void add_leaf(const Tree& tree, size_t depth) {
    const Frame& frame = frames_[depth];
    double value = 0;
    for (const LeafValue& own : tree.values(frame.node))
      value += own.output == score_ ? own.value : 0;
    if (value == 0) return;
    Frame& parent = frames_[depth - 1];
    const Frame& earlier = frames_[frame.earlier_depth];
    const std::array factors{value * frame.ratios[0], value * frame.ratios[1],
                             value * frame.ratios[2]};
    double* values = &values_[frame.player * rows_];
    for (size_t r = 0; r < rows_; ++r) {
      const uint32_t passing = passing_at(earlier, parent, frame.node, r);
      const Lanes sum = parent.products[r] * factors[passing];
      values[r] += total_of(sum * frame.weights[passing]);
      parent.sums[r] = parent.sums[r] + sum;
    }
  }

  void leave(size_t depth) {
    const Frame& frame = frames_[depth];
    Frame& parent = frames_[depth - 1];
    double* values = &values_[frame.player * rows_];
    for (size_t r = 0; r < rows_; ++r) {
      values[r] += total_of(frame.sums[r] * frame.weights[frame.passing[r]]);
      parent.sums[r] = parent.sums[r] + frame.sums[r];
    }
    last_depths_[frame.player] = frame.earlier_depth;
  }

  const ShapleyQuery& query_;
  size_t rows_;
  size_t width_;
  size_t score_;
  std::vector<double> cells_;
  std::vector<Frame> frames_;  // by depth
  std::vector<uint32_t> last_depths_;
  std::vector<double> values_;
};

// The rows of a block all ask about the same score.
std::vector<Rows> blocks_of(const ShapleyQuery& query) {
  const size_t most = std::clamp<size_t>((1 << 16) / feature_count(query.features), 1, 48);
  Rows order = all_rows(query.scores.size());
  std::ranges::stable_sort(order, {}, [&](Row r) { return query.scores[r]; });
  std::vector<Rows> blocks;
  for (const Row r : order) {
    if (blocks.empty() || blocks.back().size() == most ||
        query.scores[blocks.back()[0]] != query.scores[r])
      blocks.emplace_back();
    blocks.back().push_back(r);
  }
  return blocks;
}

}  // namespace

ShapleyValues TreeEnsemble::shapley_values(const ShapleyQuery& query) const {
  // The trees are summed in fixed groups, so that even one row has work for several threads.
  constexpr size_t groups = 8;
  const std::vector<Tree>& trees = parts_.trees;
  const size_t players = query.player_count;
  std::vector<TreeOutline> outlines(trees.size());
  parallel_queue(trees.size(),
                 [&](size_t t, size_t) { outlines[t] = outline_of(trees[t], query); });
  std::vector<double> means(parts_.scores());
  begin(means);
  std::map<size_t, std::vector<Quadrature>> rules;
  for (const TreeOutline& outline : outlines) {
    for (const auto& [score, mean] : outline.means) means[score] += mean;
    if (!rules.contains(outline.passes)) rules[outline.passes] = gauss_legendre(outline.passes);
  }
  finish(means);

  ShapleyValues found{{}, std::vector<double>(query.scores.size() * players)};
  for (const size_t score : query.scores) found.base.push_back(means[score]);
  const std::vector<Rows> blocks = blocks_of(query);
  const size_t at_once = 4 * thread_count();
  for (size_t first = 0; first < blocks.size(); first += at_once) {
    std::vector<std::vector<double>> sums(groups * std::min(at_once, blocks.size() - first));
    parallel_queue(sums.size(), [&](size_t task, size_t) {
      const Rows& rows = blocks[first + task / groups];
      const Range own = shard_range(trees.size(), task % groups, groups);
      TreeWalk walk(query, rows);
      for (size_t t = own.begin; t < own.end; ++t) {
        if (!outlines[t].means.contains(query.scores[rows[0]])) continue;
        for (const Quadrature& pass : rules.at(outlines[t].passes)) walk.add(trees[t], pass);
      }
      sums[task] = walk.take_values();
    });
    for (size_t task = 0; task < sums.size(); ++task) {
      const Rows& rows = blocks[first + task / groups];
      for (size_t r = 0; r < rows.size(); ++r) {
        for (size_t p = 0; p < players; ++p)
          found.values[rows[r] * players + p] += sums[task][p * rows.size() + r];
      }
    }
  }
  finish(found.values);
  return found;
}

}  // namespace workings
