#include "models/shapley/coalitions.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace workings {

Coalitions::Coalitions(std::vector<bool> is_wanted, Effort effort, Random random)
    : is_wanted_(std::move(is_wanted)) {
  const size_t n = players();
  const auto wanted = static_cast<size_t>(std::ranges::count(is_wanted_, true));
  const size_t in_a_pair = 2 * std::max<size_t>(1, std::min(n, 2 * wanted));
  const size_t pairs = std::max(effort.min_pairs, effort.coalitions / in_a_pair);
  if (n < 32 && size_t{1} << n <= std::max(effort.coalitions, pairs * in_a_pair)) return;
  prefixes_.push_back({0, 0});
  std::vector<uint32_t> places(n);
  std::iota(places.begin(), places.end(), 0);
  for (size_t pair = 0; pair < pairs; ++pair) {
    random.shuffle(std::span(places));
    add_order(places);
    for (uint32_t& place : places) place = static_cast<uint32_t>(n - 1 - place);
    add_order(places);
  }
  for (Order& order : orders_) order.coalitions[n] = static_cast<uint32_t>(prefixes_.size());
  prefixes_.push_back({0, static_cast<uint32_t>(n)});
}

void Coalitions::add_order(const std::vector<uint32_t>& places) {
  Order order{places, std::vector<uint32_t>(players() + 1)};
  for (size_t player = 0; player < players(); ++player) {
    if (!is_wanted_[player]) continue;
    for (const uint32_t length : {places[player], places[player] + 1}) {
      if (length == 0 || length == players() || order.coalitions[length] != 0) continue;
      order.coalitions[length] = static_cast<uint32_t>(prefixes_.size());
      prefixes_.push_back({static_cast<uint32_t>(orders_.size()), length});
    }
  }
  orders_.push_back(std::move(order));
}

// φᵢ = Σ |S|! (n − |S| − 1)! / n! × (v(S ∪ {i}) − v(S)), over the coalitions S without i.
Coalitions::Solution Coalitions::solve_exactly(std::span<const double> worths) const {
  const size_t n = players();
  std::vector<double> weights(n, 1 / static_cast<double>(std::max<size_t>(1, n)));
  for (size_t members = 1; members < n; ++members)
    weights[members] =
        weights[members - 1] * static_cast<double>(members) / static_cast<double>(n - members);
  Solution solution{std::vector<double>(n), std::vector<double>(n)};
  for (size_t player = 0; player < n; ++player) {
    for (size_t others = 0; is_wanted_[player] && others < size(); ++others) {
      if (has(others, player)) continue;
      solution.values[player] +=
          weights[std::popcount(others)] * (worths[others | size_t{1} << player] - worths[others]);
    }
  }
  return solution;
}

Coalitions::Solution Coalitions::solve(std::span<const double> worths) const {
  if (is_exact()) return solve_exactly(worths);
  const auto marginal = [&](const Order& order, size_t player) {
    const uint32_t place = order.places[player];
    return worths[order.coalitions[place + 1]] - worths[order.coalitions[place]];
  };
  Solution solution{std::vector<double>(players()), std::vector<double>(players())};
  std::vector<double> samples(orders_.size() / 2);
  const auto pairs = static_cast<double>(samples.size());
  for (size_t player = 0; player < players(); ++player) {
    if (!is_wanted_[player]) continue;
    for (size_t s = 0; s < samples.size(); ++s)
      samples[s] = (marginal(orders_[2 * s], player) + marginal(orders_[2 * s + 1], player)) / 2;
    const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / pairs;
    solution.values[player] = mean;
    for (size_t s = 0; samples.size() > 1 && s < samples.size(); ++s)
      solution.variances[player] +=
          (samples[s] - mean) * (samples[s] - mean) / (pairs * (pairs - 1));
  }
  return solution;
}

}  // namespace workings
