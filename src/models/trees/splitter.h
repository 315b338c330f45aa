#pragma once

#include <memory>

#include "base/random.h"
#include "models/trees/options.h"
#include "models/trees/pruning.h"
#include "models/trees/ranked_column.h"
#include "models/trees/tree.h"

// The exact search for a node's best split.
namespace workings {

struct Sample {
  Row row;       // its index in the ranked columns
  float weight;  // its sample weight × its count in the bootstrap sample
  double target;
};

// A candidate split, in terms of value ranks.
struct SplitRecord {
  // Minus the children's weighted impurity, leaving out a term that all the node's splits share.
  // scikit-learn calls it the proxy impurity improvement.
  double purity = -HUGE_VAL;
  uint32_t feature = 0;
  uint32_t last_left = 0;
  uint32_t first_right = 0;
  std::optional<bool> missing_left;  // unset if the node has no missing values
  LevelSet left_levels;
  LevelSet right_levels;

  bool exists() const { return purity > -HUGE_VAL; }
};

class Splitter {
 public:
  static constexpr size_t max_integer_weight = size_t{1} << 30;

  // `classes` is 0 for regression. Classes are counted faster if all the weights are integers,
  // whose sum must then be at most about `max_integer_weight`.
  Splitter(size_t rows, size_t classes, Criterion criterion, size_t min_leaf, bool integer_weights);

  // Each child needs this much weight, as well as `min_leaf` rows.
  void set_min_leaf_weight(double weight) { min_leaf_weight_ = weight; }

  // The splits must serve these outputs too. It borrows them. `rows` has each sample's row in them.
  void add_outputs(std::span<const OtherOutput> outputs, std::span<const Row> rows);
  // A splitter that has begun on these samples with another output's targets, until the next call.
  Splitter& other_output(size_t output, std::span<const Sample> samples);

  // Starts on a new node. Returns false if the node is pure.
  bool begin(std::span<const Sample> samples) {
    const bool is_impure = begin_own(samples);
    return (helper_ && begin_others()) || is_impure;
  }
  // Replaces `best` if this feature has a better split. Returns false if it is constant in the
  // node. With `random`, it tries one threshold of a number, drawn uniformly from its range.
  bool search(const RankedColumn& column, uint32_t feature, SplitRecord& best,
              Random* random = nullptr);

  // The node's class proportions, or the value that its criterion predicts.
  std::span<const LeafValue> leaf_values();
  NodeStatistics statistics() const;
  // The impurity decrease: I(node) − (W_L I(left) + W_R I(right)) / W.
  double gain(const SplitRecord& split) const;
  double weight() const { return weight_; }  // of the node

 private:
  // The node's samples that have one value rank and one class.
  struct Tally {
    uint32_t rank;
    uint32_t slot;
    uint32_t rows;
    uint32_t sample;  // after sorting, which gives each sample a tally of its own
    double weight;
    double statistic;  // the weight again; for regression, Σ weight × (target − the node's mean)
  };
  struct Cell {
    double weight = 0;
    double statistic = 0;
    uint32_t rows = 0;
  };
  // The tallies before `place` go left.
  struct Boundary {
    double purity = -HUGE_VAL;
    size_t place = 0;
  };

  double statistic_of(size_t i) const { return classes_ == 0 ? residuals_[i] : samples_[i].weight; }
  bool begin_own(std::span<const Sample> samples);
  bool begin_others();
  bool begin_helper(size_t output, std::span<const Sample> samples);
  bool begin_regression();
  bool begin_classification();
  std::span<Tally> tally(Range ranks);
  std::span<Tally> tally_in_integers(Range ranks);
  std::span<Tally> tally_by_counting(Range ranks);
  std::span<Tally> tally_by_sorting(Range ranks);
  Boundary best_boundary(std::span<const Tally> tallies);
  Boundary best_shared_boundary(std::span<const Tally> tallies, Range places);
  // Adds each place's purity to its sum, and finds the best of the sums.
  Boundary add_purities(std::span<const Tally> tallies, Range places, double* sums);
  template <class Total>
  Boundary scan_by_criterion(std::span<const Tally> tallies, Range places, Total total);
  template <class Child, class Total>
  Boundary scan(const Child& empty, std::span<const Tally> tallies, Range places, Total total);
  void split_numeric(std::span<Tally> tallies, uint32_t missing, SplitRecord& split);
  void split_at_random(const RankedColumn& column, Range ranks, Random& random, SplitRecord& split);
  void split_categorical(std::span<const Tally> tallies, uint32_t missing, SplitRecord& split);
  LevelSet best_subset(std::span<const std::span<const Tally>> groups, double& purity);
  LevelSet best_prefix(std::span<std::span<const Tally>> groups,
                       FunctionRef<double(const Tally&)> statistic_of_tally, double& purity);
  double node_purity() const;
  NodeStatistics own_statistics() const;
  double purity_of(std::span<const double> statistics, double weight) const;

  size_t classes_;
  Criterion criterion_;
  size_t min_leaf_;
  bool in_integers_;
  double min_leaf_weight_ = 0;

  // The current node. Only the classes that occur in it are given a slot (a compact index), so deep
  // nodes are cheap.
  std::span<const Sample> samples_;
  double weight_ = 0;
  double mean_ = 0;
  double median_ = 0;  // these two are only for the absolute error
  double absolute_error_ = 0;
  std::vector<uint32_t> class_in_slot_;
  std::vector<double> totals_;  // the weight of each slot
  std::vector<uint32_t> slots_;
  std::vector<double> residuals_;
  std::vector<uint64_t> counts_;  // per sample: 1 in the high half, the weight in the low

  // For several outputs. The two sums are over the other outputs, in the current node.
  std::span<const OtherOutput> others_;
  std::span<const Row> example_rows_;
  std::unique_ptr<Splitter> helper_;
  std::vector<Sample> relabelled_;
  std::vector<double> purity_sums_;
  double others_purity_ = 0;
  double others_impurity_ = 0;

  // Scratch.
  std::vector<uint32_t> slot_of_class_;
  std::vector<uint32_t> ranks_;
  std::vector<uint64_t> keys_;
  std::vector<uint64_t> spare_keys_;
  std::vector<uint32_t> buckets_;
  std::vector<Cell> cells_;
  std::vector<uint64_t> counted_;
  std::vector<Tally> tallies_;
  std::vector<Tally> reordered_;
  std::vector<std::span<const Tally>> groups_;
  std::vector<double> sums_;
  std::vector<double> right_purities_;
  std::vector<LeafValue> leaf_;
};

}  // namespace workings
