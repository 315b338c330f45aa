// Sequential minimal optimization (SMO), with second-order working set selection (Fan, Chen and
// Lin, 2005).
#include <algorithm>
#include <numeric>

#include "base/flush_denormals.h"
#include "models/svm/dual.h"
#include "models/svm/point_set.h"

namespace workings {
namespace {

template <class T>
using Lines = std::vector<T, LineAllocator<T>>;

// A mask is 0 for the variables in I_up (or I_low) and infinite for the others. Added to the
// gradients, it lets the selection run without branches.
constexpr float masked = std::numeric_limits<float>::infinity();
constexpr size_t multiplications_between_reports = 100'000'000;

// SMO on an active set, which shrinking makes smaller. The active variables stay packed together,
// with their points and cached kernel rows, so that every pass is short and dense.
template <class Value>
class Smo {
 public:
  Smo(Variables& variables, std::vector<size_t> active, SolverRun& run)
      : variables_(variables),
        run_(run),
        active_(std::move(active)),
        points_(pack_points()),
        cache_(run.cache, active_.size(), points_.length(), points_.has_cheap_rows()) {
    pack_arrays();
  }

  // Stops at the run's tolerance or, once any variable has been shrunk, at `rough_tolerance`.
  SolverStatus iterate(double rough_tolerance) {
    size_t next_shrink = shrink_interval();
    const size_t report_interval =
        std::min<size_t>(1000, divide_up(multiplications_between_reports, points_.work_per_row()));
    for (size_t done = 0;; ++done) {
      const bool whole = active_.size() == variables_.size();
      if (!(kkt_violation(extremes_) >= (whole ? run_.tolerance : rough_tolerance)))
        return SolverStatus::converged;
      if (run_.iterations >= run_.max_iterations) return SolverStatus::iteration_limit;
      if (!step()) return SolverStatus::stalled;
      if (run_.iterations % report_interval == 0) run_.report(kkt_violation(extremes_));
      if (!run_.shrinking || done < next_shrink) continue;
      shrink();
      next_shrink = done + shrink_interval();
    }
  }

  // Writes back the active variables' gradients. Returns the other variables, whose gradients are
  // stale.
  std::vector<size_t> finish() {
    std::vector<size_t> stale;
    for (size_t v = 0, k = 0; v < variables_.size(); ++v) {
      if (k < active_.size() && active_[k] == v) {
        variables_[v].gradient = gradient_[k++];
      } else {
        stale.push_back(v);
      }
    }
    return stale;
  }

 private:
  Variable current(size_t k) const {
    Variable variable = variables_[active_[k]];
    variable.gradient = gradient_[k];
    return variable;
  }

  PointSet pack_points() {
    rows_.clear();
    for (const size_t v : active_) rows_.push_back(variables_[v].row);
    return {run_.features, rows_, run_.kernel, std::is_same_v<Value, double>, run_.device};
  }

  void pack_arrays() {
    const std::vector<double> diagonal = kernel_diagonal(run_.features, rows_, run_.kernel);
    diagonal_.assign(diagonal.begin(), diagonal.end());
    diagonal_.resize(padded(active_.size()));
    for (const size_t v : active_) {
      gradient_.push_back(variables_[v].gradient);
      groups_ = std::max<size_t>(groups_, variables_[v].group + 1);
    }
    pack_masks();
    scan(0, diagonal_.data(), diagonal_.data());
  }

  void pack_masks() {
    gradient_.resize(diagonal_.size());
    for (size_t group = 0; group < groups_; ++group) {
      up_masks_[group].assign(diagonal_.size(), masked);
      low_masks_[group].assign(diagonal_.size(), masked);
    }
    for (size_t k = 0; k < active_.size(); ++k) set_masks(k);
  }

  void set_masks(size_t k) {
    const Variable& variable = variables_[active_[k]];
    up_masks_[variable.group][k] = variable.can_increase() ? 0 : masked;
    low_masks_[variable.group][k] = variable.can_decrease() ? 0 : masked;
  }

  kernels::PairScan arrays(size_t group) {
    return {gradient_.data(), up_masks_[group].data(), low_masks_[group].data(), gradient_.size()};
  }

  // Updates the gradients, g −= step × (Kᵢ − Kⱼ), and finds their extremes in the same pass.
  void scan(double step, const Value* row_i, const Value* row_j) {
    for (size_t group = 0; group < groups_; ++group) {
      extremes_[group] = kernels::step_and_scan(arrays(group), group == 0 ? step : 0, row_i, row_j);
    }
  }

  // Adds the uncached rows that are most likely to be needed next: those of the worst KKT
  // violators.
  void add_likely_rows(std::vector<size_t>& wanted, size_t batch) const {
    std::vector<std::pair<double, size_t>> best(batch - 1);  // a min-heap
    for (size_t group = 0; group < groups_; ++group) {
      const double middle = (extremes_[group].highest + extremes_[group].lowest) / 2;
      const float* up_mask = up_masks_[group].data();
      const float* low_mask = low_masks_[group].data();
      for (size_t k = 0; k < active_.size(); ++k) {
        const double above = gradient_[k] - middle;
        const double violation = std::max(above - up_mask[k], -above - low_mask[k]);
        if (violation <= best[0].first || cache_.has(k) || k == wanted[0]) continue;
        std::ranges::pop_heap(best, std::greater());
        best.back() = {violation, k};
        std::ranges::push_heap(best, std::greater());
      }
    }
    for (const auto& [violation, k] : best) {
      if (violation > 0) wanted.push_back(k);
    }
  }

