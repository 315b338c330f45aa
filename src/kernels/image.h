#pragma once

#include "base/examples.h"

// What turns a convolution into a matrix product, and pooling. Each works on one image.
namespace workings {

// How a square filter moves over an image, one pixel at a time, and how its results are pooled.
struct Sweep {
  ImageShape image;
  size_t size = 3;
  size_t padding = 0;  // pixels of 0 around the image
  size_t pool = 1;     // positions beyond the last whole square are left out

  size_t height() const { return image.height + 2 * padding - size + 1; }
  size_t width() const { return image.width + 2 * padding - size + 1; }
  size_t positions() const { return height() * width(); }
  size_t terms() const { return size * size * image.channels; }
  ImageShape pooled(size_t filters) const { return {height() / pool, width() / pool, filters}; }

  size_t framed_line() const { return (image.width + 2 * padding) * image.channels; }
  // With room for a vector to be read at its end.
  size_t framed_size() const { return (image.height + 2 * padding) * framed_line() + line_floats; }
};

namespace kernels {

// A row of `patches` for each position: what the filter covers there. `framed` is scratch space,
// and `patches` needs a spare row after its last.
void unfold(const Sweep& sweep, const float* image, float* framed, View patches);
// The way back: each pixel receives the sum of its cells in the patches.
void fold(const Sweep& sweep, ConstView patches, float* framed, float* image);

// Each has a padded row for each pooled position.
struct Pooled {
  float* values;
  float* slopes;   // the winners', if there are slopes
  float* winners;  // optional: each one's place in its square. Of equals, the first wins
};
// `maps` has a row for each position and a column for each filter.
void max_pool(const Sweep& sweep, ConstView maps, ConstView slopes, const Pooled& out);
// Gives each error to its winner, and 0 to the rest of the square.
void unpool(const Sweep& sweep, const float* errors, const float* winners, View maps);

}  // namespace kernels
}  // namespace workings
