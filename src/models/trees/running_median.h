#pragma once

#include <queue>
#include <utility>
#include <vector>

namespace workings {

// The weighted median of the values so far, and their absolute error about it. Two heaps hold the
// lower and the upper half.
class RunningMedian {
 public:
  void add(double value, double weight) {
    if (lower_.heap.empty() || value <= lower_.top()) {
      lower_.push(value, weight);
    } else {
      upper_.push(-value, weight);
    }
    // The median is the top of the lower half.
    while (lower_.weight < upper_.weight) upper_.move_top_to(lower_);
    while (lower_.heap.size() > 1 && lower_.weight - 2 * lower_.heap.top().second >= upper_.weight)
      lower_.move_top_to(upper_);
  }

  // If the halves weigh the same, any value between them would do, and this is the middle one.
  double median() const {
    return lower_.weight > upper_.weight ? lower_.top() : (lower_.top() - upper_.top()) / 2;
  }
  // Σ weight × |value − median|
  double absolute_error() const {
    return lower_.top() * (lower_.weight - upper_.weight) - lower_.sum - upper_.sum;
  }

 private:
  struct Half {
    std::priority_queue<std::pair<double, double>> heap;  // of values and their weights
    double weight = 0;
    double sum = 0;  // of weight × value

    double top() const { return heap.top().first; }
    void push(double value, double own) {
      heap.emplace(value, own);
      weight += own;
      sum += own * value;
    }
    void move_top_to(Half& other) {
      const auto [value, own] = heap.top();
      heap.pop();
      weight = heap.empty() ? 0 : weight - own;
      sum -= own * value;
      other.push(-value, own);
    }
  };

  Half lower_;
  Half upper_;  // its values are negated, so that its top is the smallest
};

}  // namespace workings
