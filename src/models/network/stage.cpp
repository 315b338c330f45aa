#include "models/network/stage.h"

#include "base/flush_denormals.h"
#include "base/parallel.h"

namespace workings {

void for_each_thread(const Pass& pass, FunctionRef<void(Range, size_t)> task) {
  parallel_for(pass.threads, [&](size_t thread) {
    const FlushDenormals flush;
    const Range mine = shard_range(pass.rows.size(), thread, pass.threads);
    task({pass.rows.begin + mine.begin, pass.rows.begin + mine.end}, thread);
  });
}

void Stage::cut(const Dense& dense, std::vector<Slice>& slices, size_t unit) {
  // A taller slice reuses a wide layer's δ more often while it is cached, but there must be enough
  // slices for every thread.
  const size_t most_units = dense.outputs < 64 ? 1 : 8;
  const size_t units =
      std::min(most_units, dense.inputs / (unit * std::max<size_t>(2, thread_count())));
  const size_t height = unit * std::max(units, divide_up(128, padded(dense.outputs)));
  for (size_t r = 0; r < dense.inputs; r += height) {
    const Range rows{r, std::min(dense.inputs, r + height)};
    slices.push_back({rows, dense.span_of(rows), true});
  }
  const Range bias{dense.inputs, dense.inputs + 1};
  if (dense.has_bias) slices.push_back({bias, dense.span_of(bias), false});
}

}  // namespace workings
