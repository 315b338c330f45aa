#pragma once

#include <map>

#include "sheet/equation.h"
#include "sheet/section.h"

namespace workings {

struct Step {
  Text title;
  Text caption;
  // Their computed cells are filled in, in this order; a grid of givens is only pointed at.
  std::vector<GridRef> grids;
  std::vector<Equation> formulas;
  std::optional<size_t> section;   // the one to show, if the step has no grids
  std::map<CellId, double> edits;  // of givens, for the reader to try
  std::optional<double> marks;     // that it is worth; by default, one for each of its questions
  std::optional<CellId> example;   // the cell to show the arithmetic of; by default, best_example's
  std::optional<GridRef> focus;    // to keep in view, if the step has no grids
};

// An entry of the glossary.
struct GlossaryTerm {
  Text name;
  Text definition;
};

// A wrong rule that students often believe in.
struct Misconception {
  std::string id;
  Text feedback;                       // names it, and gives the right rule
  std::map<CellId, Formula> formulas;  // of the cells that it bears on, under that rule
};

// A computation laid out to be followed by hand. It knows nothing of what is being computed.
class Worksheet {
 public:
  using CellMaker = FunctionRef<Cell(size_t row, size_t col)>;

  // Makes the grid's cells, whose formulas may use the grids added before it.
  GridRef add(Grid grid, CellMaker make);
  // A grid of one cell.
  GridRef add_cell(Grid grid, const Cell& cell);
  // A grid that repeats another, or its transpose.
  GridRef add_echo(GridRef source, const std::string& id, bool transposed = false);

  const Grid& operator[](GridRef grid) const { return grids[grid.index]; }
  const Cell& operator[](CellId cell) const { return grids[cell.grid].cells[cell.index]; }
  std::optional<GridRef> find(std::string_view id) const;
  // Its cells from the top down, to use as operands.
  std::vector<Formula> column(GridRef grid, size_t col = 0) const;

  Evaluated value_of(CellId cell) const;
  Evaluated evaluate(const Formula& formula) const;

  // The cells that a formula reads, leaving out those on branches not taken.
  std::vector<CellId> operands_used(const Formula& formula) const;

  // Whether it shows every number that the computation used. Only then can it be edited.
  bool is_complete() const;

  // The cells that a step fills in, in order, not counting echoes.
  std::vector<CellId> cells_filled_in(const Step& step) const;
  // Where a step's work is drawn.
  size_t section_of(const Step& step) const;

  // Rounds a grid's cells and computes on from there, as a person would. The cells that depend on
  // them are then no longer the engine's, so check the sheet first.
  void round(GridRef grid, int decimals);

  Text title;
  Text summary;
  std::vector<Grid> grids;
  std::vector<Section> sections;
  std::vector<Step> steps;
  std::vector<Worksheet> parts;     // whose results this one starts from; they open from it
  std::vector<GlossaryTerm> terms;  // that its captions use
  std::vector<Misconception> misconceptions;
};

}  // namespace workings
