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
#include <map>
#include <numbers>
#include <utility>

#include "base/parallel.h"
#include "models/trees/ensemble.h"

namespace workings {
namespace {

// A pass through a tree takes this many of the quadrature's points.
constexpr size_t lanes = 4;
using Lanes = std::array<double, lanes>;

struct Quadrature {
  Lanes points;
  Lanes weights;
};

// The Gauss–Legendre rule on [0, 1], by Newton's method on the Legendre polynomial.
std::vector<Quadrature> gauss_legendre(size_t passes) {
  std::vector<Quadrature> rule(passes);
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
    rule[i / lanes].points[i % lanes] = (1 - x) / 2;
    rule[i / lanes].weights[i % lanes] = 1 / ((1 - x * x) * derivative * derivative);
  }
  return rule;
}

double proportion_of(const Tree& tree, uint32_t parent, uint32_t child) {
  const uint32_t left = tree.left(parent);
  const auto rows = static_cast<double>(tree.rows(left) + tree.rows(left + 1));
  return rows > 0 ? static_cast<double>(tree.rows(child)) / rows : 0.5;
}

// What is the same for every row.
struct TreeOutline {
  std::map<uint32_t, double> means;  // of each score that the leaves add to
  size_t passes = 0;
};

TreeOutline outline_of(const Tree& tree, size_t players) {
  TreeOutline outline;
  std::vector<double> shares(tree.size(), 1);
  for (uint32_t node = 0; node < tree.size(); ++node) {
    if (tree.is_leaf(node)) {
      for (const LeafValue& own : tree.values(node))
        outline.means[own.output] += shares[node] * own.value;
      continue;
    }
    for (const uint32_t child : {tree.left(node), tree.left(node) + 1})
      shares[child] = shares[node] * proportion_of(tree, node, child);
  }
  // The degree is below the number of players on a path, and n points are exact up to 2n − 1.
  outline.passes = divide_up(std::min(players, tree.depth()), 2 * lanes);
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
    root.inverse.fill(1);
    for (RowState& own : root.rows) own.product.fill(1);
  }

  void add(const Tree& tree, const Quadrature& quadrature) {
    frames_[0].children_done = 0;
    route(tree, frames_[0]);
    for (size_t depth = 0; depth > 0 || frames_[0].children_done < 2;) {
      Frame& frame = frames_[depth];
      if (tree.is_leaf(frame.node) || frame.children_done == 2) {
        leave(depth--);
      } else {
        const uint32_t child = tree.left(frame.node) + frame.children_done++;
        enter(tree, child, ++depth, quadrature);
      }
    }
  }

  // Player by player.
  std::vector<double> take_values() { return std::move(values_); }

 private:
  // Whether a row passes the splits on a frame's player, down to the frame's node.
  enum Passing : uint8_t { failed_earlier, fails_here, passes };

  struct RowState {
    Lanes product;  // of the factors f on the path
    Lanes sum;      // over the leaves below, of their values times their products
    uint32_t next = 0;
    Passing passing = passes;
  };
  struct Frame {
    explicit Frame(size_t count) : rows(count) {}

    uint32_t node = 0;
    uint32_t children_done = 0;
    uint32_t player = 0;         // of the split that leads here
    uint32_t earlier_depth = 0;  // of the frame above with the same player, or else of the root
    double z = 1;
    Lanes inverse{};                 // 1 / f, for a row that passes
    std::array<Lanes, 3> weights{};  // of `sum` in the Shapley value, by Passing
    std::vector<RowState> rows;
  };

  void route(const Tree& tree, Frame& frame) const {
    for (size_t r = 0; r < rows_; ++r) {
      frame.rows[r].next = tree.next(frame.node, &cells_[r * width_]);
      frame.rows[r].sum = {};
    }
  }

  void enter(const Tree& tree, uint32_t node, size_t depth, const Quadrature& quadrature) {
    if (depth == frames_.size()) frames_.emplace_back(rows_);
    const Frame& parent = frames_[depth - 1];
    Frame& frame = frames_[depth];
    frame.node = node;
    frame.children_done = 0;
    frame.player = query_.players[tree.feature(parent.node)];
    frame.earlier_depth = std::exchange(last_depths_[frame.player], static_cast<uint32_t>(depth));
    const Frame& earlier = frames_[frame.earlier_depth];
    const double proportion = proportion_of(tree, parent.node, node);
    frame.z = earlier.z * proportion;
    // The player's new factor replaces its earlier one, and so does its term (o − z) / f.
    std::array<Lanes, 3> ratios{};
    for (size_t q = 0; q < lanes; ++q) {
      const double t = quadrature.points[q];
      const double absent = frame.z * (1 - t);
      const double earlier_term = (1 - earlier.z) * earlier.inverse[q];
      frame.inverse[q] = 1 / (absent + t);
      ratios[failed_earlier][q] = proportion;
      ratios[fails_here][q] = absent * earlier.inverse[q];
      ratios[passes][q] = (absent + t) * earlier.inverse[q];
      frame.weights[fails_here][q] = quadrature.weights[q] * (1 / (t - 1) - earlier_term);
      frame.weights[passes][q] =
          quadrature.weights[q] * ((1 - frame.z) * frame.inverse[q] - earlier_term);
    }
    double value = 0;
    for (const LeafValue& own : tree.values(node)) value += own.output == score_ ? own.value : 0;
    for (size_t r = 0; r < rows_; ++r) {
      const RowState& above = parent.rows[r];
      const unsigned passing = static_cast<unsigned>(earlier.rows[r].passing == passes)
                               << static_cast<unsigned>(above.next == node);
      Lanes product;
      Lanes sum;
      for (size_t q = 0; q < lanes; ++q) {
        product[q] = above.product[q] * ratios[passing][q];
        sum[q] = product[q] * value;
      }
      frame.rows[r] = {product, sum, 0, static_cast<Passing>(passing)};
    }
    if (!tree.is_leaf(node)) route(tree, frame);
  }

  void leave(size_t depth) {
    const Frame& frame = frames_[depth];
    double* values = &values_[frame.player * rows_];
    RowState* above = frames_[depth - 1].rows.data();
    for (size_t r = 0; r < rows_; ++r) {
      const Lanes sum = frame.rows[r].sum;
      const Lanes& weights = frame.weights[frame.rows[r].passing];
      values[r] +=
          (sum[0] * weights[0] + sum[2] * weights[2]) + (sum[1] * weights[1] + sum[3] * weights[3]);
      for (size_t q = 0; q < lanes; ++q) above[r].sum[q] += sum[q];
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
                 [&](size_t t, size_t) { outlines[t] = outline_of(trees[t], players); });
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
