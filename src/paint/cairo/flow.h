#pragma once

#include <functional>

#include "paint/cairo/page.h"

// A sheet as a column of blocks ("flowables"), which are stacked in a picture or broken into pages.
namespace workings {

struct Flowable {
  double height;
  std::function<void(Canvas&)> paint;  // with its top left at 0, 0
  bool keeps_with_next = false;
};

struct FlowOptions {
  double width;
  double most_height;  // of a drawing; one that would shrink too far is cut into several
  bool with_steps;
};

// The flowables borrow the sheet.
std::vector<Flowable> flow_of(const Worksheet& sheet, const FlowOptions& options,
                              Typesetter& typesetter);

// The width and height that would hold any one section.
Box largest_section(const Worksheet& sheet);

}  // namespace workings
