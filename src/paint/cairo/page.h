#pragma once

#include "paint/cairo/canvas.h"

// Paints a section that has been laid out, as web/view.js and web/plot.js draw it in a browser.
namespace workings {

// How far the sheet has been filled in. By default it is finished.
struct FillState {
  std::set<CellId> unfilled;
  std::set<size_t> grids_in_step;
  std::optional<CellId> current;
};

void paint_page(Canvas& canvas, const Worksheet& sheet, const Page& page,
                const FillState& state = {});
// With its top left at 0, 0.
void paint_plot(Canvas& canvas, const Worksheet& sheet, const Plot& plot,
                const FillState& state = {});

Box box_of_cell(const Worksheet& sheet, const PlacedGrid& placed, size_t index);

}  // namespace workings
