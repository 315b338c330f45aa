#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "base/text.h"
#include "sheet/formula.h"

namespace workings {

enum class Origin : uint8_t {
  absent,    // a hole in its grid
  given,     // may be edited; NaN is a missing value
  constant,  // may not; with a formula, it is looked up in the model again after an edit
  recorded,  // the engine's own value, which its formula must match
  derived,   // its formula's value, on the way to a recorded cell
  outside,   // computed from numbers that the sheet leaves out
  blank,     // for a student to work out: it has a formula, and its value is NaN
};
constexpr auto names_of(Origin) {
  return name_list("absent", "given", "constant", "recorded", "derived", "outside", "blank");
}

using Choices = std::shared_ptr<const std::vector<Text>>;
inline Choices choices_of(std::vector<Text> texts) {
  return std::make_shared<std::vector<Text>>(std::move(texts));
}

struct Cell {
  Origin origin = Origin::absent;
  double value = 0;
  std::optional<Formula> formula;
  Choices choices;         // if set, the value is an index, and the cell shows that choice
  double error_bound = 0;  // as in Evaluated, for a derived or outside cell
  bool is_wrong = false;   // on a marked sheet

  bool is_computed() const { return origin >= Origin::recorded; }
  bool is_copy() const { return formula && formula->op == Op::cell; }
  // Whether a student would have anything to work out.
  bool is_question() const { return is_computed() && formula && !is_copy(); }
  std::vector<CellId> operands() const {
    return formula ? formula->cells() : std::vector<CellId>{};
  }
};

inline Cell given(double value, Choices choices = {}) {
  return {Origin::given, value, {}, std::move(choices)};
}
inline Cell constant(double value) { return {Origin::constant, value}; }
// What the model holds for the branch or the expert that other cells select. It needs no step of
// its own, and a student is not asked for it.
inline Cell looked_up(double value, Formula formula) {
  return {Origin::constant, value, std::move(formula)};
}
inline Cell recorded(double value, Formula formula, Choices choices = {}) {
  return {Origin::recorded, value, std::move(formula), std::move(choices)};
}
inline Cell derived(Formula formula) { return {Origin::derived, 0, std::move(formula)}; }

inline Cell outside(double value) {
  return {.origin = Origin::outside, .value = value, .error_bound = std::abs(value)};
}

// A grid's rows or columns: all `total` of them, or a window, which shows only some.
struct Axis {
  std::vector<size_t> shown{0};  // indices, ascending
  size_t total = 1;
  std::vector<Text> names;  // none, or one for each that is shown

  size_t size() const { return shown.size(); }
  size_t operator[](size_t position) const { return shown[position]; }
  // Its position, if it is shown.
  std::optional<size_t> find(size_t index) const {
    const auto found = std::ranges::lower_bound(shown, index);
    return found != shown.end() && *found == index ? std::optional<size_t>(found - shown.begin())
                                                   : std::nullopt;
  }
  size_t omitted() const { return total - size(); }
};

// A grid's colour. `echo` marks a copy of another grid, placed where its cells are needed again.
enum class Tint : uint8_t { plain, yellow, green, blue, orange, grey, echo };
constexpr auto names_of(Tint) {
  return name_list("plain", "yellow", "green", "blue", "orange", "grey", "echo");
}

struct Grid {
  std::string id;
  Text symbol;  // names its cells, as in W₁[2,3], and heads it; a line break may split the heading
  Axis rows;
  Axis cols;
  Tint tint = Tint::plain;
  bool outlined = false;
  Text note;          // what its cells are, where neither symbol nor formula says
  std::string alias;  // the id of a combined grid, whose columns are all the grids with this alias
  std::vector<Cell> cells;
  bool expires_on_edit = false;  // its constants follow from the givens, by no formula on the sheet
  bool is_picture = false;       // its cells are shaded by their values

  bool has_computed_cells() const { return std::ranges::any_of(cells, &Cell::is_computed); }
};

// How dark each cell of a picture is, from 0 to 1.
std::vector<double> shades_of(const Grid& grid);

// A grid of a sheet, for writing formulas: W(j, i) * x(i).
struct GridRef {
  size_t index = 0;
  size_t cols = 1;
  Formula operator()(size_t row = 0, size_t col = 0) const {
    return Formula(CellId{index, row * cols + col});
  }
};

}  // namespace workings
