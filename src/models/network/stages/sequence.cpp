#include "models/network/stages/sequence.h"

namespace workings {

Sequence::Sequence(const std::vector<Layer>& layers, const StageSite& site) : Stage(site.in) {
  out_ = in_;
  for (const Layer& layer : layers) {
    layer_inputs_.push_back(out_.a);
    const size_t number = layer_inputs_.size();
    add_layer(layer,
              {site.workspace, out_, site.suffix + std::to_string(number), site.layer_id + number});
  }
  if (!site.workspace.purpose().training) return;
  std::vector<Slice> slices;
  for (const StagePtr& stage : stages_) {
    stage->add_slices(slices);
    parameter_ends_.push_back(slices.empty() ? 0 : slices.back().span.end);
  }
}

void Sequence::add(StagePtr stage) {
  out_ = stage->out();
  needs_all_rows_ = needs_all_rows_ || stage->needs_all_rows();
  stages_.push_back(std::move(stage));
}

void Sequence::add_layer(const Layer& layer, const StageSite& site) {
  std::visit(
      [&]<class Core>(const Core& core) {
        if constexpr (std::is_same_v<Core, Residual>) {
          add_residual(core, layer.skip() != 0, site);
        } else {
          add(make_stage(core, site));
        }
      },
      layer.core);
  if (layer.norm) add(make_stage(*layer.norm, {site.workspace, out_, site.suffix + "n"}));
  if (layer.dropout > 0 && site.workspace.purpose().training)
    add(make_dropout(layer.dropout, {site.workspace, out_, site.suffix + "d", site.layer_id}));
}

// The branch's stages join this sequence, so that threads need not wait for each other around it.
void Sequence::add_residual(const Residual& residual, bool is_skip, const StageSite& site) {
  const LayerBuffers sum = site.workspace.add_outputs(site.suffix + "s", site.in.a.cols, false);
  add(make_fork(site.in, sum));
  for (size_t l = 0; l < residual.branch.size(); ++l) {
    const std::string suffix = is_skip ? site.suffix : site.suffix + "r" + std::to_string(l + 1);
    add_layer(residual.branch[l],
              {site.workspace, out_, suffix, is_skip ? site.layer_id : site.nested_id(0) + l + 1});
  }
  add(make_join(residual.scale, site.in.a, out_, sum));
}

// A sequence that needs all the rows is called only once. It then starts the threads itself, for
// each of its stages that can divide the rows.
void Sequence::run(const Stage& stage, const Pass& pass, Range rows, size_t thread,
                   FunctionRef<void(Range, size_t)> task) const {
  if (needs_all_rows_ && !stage.needs_all_rows()) return for_each_thread(pass, task);
  task(rows, thread);
}

void Sequence::forward(const Pass& pass, Range rows, size_t thread) {
  for (const StagePtr& stage : stages_) {
    run(*stage, pass, rows, thread,
        [&](Range mine, size_t own) { stage->forward(pass, mine, own); });
  }
}

void Sequence::backward(const Pass& pass, Range rows, size_t thread) {
  for (size_t s = stages_.size(); s-- > 0;) {
    run(*stages_[s], pass, rows, thread,
        [&](Range mine, size_t own) { stages_[s]->backward(pass, mine, own); });
  }
}

void Sequence::add_slices(std::vector<Slice>& slices) const {
  for (const StagePtr& stage : stages_) stage->add_slices(slices);
}

void Sequence::gradient(const Pass& pass, const Slice& slice, float* gradients) const {
  const auto end = std::ranges::upper_bound(parameter_ends_, slice.span.begin);
  stages_[end - parameter_ends_.begin()]->gradient(pass, slice, gradients);
}

void Sequence::add_auxiliary_loss(double& loss) const {
  for (const StagePtr& stage : stages_) stage->add_auxiliary_loss(loss);
}

void Sequence::update_running_statistics(float* parameters, double momentum) const {
  for (const StagePtr& stage : stages_) stage->update_running_statistics(parameters, momentum);
}

void Sequence::record(Recorder& recorder) const {
  for (const StagePtr& stage : stages_) stage->record(recorder);
}

}  // namespace workings
