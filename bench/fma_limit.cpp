// Prints the GFLOP/s of one core that does nothing but multiply and add, in the widest vectors.
#include <cstdio>

#include "base/stopwatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fma_limit.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace workings::kernels::HWY_NAMESPACE {

double gigaflops() {
  constexpr size_t chains = 12;
  constexpr size_t rounds = 20'000'000;
  volatile float opaque = 0.5;
  const V half = all(opaque);
  V sums[chains];
  for (V& sum : sums) sum = all(opaque);
  const Stopwatch clock;
  for (size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (V& sum : sums) sum = hn::MulAdd(sum, half, half);
  }
#pragma GCC unroll 12
  for (const V& sum : sums) opaque = hn::GetLane(sum);
  return 2e-9 * lanes * chains * rounds / clock.seconds();
}

}  // namespace workings::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace workings::kernels {

HWY_EXPORT(gigaflops);
double best_gigaflops() {
  double best = 0;
  for (int run = 0; run < 9; ++run) best = std::max(best, HWY_DYNAMIC_DISPATCH(gigaflops)());
  return best;
}

}  // namespace workings::kernels

int main() { std::printf("%.0f\n", workings::kernels::best_gigaflops()); }
#endif
