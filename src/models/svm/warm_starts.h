#pragma once

#include <algorithm>

#include "models/svm/problems.h"

namespace workings {

// The latest solutions for each of a few kernels, on one set of rows. A search along C starts each
// fit from the one before.
class WarmStarts {
 public:
  struct Entry {
    SvmSettings settings;
    std::vector<Solution> solutions;  // one for each pair
  };

  WarmStarts(const Examples&, Rows own_rows) : rows(std::move(own_rows)) {}

  // With an iteration limit, the answer would depend on the start.
  static bool suits(const SvmSettings& settings) {
    return (settings.type == SvmType::c_svc || settings.type == SvmType::epsilon_svr) &&
           settings.kernel.kind != KernelKind::linear && !settings.max_iterations;
  }

  // Removes the entry that can start a fit with these settings, if there is one.
  std::optional<Entry> take(const SvmSettings& settings) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& own) {
      return own.settings.type == settings.type && own.settings.kernel == settings.kernel;
    });
    if (found == entries_.end()) return std::nullopt;
    Entry entry = std::move(*found);
    entries_.erase(found);
    return entry;
  }

  void keep(const SvmSettings& settings, const std::vector<Solution>& solutions) {
    size_t coefficients = 0;
    for (const Solution& solution : solutions) {
      if (solution.status != SolverStatus::converged) return;
      coefficients += solution.coefficients.size();
    }
    if (coefficients * (entries_.size() + 1) <= max_coefficients)
      entries_.push_back({settings, solutions});
  }

  Rows rows;

 private:
  static constexpr size_t max_coefficients = 4'000'000;

  std::vector<Entry> entries_;
};

}  // namespace workings
