#pragma once

#include "models/trees/options.h"
#include "models/trees/ranks.h"
#include "models/trees/tree.h"

// The exact search for a node's best question.
namespace workings {

struct Sample {
  Row row;       // its place in the ranked columns
  float weight;  // times the number of times that it was drawn
  double target;
};

// A question in terms of ranks.
struct Cut {
  // The higher, the purer the two sides: minus their weighted impurity, but for a term that all
  // cuts of a node share.
  double purity = -HUGE_VAL;
  uint32_t feature = 0;
  uint32_t last_left = 0;
  uint32_t first_right = 0;
  std::optional<bool> missing_left;  // unset if no sample is missing
  LevelSet left_levels;
  LevelSet right_levels;

  bool exists() const { return purity > -HUGE_VAL; }
};

class Splitter {
 public:
  static constexpr size_t most_whole_weight = size_t{1} << 30;

  // `classes` is 0 for regression. Classes are counted faster if all weights are whole numbers,
  // which must then add up to no more than about `most_whole_weight`.
  Splitter(size_t rows, size_t classes, Criterion criterion, size_t min_leaf, bool whole_weights);

  // For each side of a cut, as well as `min_leaf` rows.
  void require_weight(double least) { least_weight_ = least; }

  // Turns to a node. False if its samples all have one target.
  bool begin(std::span<const Sample> samples);
  // Replaces `best` if the column has a purer cut. False if it is constant in this node.
  bool search(const RankedColumn& column, uint32_t feature, Cut& best);

  // The classes' shares, or the mean.
  std::span<const LeafValue> leaf_values();
  // How far the cut lowers the node's impurity.
  double gain(const Cut& cut) const;
  double weight() const { return weight_; }  // of the node

 private:
  // Samples of one rank and one class.
  struct Tally {
    uint32_t rank;
    uint32_t slot;
    uint32_t rows;
    double weight;
    double amount;  // for classes the weight again; else weight × (target − the node's mean)
  };
  struct Cell {
    double weight = 0;
    double amount = 0;
    uint32_t rows = 0;
  };
  // The tallies before `place` go left.
  struct Boundary {
    double purity = -HUGE_VAL;
    size_t place = 0;
  };

  double amount_of(size_t i) const { return classes_ == 0 ? amounts_[i] : samples_[i].weight; }
  bool begin_amounts();
  bool begin_classes();
  std::span<Tally> tally_in_integers(Range ranks);
  std::span<Tally> tally_by_counting(Range ranks);
  std::span<Tally> tally_by_sorting(Range ranks);
  Boundary best_boundary(std::span<const Tally> tallies);
  template <class Side>
  Boundary sweep(std::span<const Tally> tallies, Range places);
  void cut_numbers(std::span<Tally> tallies, uint32_t missing, Cut& cut);
  void cut_levels(std::span<const Tally> tallies, uint32_t missing, Cut& cut);
  LevelSet best_subset(std::span<const std::span<const Tally>> groups, double& purity);
  LevelSet best_prefix(std::span<std::span<const Tally>> groups, uint32_t slot, double& purity);
  double purity_of(std::span<const double> amounts, double weight) const;

  size_t classes_;
  Criterion criterion_;
  size_t min_leaf_;
  bool in_integers_;
  double least_weight_ = 0;

  // Of the node. Only the classes that it has get a slot, so deep nodes are cheap.
  std::span<const Sample> samples_;
  double weight_ = 0;
  double mean_ = 0;
  std::vector<uint32_t> class_in_slot_;
  std::vector<double> totals_;  // by slot
  std::vector<uint32_t> slots_;
  std::vector<double> amounts_;
  std::vector<uint64_t> counts_;  // a row in the high half, and its weight in the low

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
