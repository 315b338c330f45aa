#include "kernels/spline.h"

#include <algorithm>
#include <array>

#include "kernels/activation.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/spline.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/maths/activation-inl.h"

// Calls `use` with the order as a constant, so that the loops over it unroll.
template <size_t order = 1, class Use>
HWY_INLINE void with_order(size_t wanted, const Use& use) {
  if (wanted == order) return use(std::integral_constant<size_t, order>());
  if constexpr (order < SplineShape::highest_order) with_order<order + 1>(wanted, use);
}

// The Cox–de Boor recursion on evenly spaced knots, at `t` from 0 to 1 within an interval.
template <size_t order>
HWY_INLINE void b_splines(V t, V* values, V* derivatives) {
  values[0] = all(1);
  for (size_t degree = 1; degree <= order; ++degree) {
    values[degree] = all(0);
    for (size_t k = degree + 1; k-- > 0;) {
      const V left = k > 0 ? values[k - 1] : all(0);
      derivatives[k] = left - values[k];
      const auto place = static_cast<double>(k);
      const auto span = static_cast<double>(degree);
      values[k] =
          hn::MulAdd(t + all(span - place), left, (all(place + 1) - t) * values[k]) * all(1 / span);
    }
  }
}

// The rows of weights for an input's terms. Those of its splines are consecutive.
struct Rows {
  size_t first_spline;
  size_t silu;

  template <size_t order>
  size_t of_term(size_t k) const {
    return k <= order ? first_spline + k : silu;
  }
};

HWY_INLINE Rows rows_of(size_t input, float interval, size_t per_input) {
  return {input * per_input + static_cast<size_t>(static_cast<int>(interval)),
          (input + 1) * per_input - 1};
}

}  // namespace

void spline_terms(SplineShape shape, ConstView ends, ConstView x, const SplineTerms& out) {
  with_order(shape.order, [&](auto order) HWY_ATTR {
    const V intervals = all(static_cast<double>(shape.intervals));
    for (size_t c = 0; c < x.cols; c += lanes) {
      const V low = load(ends.row(0) + c);
      const V density = intervals / (load(ends.row(1) + c) - low);
      for (size_t r = 0; r < x.rows; ++r) {
        const V position = (load(x.row(r) + c) - low) * density;
        // Written so that a NaN also gets a valid interval.
        const V inside = by_sign(position, hn::Min(position, intervals), all(0));
        const V interval = hn::Min(hn::Floor(inside), intervals - all(1));
        V values[order + 1];
        V derivatives[order + 1];
        b_splines<order>(inside - interval, values, derivatives);
        const Activated silu = activate(Activation::swish, load(x.row(r) + c));
        for (size_t k = 0; k < order + 2; ++k) {
          const size_t at = k * x.stride() + c;
          store(k <= order ? hn::MulAdd(derivatives[k], position - inside, values[k]) : silu.value,
                out.values.row(r) + at);
          if (out.derivatives)
            store(k <= order ? derivatives[k] * density : silu.derivative,
                  out.derivatives.row(r) + at);
        }
        store(interval, out.intervals.row(r) + c);
        if (out.positions) store(position, out.positions.row(r) + c);
      }
    }
  });
}

void spline_sums(SplineShape shape, const SplineTerms& terms, ConstView weights, View out) {
  with_order(shape.order, [&](auto order) HWY_ATTR {
    const size_t apart = terms.intervals.stride();
    for (size_t r = 0; r < out.rows; ++r) {
      const float* values = terms.values.row(r);
      for (size_t c = 0; c < out.cols; c += lanes) {
        V sums[order + 2];
        for (V& sum : sums) sum = all(0);
        for (size_t i = 0; i < terms.intervals.cols; ++i) {
          const Rows rows = rows_of(i, terms.intervals.row(r)[i], shape.per_input());
          for (size_t k = 0; k < order + 2; ++k) {
            sums[k] = hn::MulAdd(hn::Set(floats, values[k * apart + i]),
                                 load(weights.row(rows.of_term<order>(k)) + c), sums[k]);
          }
        }
        for (size_t k = 1; k < order + 2; ++k) sums[0] += sums[k];
        store(sums[0], out.row(r) + c);
      }
    }
  });
}

void spline_backward(SplineShape shape, const SplineTerms& terms, ConstView weights,
                     ConstView delta, View out) {
  with_order(shape.order, [&](auto order) HWY_ATTR {
    const size_t apart = out.stride();
    for (size_t r = 0; r < out.rows; ++r) {
      const float* derivatives = terms.derivatives.row(r);
      for (size_t i = 0; i < out.cols; ++i) {
        const Rows rows = rows_of(i, terms.intervals.row(r)[i], shape.per_input());
        V sum = all(0);
        for (size_t c = 0; c < delta.cols; c += lanes) {
          V derivative = all(0);
          for (size_t k = 0; k < order + 2; ++k) {
            derivative = hn::MulAdd(hn::Set(floats, derivatives[k * apart + i]),
                                    load(weights.row(rows.of_term<order>(k)) + c), derivative);
          }
          sum = hn::MulAdd(derivative, load(delta.row(r) + c), sum);
        }
        out.row(r)[i] = hn::GetLane(hn::SumOfLanes(floats, sum));
      }
    }
  });
}

void spline_gradients(SplineShape shape, const SplineTerms& terms, ConstView delta, Range inputs,
                      View gradients) {
  const size_t per_input = shape.per_input();
  std::ranges::fill(gradients.slice({inputs.begin * per_input, inputs.end * per_input}).storage(),
                    0.0F);
  with_order(shape.order, [=](auto order) HWY_ATTR {
    const size_t apart = terms.intervals.stride();
    for (size_t r = 0; r < delta.rows; ++r) {
      const float* values = terms.values.row(r);
      for (size_t c = 0; c < delta.cols; c += lanes) {
        const V error = load(delta.row(r) + c);
        for (size_t i = inputs.begin; i < inputs.end; ++i) {
          const Rows rows = rows_of(i, terms.intervals.row(r)[i], per_input);
          for (size_t k = 0; k < order + 2; ++k) {
            float* sum = gradients.row(rows.of_term<order>(k)) + c;
            store(hn::MulAdd(hn::Set(floats, values[k * apart + i]), error, load(sum)), sum);
          }
        }
      }
    }
  });
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(spline_terms);
void spline_terms(SplineShape shape, ConstView ends, ConstView x, const SplineTerms& out) {
  HWY_DYNAMIC_DISPATCH(spline_terms)(shape, ends, x, out);
}

HWY_EXPORT(spline_sums);
void spline_sums(SplineShape shape, const SplineTerms& terms, ConstView weights, View out) {
  HWY_DYNAMIC_DISPATCH(spline_sums)(shape, terms, weights, out);
}

HWY_EXPORT(spline_backward);
void spline_backward(SplineShape shape, const SplineTerms& terms, ConstView weights,
                     ConstView delta, View out) {
  HWY_DYNAMIC_DISPATCH(spline_backward)(shape, terms, weights, delta, out);
}

HWY_EXPORT(spline_gradients);
void spline_gradients(SplineShape shape, const SplineTerms& terms, ConstView delta, Range inputs,
                      View gradients) {
  HWY_DYNAMIC_DISPATCH(spline_gradients)(shape, terms, delta, inputs, gradients);
}

}  // namespace workings::kernels
#endif
