#include "course/fairness.h"

#include <array>
#include <map>
#include <set>

#include "base/error.h"
#include "course/marking.h"

namespace workings {
namespace {

constexpr double most_alike = 0.35;  // the fraction of answers that one guess may get right
constexpr double tie_margin = 1e-3;

class FlawCounter {
 public:
  explicit FlawCounter(const Worksheet& sheet) : sheet_(sheet), table_(sheet.find("exp_table")) {}

  size_t count(const ExerciseLimits& limits) {
    double questions = 0;
    std::map<double, double> uses;  // of each answer
    double commonest = 1;
    for (const Grid& grid : sheet_.grids) {
      flaws_ += is_constant(grid) || repeats_a_line(grid) || breaks_unit_sum(grid) ? 1 : 0;
      for (const Cell& cell : grid.cells) {
        if (!cell.is_question()) continue;
        ++questions;
        if (!cell.choices) commonest = std::max(commonest, ++uses[std::round(1e3 * cell.value)]);
        flaws_ += decimals_of(cell.value) > limits.decimals ? 1 : 0;
        flaws_ += std::abs(cell.value) > limits.largest ? 1 : 0;
        visit(*cell.formula);
      }
    }
    for (const std::string& id : limits.reveals) {
      const auto own = std::ranges::find(sheet_.misconceptions, id, &Misconception::id);
      if (own == sheet_.misconceptions.end())
        throw Error(tr("{0}: {1}", "limits.reveals",
                       tr("no misconception {0} bears on this exercise", quote(id))));
      flaws_ += would_show(sheet_, *own) ? 0 : 1;
    }
    // Of several decisions, some should go each way.
    if (branches_taken_[0] + branches_taken_[1] >= 3 &&
        std::min(branches_taken_[0], branches_taken_[1]) == 0)
      ++flaws_;
    return flaws_ + static_cast<size_t>(std::ceil(
                        commonest - std::min(commonest, std::max(1.0, most_alike * questions))));
  }

 private:
  static bool is_constant(const Grid& grid) {
    const Cell& first = grid.cells[0];
    return grid.cells.size() >= 3 && first.origin != Origin::constant &&
           std::ranges::all_of(grid.cells,
                               [&](const Cell& cell) { return cell.value == first.value; });
  }

  // Two equal neurons, or two equal inputs, would ask the same question twice.
  static bool repeats_a_line(const Grid& grid) {
    if (grid.cells[0].origin != Origin::given || std::min(grid.rows.size(), grid.cols.size()) < 2)
      return false;
    std::vector<std::vector<double>> rows(grid.rows.size());
    std::vector<std::vector<double>> cols(grid.cols.size());
    for (size_t i = 0; i < grid.cells.size(); ++i) {
      rows[i / cols.size()].push_back(grid.cells[i].value);
      cols[i % cols.size()].push_back(grid.cells[i].value);
    }
    return std::set(rows.begin(), rows.end()).size() < rows.size() ||
           std::set(cols.begin(), cols.end()).size() < cols.size();
  }

  double value(const Formula& formula) const { return sheet_.evaluate(formula).value; }

  // Probabilities must still add up to 1 when they are rounded.
  bool breaks_unit_sum(const Grid& grid) const {
    double exact = 0;
    double rounded = 0;
    for (const Cell& cell : grid.cells) {
      if (!cell.formula || cell.formula->op != Op::round) return false;
      exact += value(cell.formula->operands[0]);
      rounded += cell.value;
    }
    return std::abs(exact - 1) < 1e-6 && std::abs(rounded - 1) > 1e-6;
  }

  // Such a test is no decision for the student to make.
  static bool guards_a_division(const Formula& branch) {
    const Formula& taken = branch.operands[1];
    return taken.op == Op::divide && taken.operands[1].cells() == branch.operands[0].cells();
  }

  void count_decision(double margin) {
    flaws_ += std::abs(margin) < tie_margin ? 1 : 0;
    ++branches_taken_[margin > 0 ? 1 : 0];
  }

  void visit_extremum(const Formula& formula) {
    std::vector<double> candidates;
    const bool least_wins = formula.op == Op::min || formula.op == Op::arg_min;
    for (const Formula& operand : formula.operands)
      candidates.push_back(least_wins ? -value(operand) : value(operand));
    if (formula.op == Op::max && candidates.size() == 2)
      return count_decision(candidates[1] - candidates[0]);
    std::ranges::sort(candidates, std::greater{});
    flaws_ += candidates.size() < 2 || candidates[0] - candidates[1] < tie_margin ? 1 : 0;
  }

  bool is_in_table(double power) const {
    return table_ &&
           std::ranges::any_of(std::span(sheet_[*table_].cells).first(table_->cols),
                               [&](const Cell& at) { return std::abs(at.value - power) < 1e-6; });
  }

  void visit(const Formula& formula) {
    for (const Formula& operand : formula.operands) visit(operand);
    const double first = formula.operands.empty() ? 0 : value(formula.operands[0]);
    switch (formula.op) {
      case Op::if_positive:
        if (first > 0 && guards_a_division(formula)) return;
        return count_decision(first);
      case Op::max:
      case Op::min:
      case Op::arg_max:
      case Op::arg_min: return visit_extremum(formula);
      case Op::exp: flaws_ += is_in_table(first) ? 0 : 1; return;
      case Op::sqrt:
        flaws_ += decimals_of(std::sqrt(first)) > 1 || first < tie_margin ? 1 : 0;
        return;
      case Op::round: {
        const double units = std::abs(first) * std::pow(10, formula.operands[1].number);
        flaws_ += std::abs(units - std::floor(units) - 0.5) < tie_margin ? 1 : 0;
        return;
      }
      default: return;
    }
  }

  const Worksheet& sheet_;
  std::optional<GridRef> table_;
  size_t flaws_ = 0;
  std::array<size_t, 2> branches_taken_{};
};

}  // namespace

size_t count_flaws(const Worksheet& sheet, const ExerciseLimits& limits) {
  return FlawCounter(sheet).count(limits);
}

}  // namespace workings