  const Value* kernel_row(size_t k) {
    if (cache_.has(k)) return cache_.use(k);
    wanted_.assign(1, k);
    // A batch must not evict the working set's other row.
    const size_t batch = std::min(points_.useful_batch(), cache_.capacity() / 4);
    if (batch > 1) add_likely_rows(wanted_, batch);
    queries_.clear();
    places_.clear();
    for (const size_t missing : wanted_) {
      queries_.push_back(rows_[missing]);
      places_.push_back(cache_.use(missing));
    }
    points_.kernel_rows<Value>(run_.features, queries_, places_, run_.threaded);
    return places_[0];
  }

  // One SMO iteration. i has the largest gradient in I_up, and j maximizes (gᵢ − gⱼ)² / (Kᵢᵢ + Kⱼⱼ
  // − 2Kᵢⱼ) in I_low. Returns false if they could not move.
  bool step() {
    const size_t group = extremes_[1].gap() > extremes_[0].gap() ? 1 : 0;
    const size_t i = extremes_[group].highest_at;
    const Value* row_i = kernel_row(i);
    const size_t j = kernels::select_second(arrays(group), i, row_i, diagonal_.data());
    const Value* row_j = kernel_row(j);

    const std::array before{current(i), current(j)};
    std::array pair = before;
    // Taken from the cached rows, so that the step has the same rounding as the gradient update.
    const double curvature = (double{row_i[i]} - row_j[i]) - (double{row_i[j]} - row_j[j]);
    const double length = update_working_set(pair[0], pair[1], curvature);
    if (length == 0) return false;
    variables_[active_[i]].beta = pair[0].beta;
    variables_[active_[j]].beta = pair[1].beta;
    set_masks(i);
    set_masks(j);
    scan(length, row_i, row_j);
    if (++run_.iterations == run_.watched_iteration) {
      run_.watched = {
          before, {current(i), current(j)}, {{{row_i[i], row_i[j]}, {row_j[i], row_j[j]}}}};
    }
    return true;
  }

  // A shrunk variable's gradient must later be reconstructed from every support vector. So
  // shrinking waits until the passes over that variable have cost about as much.
  size_t shrink_interval() const {
    const size_t width = truly_sparse(run_.features) != nullptr ? 0 : feature_count(run_.features);
    const size_t support =
        std::ranges::count_if(active_, [&](size_t v) { return variables_[v].beta != 0; });
    return std::clamp<size_t>(support * (1 + width / 32), 40, 1000 + 4 * width);
  }

  void shrink() {
    std::vector<size_t> kept;
    for (size_t k = 0; k < active_.size(); ++k) {
      if (!can_shrink(current(k), extremes_)) kept.push_back(k);
    }
    const bool pays =
        4 * kept.size() <= 3 * active_.size() && active_.size() > kernels::Panels::width;
    if (!pays || kept.size() < 2) return;
    const auto pick = [&](auto& values) {
      for (size_t k = 0; k < kept.size(); ++k) values[k] = values[kept[k]];
      values.resize(kept.size());
    };
    pick(active_);
    pick(gradient_);
    pick(diagonal_);
    diagonal_.resize(padded(kept.size()));
    pick(rows_);
    points_ = points_.subset(run_.features, rows_);
    cache_.keep(kept, points_.length());
    pack_masks();
    scan(0, diagonal_.data(), diagonal_.data());
  }

  Variables& variables_;
  SolverRun& run_;
  std::vector<size_t> active_;  // ascending; the arrays below are parallel to it
  Rows rows_;
  PointSet points_;
  KernelCache<Value> cache_;
  Lines<Value> diagonal_;
  Lines<double> gradient_;
  size_t groups_ = 1;
  std::array<Buffer, 2> up_masks_;
  std::array<Buffer, 2> low_masks_;
  GroupExtremes extremes_;

  std::vector<size_t> wanted_;
  Rows queries_;
  std::vector<Value*> places_;
};

template <class Value>
SolverStatus solve_with_shrinking(Variables& variables, SolverRun& run) {
  std::vector<size_t> active(variables.size());
  std::iota(active.begin(), active.end(), 0);
  // The first variables are shrunk far from the optimum. So, as in LIBSVM, all the gradients are
  // reconstructed at 10 × the tolerance, and the active set is chosen again.
  for (double tolerance = 10 * run.tolerance;; tolerance = run.tolerance) {
    std::vector<double> changes;
    for (const Variable& variable : variables) changes.push_back(-variable.beta);
    std::vector<size_t> stale;
    SolverStatus status{};
    {
      Smo<Value> smo(variables, active, run);
      status = smo.iterate(tolerance);
      stale = smo.finish();
    }
    // Reconstructing could take long, and the bias needs only the free variables' gradients.
    if (run.is_interrupted) return status;
    for (size_t v = 0; v < variables.size(); ++v) changes[v] += variables[v].beta;
    update_gradients(variables, stale, changes, run);

    const GroupExtremes extremes = extremes_of(variables);
    if (status != SolverStatus::converged || !(kkt_violation(extremes) >= run.tolerance))
      return status;
    active.clear();
    for (size_t v = 0; v < variables.size(); ++v) {
      if (!can_shrink(variables[v], extremes)) active.push_back(v);
    }
  }
}

}  // namespace

SolverStatus solve_by_smo(Variables& variables, SolverRun& run) {
  const FlushDenormals flush;
  const bool in_double = run.device == Device::cuda ||
                         needs_double(run.kernel, largest_bound(variables), run.tolerance);
  return in_double ? solve_with_shrinking<double>(variables, run)
                   : solve_with_shrinking<float>(variables, run);
}

}  // namespace workings
