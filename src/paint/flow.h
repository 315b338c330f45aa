#pragma once

#include <functional>

#include "paint/board.h"

// A sheet as a column of pieces, for a picture or for pages.
namespace workings {

struct Piece {
  double height;
  std::function<void(Canvas&)> paint;  // with its top left at 0, 0
  bool keeps_with_next = false;
};

struct FlowStyle {
  double width;
  double most_height;  // of a drawing; one that would shrink too far is cut into several
  bool with_steps;
};

// The pieces borrow the sheet.
std::vector<Piece> flow_of(const Worksheet& sheet, const FlowStyle& style, Typesetter& typesetter);

// The width and height that would hold any one section.
Box largest_section(const Worksheet& sheet);

}  // namespace workings
