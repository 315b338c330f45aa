#pragma once

#include "paint/canvas.h"

// A section, as web/board.js and web/plot.js draw it.
namespace workings {

// How far the sheet has been filled in. By default it is finished.
struct Moment {
  std::set<CellId> unfilled;
  std::set<size_t> grids_in_step;
  std::optional<CellId> current;
};

void paint_page(Canvas& canvas, const Worksheet& sheet, const Page& page,
                const Moment& moment = {});
// With its top left at 0, 0.
void paint_plot(Canvas& canvas, const Worksheet& sheet, const Plot& plot,
                const Moment& moment = {});

Box box_of_cell(const Worksheet& sheet, const PlacedGrid& placed, size_t index);

}  // namespace workings
