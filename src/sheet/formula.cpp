#include "sheet/formula.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <span>

namespace workings {
namespace {

// a + b + c is one sum of three terms.
Formula joined(Op op, Formula left, Formula right) {
  if (left.op != op) return {op, {std::move(left), std::move(right)}};
  left.operands.push_back(std::move(right));
  return left;
}

// Propagates the operand's error through a function, to first order.
Evaluated propagate(Evaluated operand, double value, double derivative) {
  return {value, std::abs(value) + std::abs(derivative) * operand.error_bound};
}

Evaluated total(std::span<const Evaluated> terms) {
  Evaluated sum;
  for (const Evaluated& term : terms) {
    const bool rounds = &term != terms.data();
    sum.value += term.value;
    sum.error_bound += term.error_bound + (rounds ? std::abs(sum.value) : 0);
  }
  return sum;
}

Evaluated times(Evaluated a, Evaluated b) {
  Evaluated product = propagate(a, a.value * b.value, b.value);
  product.error_bound += std::abs(a.value) * b.error_bound;
  return product;
}

Evaluated combine(Op op, std::span<const Evaluated> operands) {
  const Evaluated first = operands.front();
  const double x = first.value;
  const double y = operands.back().value;
  switch (op) {
    case Op::add: return total(operands);
    case Op::subtract:
      return {x - y, first.error_bound + operands[1].error_bound + std::abs(x - y)};
    case Op::multiply:
      return operands.size() == 1 ? first : times(first, combine(op, operands.subspan(1)));
    case Op::divide:
      return {x / y, (first.error_bound + std::abs(x / y) * operands[1].error_bound) / std::abs(y) +
                         std::abs(x / y)};
    case Op::negate: return {-x, first.error_bound};
    // The exponent is exact, and a power of a constant is worked out in double precision.
    // Near 0 the derivative of a square vanishes, so its second-order error is added.
    case Op::power:
      return {std::pow(x, y),
              std::abs(y * std::pow(x, y - 1)) * first.error_bound +
                  (y == 2 ? FLT_EPSILON * first.error_bound * first.error_bound : 0)};
    case Op::sqrt: return propagate(first, std::sqrt(x), x > 0 ? 0.5 / std::sqrt(x) : 0);
    case Op::exp: return propagate(first, std::exp(x), std::exp(x));
    case Op::ln: return propagate(first, std::log(x), 1 / x);
    case Op::tanh: return propagate(first, std::tanh(x), 1 - std::pow(std::tanh(x), 2));
    case Op::asinh: return propagate(first, std::asinh(x), 1 / std::hypot(1, x));
    // Approximations of Φ bound their error in absolute terms.
    case Op::normal_cdf: return {std::erfc(-x / std::numbers::sqrt2) / 2, 1};
    case Op::max: return std::ranges::max(operands, {}, &Evaluated::value);
    case Op::min: return std::ranges::min(operands, {}, &Evaluated::value);
    case Op::round: return {std::round(x * std::pow(10, y)) / std::pow(10, y), 0};
    default: break;
  }
  const auto winner = op == Op::arg_max ? std::ranges::max_element(operands, {}, &Evaluated::value)
                                        : std::ranges::min_element(operands, {}, &Evaluated::value);
  return {static_cast<double>(winner - operands.begin()), 0};
}

}  // namespace

void Formula::move_cells(FunctionRef<CellId(CellId)> moved) {
  if (op == Op::cell) cell = moved(cell);
  for (Formula& operand : operands) operand.move_cells(moved);
}

std::vector<CellId> Formula::cells() const {
  if (op == Op::cell) return {cell};
  std::vector<CellId> found;
  for (const Formula& operand : operands) {
    std::ranges::copy(operand.cells(), std::back_inserter(found));
  }
  return found;
}

Formula operator+(Formula left, Formula right) {
  return joined(Op::add, std::move(left), std::move(right));
}
Formula operator*(Formula left, Formula right) {
  return joined(Op::multiply, std::move(left), std::move(right));
}
Formula operator-(Formula left, Formula right) {
  return {Op::subtract, {std::move(left), std::move(right)}};
}
Formula operator/(Formula left, Formula right) {
  return {Op::divide, {std::move(left), std::move(right)}};
}
Formula operator-(Formula operand) { return apply(Op::negate, std::move(operand)); }

Formula sum_of(std::vector<Formula> terms) {
  return terms.size() == 1 ? terms[0] : Formula(Op::add, std::move(terms));
}

bool condition_holds(const Formula& branch, CellValues cells) {
  const double x = evaluate(branch.operands[0], cells).value;
  if (branch.op == Op::if_positive) return x > 0;
  if (branch.op == Op::if_missing) return std::isnan(x);
  return std::any_of(branch.operands.begin() + 1, branch.operands.end() - 2,
                     [&](const Formula& other) { return x == evaluate(other, cells).value; });
}

const Formula& branch_taken(const Formula& branch, CellValues cells) {
  const bool holds = condition_holds(branch, cells);
  if (branch.operands.size() == 2) return branch.operands[holds ? 1 : 0];
  return branch.operands[branch.operands.size() - (holds ? 2 : 1)];
}

Evaluated evaluate(const Formula& formula, CellValues cells) {
  if (formula.op == Op::number) return {formula.number, 0};
  if (formula.op == Op::cell) return cells(formula.cell);
  if (formula.op == Op::stale) return {NAN, 0};
  if (is_branch(formula.op)) return evaluate(branch_taken(formula, cells), cells);
  std::vector<Evaluated> operands;
  for (const Formula& operand : formula.operands) operands.push_back(evaluate(operand, cells));
  return combine(formula.op, operands);
}

}  // namespace workings
