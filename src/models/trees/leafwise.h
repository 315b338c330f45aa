#pragma once

#include "base/thread_tuner.h"
#include "models/trees/histogram.h"

namespace workings {

struct LeafwiseSettings {
  size_t leaves = 31;
  size_t max_depth = SIZE_MAX;
  size_t min_leaf = 20;
  double l2 = 0;
  double rate = 0.1;
};

// Each row's first and second derivative of the loss, by one score.
struct Slopes {
  std::vector<double> g;
  std::vector<double> h;
};

// Grows boosting's trees, always splitting the leaf that gains most.
class LeafwiseGrower {
 public:
  LeafwiseGrower(const Bins& bins, const LeafwiseSettings& settings, size_t threads);

  // A leaf's value is −rate × Σg / (Σh + λ). It is added to `scores` for the leaf's rows.
  Tree grow(const Slopes& slopes, uint32_t output, double* scores);

 private:
  struct Leaf {
    uint32_t node = 0;
    Range rows;
    size_t depth = 0;
    Sums sums;
    size_t histogram = 0;
    BinCut cut;
    double gain = 0;
  };

  Sums quantise(const Slopes& slopes);
  bool may_split(const Leaf& leaf) const;
  void examine(Leaf& counted, Leaf* sibling);
  size_t partition(const Leaf& leaf);
  Question question_for(const BinCut& cut) const;

  const Bins& bins_;
  LeafwiseSettings settings_;
  ThreadTuner tuner_;
  CutRules rules_;
  double g_unit_ = 1;
  double h_unit_ = 1;
  std::vector<Sums> steps_;
  Rows order_;
  Rows spare_;
  std::vector<std::vector<Sums>> histograms_;
  std::vector<std::array<BinCut, 2>> cuts_;  // each thread's, for two leaves
};

}  // namespace workings
