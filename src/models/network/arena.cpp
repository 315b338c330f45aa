#include "models/network/arena.h"

#include "base/flush_denormals.h"
#include "base/parallel.h"
#include "kernels/gather.h"

namespace workings {

Arena::Arena(const Network& network, size_t rows, Purpose purpose)
    : workspace_(rows, purpose), x_(workspace_.add("x", network.inputs())) {
  for (const Layer& layer : network.layers()) {
    add_layer(layer, stages_.empty() ? LayerBuffers{.a = x_} : output());
  }
}

void Arena::add_layer(const Layer& layer, const LayerBuffers& in) {
  cores_.push_back(stages_.size());
  const std::string number = std::to_string(cores_.size());
  const LayerBuffers joined = layer.skip != 0
                                  ? workspace_.add_outputs(number + "s", layer.outputs(), false)
                                  : LayerBuffers{};
  const StageSite site{workspace_, in, number};
  stages_.push_back(
      layer.skip != 0
          ? make_stage(*layer.as<Dense>(), site, joined.delta)
          : std::visit([&](const auto& core) { return make_stage(core, site); }, layer.core));
  if (layer.norm) stages_.push_back(make_stage(*layer.norm, {workspace_, output(), number + "n"}));
  if (layer.dropout > 0 && workspace_.purpose().training) {
    stages_.push_back(
        make_dropout(layer.dropout, cores_.size(), {workspace_, output(), number + "d"}));
  }
  if (layer.skip != 0) stages_.push_back(make_skip(layer.skip, in.a, output(), joined));
}

void Arena::run(const Pass& pass, const Features& features, std::span<const Row> rows,
                FunctionRef<void(Range)> at_end) const {
  // The tasks: gathering, each stage forward, the turn, and in training each stage backward.
  const size_t turn = stages_.size() + 1;
  const size_t tasks = pass.training ? 2 * turn : turn + 1;
  const auto stage_of = [&](size_t task) -> Stage& {
    return *stages_[std::min(task, 2 * turn - task) - 1];
  };
  const auto needs_all_rows = [&](size_t task) {
    return task % turn != 0 && stage_of(task).needs_all_rows();
  };
  const auto perform = [&](size_t task, Range mine, size_t thread) {
    if (task == 0)
      return kernels::gather(features, rows.subspan(mine.begin, mine.size()), x_.slice(mine));
    if (task < turn) return stage_of(task).forward(pass, mine, thread);
    if (task > turn) return stage_of(task).backward(pass, mine, thread);
    at_end(mine);
    if (pass.training) output().slice(mine).through_activation();
  };
  // Threads wait for each other only where a stage needs all the rows.
  for (Range run; run.end < tasks;) {
    run = {run.end, run.end + 1};
    const size_t threads = needs_all_rows(run.begin) ? 1 : pass.threads;
    while (run.end < tasks && needs_all_rows(run.end) == needs_all_rows(run.begin)) ++run.end;
    parallel_for(threads, [&](size_t thread) {
      const FlushDenormals flush;
      for (size_t task = run.begin; task < run.end; ++task)
        perform(task, shard_range(pass.rows, thread, threads), thread);
    });
  }
}

void Arena::record(size_t rows, Recorder& recorder) const {
  workspace_.record(rows, recorder);
  for (const StagePtr& stage : stages_) stage->record(recorder);
}

void for_predicted_blocks(const Network& network, const Features& features,
                          std::span<const Row> rows, bool recording,
                          FunctionRef<void(const Arena&, Range)> use) {
  constexpr size_t block_rows = 96;
  const Arena arena(network, std::min(rows.size(), block_rows), {.recording = recording});
  for (size_t first = 0; first < rows.size(); first += block_rows) {
    const Range block{first, std::min(rows.size(), first + block_rows)};
    arena.run({network.parameters().data(), block.size()}, features,
              rows.subspan(first, block.size()), [&](Range) { use(arena, block); });
  }
}

}  // namespace workings
