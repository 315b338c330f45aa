#include "models/network/arena.h"

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "kernels/gather.h"

namespace workings {

Arena::Arena(const Network& network, size_t rows, Purpose purpose)
    : workspace_(rows, purpose),
      layers_(network.layers(), {workspace_, {.a = workspace_.add("x", "", network.inputs())}}) {}

void Arena::run(const Pass& pass, const Features& features, std::span<const Row> rows,
                FunctionRef<void(Range)> at_end) const {
  // The tasks are gathering, each stage's forward pass, `at_end` (task number `turn`), and in
  // training each stage's backward pass.
  const std::vector<StagePtr>& stages = layers_.stages();
  const View x = layers_.in().a;
  const size_t turn = stages.size() + 1;
  const size_t tasks = pass.training ? 2 * turn : turn + 1;
  const auto stage_of = [&](size_t task) -> Stage& {
    return *stages[std::min(task, 2 * turn - task) - 1];
  };
  const auto needs_all_rows = [&](size_t task) {
    return task % turn != 0 && stage_of(task).needs_all_rows();
  };
  const auto perform = [&](size_t task, Range mine, size_t thread) {
    if (task == 0)
      return kernels::gather(features, rows.subspan(mine.begin, mine.size()), x.slice(mine));
    if (task < turn) return stage_of(task).forward(pass, mine, thread);
    if (task > turn) return stage_of(task).backward(pass, mine, thread);
    at_end(mine);
    if (pass.training) output().slice(mine).backward_activation();
  };
  // Threads wait for each other only where a stage needs all the rows.
  for (Range run; run.end < tasks;) {
    run = {run.end, run.end + 1};
    const size_t threads = needs_all_rows(run.begin) ? 1 : pass.threads;
    while (run.end < tasks && needs_all_rows(run.end) == needs_all_rows(run.begin)) ++run.end;
    parallel_for(threads, [&](size_t thread) {
      const FlushDenormals flush;
      for (size_t task = run.begin; task < run.end; ++task)
        perform(task, shard_range(rows.size(), thread, threads), thread);
    });
  }
}

void Arena::record(size_t rows, Recorder& recorder) const {
  workspace_.record({0, rows}, recorder);
  layers_.record(recorder);
}

void for_predicted_blocks(const Network& network, const Features& features,
                          std::span<const Row> rows, bool recording,
                          FunctionRef<void(const Arena&, Range)> use) {
  const size_t rows_per_pass = std::min<size_t>(96, divide_up(256, network.tokens()));
  const Arena arena(network, std::min(rows.size(), rows_per_pass), {.recording = recording});
  for (size_t first = 0; first < rows.size(); first += rows_per_pass) {
    const Range block{first, std::min(rows.size(), first + rows_per_pass)};
    arena.run({network.parameters().data(), {0, block.size()}}, features,
              rows.subspan(first, block.size()), [&](Range) { use(arena, block); });
  }
}

}  // namespace workings
