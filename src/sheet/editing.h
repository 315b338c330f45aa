#pragma once

#include "sheet/worksheet.h"

// Changes to a sheet that has been checked.
namespace workings {

// Puts `part` after the rest, with this prefix on its ids.
void append(Worksheet& sheet, Worksheet part, const std::string& prefix);

// Takes a grid off the sheet, with all that depends on it. This invalidates every GridRef.
void remove_grid(Worksheet& sheet, GridRef grid);

// Takes off a grid whose cells only pass other cells on. What used them then uses those cells.
// Returns false, and changes nothing, if one of them computes something.
bool bypass_grid(Worksheet& sheet, GridRef grid);

// Replaces these names of columns, categories and classes wherever they are shown.
void rename(Worksheet& sheet, const std::map<std::string, Text>& names);

// Turns its computed cells into constants, so that a student is not asked for them.
void reveal_grid(Worksheet& sheet, GridRef grid);

// The sheet to hand out. It keeps the givens and the formulas, and no value that was worked out.
// Plots and conclusions would show them, so they go too.
Worksheet blanked(Worksheet sheet);

// A blank sheet whose questions have lost their formulas, but for which cells each one uses. So the
// answers cannot be read out of a page that holds it.
Worksheet sealed(Worksheet blank);

bool has_blanks(const Worksheet& sheet);

}  // namespace workings
