#pragma once

#include <vector>

#include "base/random.h"

namespace workings {

// The coalitions of a cooperative game that must be evaluated to find its Shapley values. A
// player's Shapley value is its mean marginal contribution over all the orders in which the players
// could join.
//
// If all the coalitions are affordable, the values are exact. Otherwise random orders are sampled,
// each together with its reverse. Such an antithetic pair is exact unless three players interact.
class Coalitions {
 public:
  struct Effort {
    size_t coalitions;  // about this many
    size_t min_pairs;   // two are needed to estimate a variance
  };
  struct Solution {
    std::vector<double> values;
    std::vector<double> variances;  // of those estimates
  };

  // There is an entry of `is_wanted` for each player. The other players' values are left at 0.
  Coalitions(std::vector<bool> is_wanted, Effort effort, Random random);

  // The empty coalition is the first, and that of all the players is the last.
  size_t size() const { return is_exact() ? size_t{1} << players() : prefixes_.size(); }
  bool has(size_t coalition, size_t player) const {
    if (is_exact()) return (coalition >> player & 1) != 0;
    const Prefix prefix = prefixes_[coalition];
    return orders_[prefix.order].places[player] < prefix.length;
  }

  // From the worth of each coalition.
  Solution solve(std::span<const double> worths) const;

 private:
  struct Order {
    std::vector<uint32_t> places;      // of each player
    std::vector<uint32_t> coalitions;  // for each length of prefix that is needed
  };
  struct Prefix {
    uint32_t order;
    uint32_t length;
  };

  size_t players() const { return is_wanted_.size(); }
  bool is_exact() const { return orders_.empty(); }
  void add_order(const std::vector<uint32_t>& places);
  Solution solve_exactly(std::span<const double> worths) const;

  std::vector<bool> is_wanted_;
  std::vector<Order> orders_;
  std::vector<Prefix> prefixes_;
};

}  // namespace workings
