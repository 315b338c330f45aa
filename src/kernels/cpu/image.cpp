#include "kernels/image.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/image.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

// Calls `use(offset in the pooled output, offset of the window's corner in the maps)` for each
// vector.
template <class Use>
HWY_INLINE void for_pooled(const ConvolutionShape shape, size_t filters, const Use& use) {
  const size_t windows = shape.width() / shape.pool;
  for (size_t x = 0; x < windows; ++x) {
    for (size_t c = 0; c < filters; c += lanes)
      use(x * padded(filters) + c, x * shape.pool * padded(filters) + c);
  }
}

// Cuts a filter into blocks that fit in registers. Calls `use(line, cell, lines, vectors)`, of
// which the last two are constants.
template <class Use>
HWY_INLINE void for_blocks(ConstView filter, const Use& use) {
  constexpr std::integral_constant<size_t, 1> one;
  constexpr std::integral_constant<size_t, 3> three;
  const auto across = [&](size_t y, auto lines) HWY_ATTR {
    size_t x = 0;
    for (; x + 2 * lanes < filter.cols; x += 3 * lanes) use(y, x, lines, three);
    for (; x < filter.cols; x += lanes) use(y, x, lines, one);
  };
  size_t y = 0;
  for (; y + 3 <= filter.rows; y += 3) across(y, three);
  for (; y < filter.rows; ++y) across(y, one);
}

}  // namespace

void max_pool(const ConvolutionShape& shape, ConstView maps, ConstView derivatives,
              const Pooled& out) {
  const size_t down = shape.width() * maps.stride();
  for_pooled(shape, maps.cols, [=, pool = shape.pool](size_t to, size_t corner) HWY_ATTR {
    const float* source = derivatives ? derivatives.data : maps.data;
    V best = load(maps.data + corner);
    V derivative = load(source + corner);
    V argmax = all(0);
    V place = all(0);
    for (size_t y = 0; y < pool; ++y) {
      for (size_t x = 0; x < pool; ++x, place += all(1)) {
        const size_t at = corner + y * down + x * maps.stride();
        const auto is_larger = load(maps.data + at) > best;
        best = hn::IfThenElse(is_larger, load(maps.data + at), best);
        derivative = hn::IfThenElse(is_larger, load(source + at), derivative);
        argmax = hn::IfThenElse(is_larger, place, argmax);
      }
    }
    store(best, out.values + to);
    if (derivatives) store(derivative, out.derivatives + to);
    if (out.argmax != nullptr) store(argmax, out.argmax + to);
  });
}

void add_up_patches(std::span<const PatchDelta> nonzeros, const float* image, size_t line,
                    View filter) {
  for_blocks(filter, [=](size_t y, size_t x, auto lines, auto vectors) HWY_ATTR {
    constexpr size_t count = lines * vectors;
    V sums[count];
    for (V& sum : sums) sum = all(0);
    for (const PatchDelta nonzero : nonzeros) {
      const float* patch = image + nonzero.corner + y * line + x;
      for (size_t i = 0; i < count; ++i) {
        const V cells = hn::LoadU(floats, patch + i / vectors * line + i % vectors * lanes);
        sums[i] = hn::MulAdd(hn::Set(floats, nonzero.delta), cells, sums[i]);
      }
    }
    for (size_t i = 0; i < count; ++i)
      store(sums[i], filter.row(y + i / vectors) + x + i % vectors * lanes);
  });
}

void add_to_patches(std::span<const PatchDelta> nonzeros, float* image, size_t line,
                    ConstView filter) {
  for_blocks(filter, [=](size_t y, size_t x, auto lines, auto vectors) HWY_ATTR {
    constexpr size_t count = lines * vectors;
    V weights[count];
    for (size_t i = 0; i < count; ++i)
      weights[i] = load(filter.row(y + i / vectors) + x + i % vectors * lanes);
    const size_t step = line;  // a copy that no store can alias
    for (const PatchDelta nonzero : nonzeros) {
      float* patch = image + nonzero.corner + y * step + x;
      for (size_t i = 0; i < count; ++i) {
        float* cells = patch + i / vectors * step + i % vectors * lanes;
        hn::StoreU(hn::MulAdd(hn::Set(floats, nonzero.delta), weights[i], hn::LoadU(floats, cells)),
                   floats, cells);
      }
    }
  });
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(max_pool);
void max_pool(const ConvolutionShape& shape, ConstView maps, ConstView derivatives,
              const Pooled& out) {
  HWY_DYNAMIC_DISPATCH(max_pool)(shape, maps, derivatives, out);
}

HWY_EXPORT(add_up_patches);
void add_up_patches(std::span<const PatchDelta> nonzeros, const float* image, size_t line,
                    View filter) {
  HWY_DYNAMIC_DISPATCH(add_up_patches)(nonzeros, image, line, filter);
}

HWY_EXPORT(add_to_patches);
void add_to_patches(std::span<const PatchDelta> nonzeros, float* image, size_t line,
                    ConstView filter) {
  HWY_DYNAMIC_DISPATCH(add_to_patches)(nonzeros, image, line, filter);
}

}  // namespace workings::kernels
#endif
