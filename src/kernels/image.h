#pragma once

#include "base/examples.h"

// A convolution's shape, its pooling, and the way back through both.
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
};

namespace kernels {

// Each has a padded row for each square.
struct Pooled {
  float* values;
  float* slopes;   // the winners', if there are slopes
  float* winners;  // optional: each one's place in its square. Of equals, the first wins
};
// `maps` has a row for each position in one line of squares, and a column for each filter.
void max_pool(const Sweep& sweep, ConstView maps, ConstView slopes, const Pooled& out);

// Only a square's winner has an error, and after ReLU not even all of those. So the way back takes
// one filter at a time, and visits only these patches.
struct Hit {
  uint32_t corner;  // of the patch, in the image
  float error;
};
// In both, `filter` has a row for each line of a patch; the image's lines lie `line` apart, and
// a vector's room follows the last.
// filter = Σ error × patch
void add_up_patches(std::span<const Hit> hits, const float* image, size_t line, View filter);
// patch += error × filter, whose padding must be 0
void add_to_patches(std::span<const Hit> hits, float* image, size_t line, ConstView filter);

}  // namespace kernels
}  // namespace workings
