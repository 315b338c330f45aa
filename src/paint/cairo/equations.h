#pragma once

#include <functional>

#include "paint/cairo/canvas.h"

namespace workings {

// A formula that has been laid out, in pixels from the left end of its baseline.
struct MathBox {
  double width = 0;
  double ascent = 0;
  double descent = 0;
  std::function<void(Canvas&, CanvasPoint)> paint = [](Canvas&, CanvasPoint) {};

  double height() const { return ascent + descent; }
};

// Side by side, and smaller than `size` if they would not fit into `width`.
MathBox typeset(std::span<const Equation> equations, double size, double width,
                Typesetter& typesetter);

}  // namespace workings
