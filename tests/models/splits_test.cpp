// Every split of a tree, against a search that tries each rule on each row.
#include <gtest/gtest.h>

#include <set>

#include "support/reference.h"
#include "support/tables.h"
#include "support/trees.h"

namespace workings {
namespace {

using namespace test;

class BruteForce {
 public:
  BruteForce(const Examples& examples, const TreeOptions& options)
      : examples_(examples), raw_(std::get<RawFeatures>(examples.features)), options_(options) {}

  // Returns the number of splits.
  size_t check(const Tree& tree, uint32_t node, const Rows& rows, size_t depth = 0) const {
    EXPECT_EQ(tree.rows(node), rows.size());
    const double best = best_impurity(rows);
    if (tree.is_leaf(node)) {
      EXPECT_TRUE(best == HUGE_VAL || depth == options_.max_depth || impurity(rows) < 1e-20);
      for (const auto [output, value] : tree.values(node))
        EXPECT_NEAR(value, mean(rows, output), 1e-9);
      return 0;
    }
    std::array<Rows, 2> sides;
    for (const Row row : rows)
      sides[tree.next(node, raw_.row(row)) - tree.left(node)].push_back(row);
    EXPECT_NEAR(impurity(sides), best, 1e-9) << "node " << node;
    return 1 + check(tree, tree.left(node), sides[0], depth + 1) +
           check(tree, tree.left(node) + 1, sides[1], depth + 1);
  }

 private:
  double weight(Row row) const { return examples_.weights.empty() ? 1 : examples_.weights[row]; }
  double weight(const Rows& rows) const {
    double sum = 0;
    for (const Row row : rows) sum += weight(row);
    return sum;
  }
  // Of the target, or of being in a class.
  double mean(const Rows& rows, size_t label) const {
    double sum = 0;
    for (const Row row : rows) {
      const double y = examples_.targets[row];
      sum += weight(row) *
             (examples_.classes == 0 ? y : static_cast<double>(y == static_cast<double>(label)));
    }
    return sum / weight(rows);
  }

  // Times the rows' weight.
  double impurity(const Rows& rows) const {
    double sum = 0;
    if (examples_.classes == 0) {
      const double centre = mean(rows, 0);
      for (const Row row : rows) sum += weight(row) * std::pow(examples_.targets[row] - centre, 2);
      return sum;
    }
    for (size_t c = 0; c < examples_.classes; ++c) {
      const double p = mean(rows, c);
      if (p > 0) sum += options_.criterion == Criterion::gini ? p * (1 - p) : -p * std::log2(p);
    }
    return sum * weight(rows);
  }
  double impurity(const std::array<Rows, 2>& sides) const {
    if (std::min(sides[0].size(), sides[1].size()) < options_.min_leaf) return HUGE_VAL;
    return impurity(sides[0]) + impurity(sides[1]);
  }

  double best_impurity(const Rows& rows) const {
    double best = HUGE_VAL;
    for (size_t f = 0; f < raw_.cols(); ++f) {
      const auto attempt = [&](const auto& goes_left) {
        for (const bool missing_left : {false, true}) {
          std::array<Rows, 2> sides;
          for (const Row row : rows) {
            const double x = raw_.row(row)[f];
            sides[(std::isnan(x) ? missing_left : goes_left(x)) ? 0 : 1].push_back(row);
          }
          best = std::min(best, impurity(sides));
        }
      };
      for (size_t set = 0; raw_.levels[f] > 0 && set < size_t{1} << (raw_.levels[f] - 1); ++set)
        attempt([&](double x) { return (set >> static_cast<size_t>(x) & 1) != 0; });
      for (size_t r = 0; raw_.levels[f] == 0 && r < rows.size(); ++r)
        attempt([&](double x) { return x <= raw_.row(rows[r])[f]; });
    }
    return best;
  }

  const Examples& examples_;
  const RawFeatures& raw_;
  const TreeOptions& options_;
};

TEST(Splits, AttainTheBestGainThatBruteForceFinds) {
  size_t splits = 0;
  for (uint64_t seed = 0; seed < 72; ++seed) {
    SCOPED_TRACE(seed);
    Random random = test_random(seed);
    const size_t classes = std::array<size_t, 3>{0, 2, 5}[seed % 3];
    // Beyond ten categories only an order is searched, which is exact for these two tasks.
    const bool many_levels = seed % 24 < 2;
    const Table table =
        table_of(mixed_csv({20 + random.below(70), classes, many_levels ? 11 : 2 + random.below(6),
                            seed % 2 == 0 ? 0.15 : 0},
                           random));
    OptionValues values{{"model", "tree"}};
    if (random.below(2) == 0) values["weight"] = "weight";
    if (random.below(2) == 0 && classes > 0) values["criterion"] = "entropy";
    if (random.below(3) == 0 && !many_levels) values["min-leaf"] = "3";
    if (random.below(4) == 0 || many_levels) values["max-depth"] = "3";
    const TrainResult result = train_on(table, values, classes);
    Notes notes;
    const TrainingSet set = make_training_set(table, result.options, nullptr, notes);
    const Tree& tree = result.pipeline.model.get<TreeEnsemble>().parts().trees[0];
    splits += BruteForce(set.examples, std::get<TreeEnsembleOptions>(result.fit.options))
                  .check(tree, 0, rows_with_weight(set.examples, set.rows.train));
  }
  EXPECT_GT(splits, 1000);
}

}  // namespace
}  // namespace workings
