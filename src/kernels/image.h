#pragma once

#include "base/examples.h"

// A convolution's shape, max-pooling, and the backward pass through both.
namespace workings {

// A square filter, followed by max-pooling over windows that do not overlap.
struct ConvolutionShape {
  ImageShape image;
  size_t size = 3;
  size_t padding = 0;  // pixels of 0 around the image
  size_t pool = 1;     // the pooling window's side; a partial window at the edge is dropped
  size_t stride = 1;   // pixels from one position of the filter to the next

  size_t height() const { return (image.height + 2 * padding - size) / stride + 1; }
  size_t width() const { return (image.width + 2 * padding - size) / stride + 1; }
  size_t positions() const { return height() * width(); }
  size_t terms() const { return size * size * image.channels; }
  ImageShape pooled(size_t filters) const { return {height() / pool, width() / pool, filters}; }
};

namespace kernels {

// Each has a padded row for each pooling window.
struct Pooled {
  float* values;
  float* derivatives;  // the activation's, at the maximum; optional
  float* argmax;       // the index of the first maximum within its window; optional
};
// `maps` has a row for each position in one line of pooling windows, and a column for each filter.
void max_pool(const ConvolutionShape& shape, ConstView maps, ConstView derivatives,
              const Pooled& out);

// δ is 0 except at each pooling window's maximum, and after ReLU it is often 0 there too. So the
// backward pass takes one filter at a time, and visits only the patches whose δ is not 0.
struct PatchDelta {
  uint32_t corner;  // of the patch, in the image
  float delta;
};
// In both, `filter` has a row for each line of a patch. The image's lines are `line` floats apart,
// and one more vector after the last line must be readable and writable.
// filter = Σ δ × patch
void add_up_patches(std::span<const PatchDelta> nonzeros, const float* image, size_t line,
                    View filter);
// patch += δ × filter, whose padding must be 0
void add_to_patches(std::span<const PatchDelta> nonzeros, float* image, size_t line,
                    ConstView filter);

}  // namespace kernels
}  // namespace workings
