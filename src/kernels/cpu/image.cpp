#include "kernels/image.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/image.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// Calls `use(place in the framed image, place in the patch, patch)` for each line of each patch.
template <class Use>
HWY_INLINE void for_patch_lines(const Sweep sweep, const Use& use) {
  const size_t channels = sweep.image.channels;
  const size_t framed_line = sweep.framed_line();
  const size_t height = sweep.height();
  const size_t width = sweep.width();
  for (size_t y = 0; y < height; ++y) {
    // Along the image in the inner loop, so that no store is read back at once.
    for (size_t line = 0; line < sweep.size; ++line) {
      for (size_t x = 0; x < width; ++x) {
        use((y + line) * framed_line + x * channels, line * sweep.size * channels, y * width + x);
      }
    }
  }
}

size_t inside_frame(const Sweep& sweep, size_t y) {
  return (y + sweep.padding) * sweep.framed_line() + sweep.padding * sweep.image.channels;
}

template <class Use>
HWY_INLINE void for_pooled(const Sweep sweep, size_t filters, const Use& use) {
  const size_t width = sweep.width();
  const ImageShape pooled = sweep.pooled(filters);
  for (size_t y = 0; y < pooled.height; ++y) {
    for (size_t x = 0; x < pooled.width; ++x) {
      for (size_t c = 0; c < filters; c += lanes) {
        use((y * pooled.width + x) * padded(filters) + c,
            (y * width + x) * sweep.pool * padded(filters) + c);
      }
    }
  }
}

}  // namespace

void unfold(const Sweep& sweep, const float* image, float* framed, View patches) {
  const size_t line = sweep.image.width * sweep.image.channels;
  std::fill_n(framed, sweep.framed_size(), 0.0F);
  for (size_t y = 0; y < sweep.image.height; ++y) {
    std::copy_n(image + y * line, line, framed + inside_frame(sweep, y));
  }
  const size_t run = sweep.size * sweep.image.channels;
  for_patch_lines(sweep, [=](size_t from, size_t to, size_t patch) HWY_ATTR {
    float* out = patches.row(patch) + to;
    size_t i = 0;
    for (; i + lanes <= run; i += lanes)
      hn::StoreU(hn::LoadU(floats, framed + from + i), floats, out + i);
    if (i == run) return;
    hn::BlendedStore(hn::LoadU(floats, framed + from + i), hn::FirstN(floats, run - i), floats,
                     out + i);
  });
}

void fold(const Sweep& sweep, ConstView patches, float* framed, float* image) {
  std::fill_n(framed, sweep.framed_size(), 0.0F);
  const size_t run = sweep.size * sweep.image.channels;
  for_patch_lines(sweep, [=](size_t to, size_t from, size_t patch) HWY_ATTR {
    const float* in = patches.row(patch) + from;
    float* out = framed + to;
    size_t i = 0;
    for (; i + lanes <= run; i += lanes) {
      hn::StoreU(hn::LoadU(floats, out + i) + hn::LoadU(floats, in + i), floats, out + i);
    }
    for (; i < run; ++i) out[i] += in[i];
  });
  const size_t line = sweep.image.width * sweep.image.channels;
  for (size_t y = 0; y < sweep.image.height; ++y) {
    std::copy_n(framed + inside_frame(sweep, y), line, image + y * line);
  }
}

void max_pool(const Sweep& sweep, ConstView maps, ConstView slopes, const Pooled& out) {
  const size_t down = sweep.width() * maps.stride();
  for_pooled(sweep, maps.cols, [=, pool = sweep.pool](size_t to, size_t corner) HWY_ATTR {
    const float* steepness = slopes ? slopes.data : maps.data;
    V best = load(maps.data + corner);
    V slope = load(steepness + corner);
    V winner = all(0);
    V place = all(0);
    for (size_t y = 0; y < pool; ++y) {
      for (size_t x = 0; x < pool; ++x, place += all(1)) {
        const size_t at = corner + y * down + x * maps.stride();
        const auto wins = load(maps.data + at) > best;
        best = hn::IfThenElse(wins, load(maps.data + at), best);
        slope = hn::IfThenElse(wins, load(steepness + at), slope);
        winner = hn::IfThenElse(wins, place, winner);
      }
    }
    store(best, out.values + to);
    if (slopes) store(slope, out.slopes + to);
    if (out.winners != nullptr) store(winner, out.winners + to);
  });
}

void unpool(const Sweep& sweep, const float* errors, const float* winners, View maps) {
  const size_t down = sweep.width() * maps.stride();
  for_pooled(sweep, maps.cols, [=, pool = sweep.pool](size_t from, size_t corner) HWY_ATTR {
    V place = all(0);
    for (size_t y = 0; y < pool; ++y) {
      for (size_t x = 0; x < pool; ++x, place += all(1)) {
        store(hn::IfThenElseZero(load(winners + from) == place, load(errors + from)),
              maps.data + corner + y * down + x * maps.stride());
      }
    }
  });
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(unfold);
void unfold(const Sweep& sweep, const float* image, float* framed, View patches) {
  HWY_DYNAMIC_DISPATCH(unfold)(sweep, image, framed, patches);
}

HWY_EXPORT(fold);
void fold(const Sweep& sweep, ConstView patches, float* framed, float* image) {
  HWY_DYNAMIC_DISPATCH(fold)(sweep, patches, framed, image);
}

HWY_EXPORT(max_pool);
void max_pool(const Sweep& sweep, ConstView maps, ConstView slopes, const Pooled& out) {
  HWY_DYNAMIC_DISPATCH(max_pool)(sweep, maps, slopes, out);
}

HWY_EXPORT(unpool);
void unpool(const Sweep& sweep, const float* errors, const float* winners, View maps) {
  HWY_DYNAMIC_DISPATCH(unpool)(sweep, errors, winners, maps);
}

}  // namespace workings::kernels
#endif
