#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/names.h"

namespace workings {

struct CellId {
  size_t grid = 0;
  size_t index = 0;  // row by row
  auto operator<=>(const CellId&) const = default;
};

// web/formula.js evaluates the same operations, and web/formatting.js prints them, by these names.
enum class Op : uint8_t {
  number,
  cell,
  add,  // of any number of operands, as are multiply, max, min, arg_max and arg_min
  subtract,
  multiply,
  divide,
  negate,
  power,
  sqrt,
  exp,
  ln,
  tanh,
  asinh,
  normal_cdf,
  max,
  min,
  round,    // (x, decimals), halves away from zero
  arg_max,  // the first largest operand's position, from 0
  arg_min,
  stale,        // the result of a branch that the sheet does not show; only an edit takes it
  if_positive,  // (x, then, else)
  if_equal,     // (x, y, then, else)
  if_among,     // (x, a, b, …, then, else)
  if_missing,   // (x, then, else), or (x, then) where the else is x
};
constexpr auto names_of(Op) {
  return name_list("number", "cell", "add", "subtract", "multiply", "divide", "negate", "power",
                   "sqrt", "exp", "ln", "tanh", "asinh", "normal_cdf", "max", "min", "round",
                   "arg_max", "arg_min", "stale", "if_positive", "if_equal", "if_among",
                   "if_missing");
}

// A small expression over other cells.
struct Formula {
  Formula(double constant = 0) : number(constant) {}
  explicit Formula(CellId id) : op(Op::cell), cell(id) {}
  Formula(Op operation, std::vector<Formula> over) : op(operation), operands(std::move(over)) {}

  // Every cell that it mentions, in order, on all branches.
  std::vector<CellId> cells() const;
  void move_cells(FunctionRef<CellId(CellId)> moved);

  Op op = Op::number;
  double number = 0;
  CellId cell;
  std::vector<Formula> operands;
};

Formula operator+(Formula left, Formula right);
Formula operator-(Formula left, Formula right);
Formula operator*(Formula left, Formula right);
Formula operator/(Formula left, Formula right);
Formula operator-(Formula operand);
Formula sum_of(std::vector<Formula> terms);
inline Formula apply(Op op, Formula operand) { return {op, {std::move(operand)}}; }
inline Formula squared(Formula operand) { return {Op::power, {std::move(operand), 2}}; }

inline Formula stale() { return {Op::stale, {}}; }

struct Evaluated {
  double value = 0;
  // A running error bound: if each operation has a relative error of ε, the value is off by at most
  // about ε × error_bound. For a sum, it is a small multiple of the terms' absolute sum.
  double error_bound = 0;
};
using CellValues = FunctionRef<Evaluated(CellId)>;

// In double precision.
Evaluated evaluate(const Formula& formula, CellValues cells);

constexpr bool is_branch(Op op) { return op >= Op::if_positive; }
bool condition_holds(const Formula& branch, CellValues cells);
const Formula& branch_taken(const Formula& branch, CellValues cells);

}  // namespace workings
