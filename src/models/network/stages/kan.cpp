#include "models/network/stage.h"

namespace workings {
namespace {

class KanStage final : public Stage {
 public:
  KanStage(const Kan& kan, const StageSite& site) : Stage(site.in), kan_(kan) {
    Workspace& workspace = site.workspace;
    const size_t all_terms = kan.shape.terms() * in_.a.stride();
    terms_ = {
        workspace.add("position", site.suffix, in_.a.cols, workspace.purpose().recording),
        workspace.add("interval", site.suffix, in_.a.cols),
        workspace.add("terms", site.suffix, all_terms),
        workspace.add("term_derivatives", site.suffix, all_terms, static_cast<bool>(in_.delta))};
    out_ = workspace.add_outputs(site.suffix, kan.edges.outputs, false);
  }

  // aⱼ = Σᵢ φⱼᵢ(xᵢ)
  void forward(const Pass& pass, Range rows, size_t) override {
    const kernels::SplineTerms terms = terms_.slice(rows);
    kernels::spline_terms(kan_.shape, kan_.ends.weights(pass.parameters), in_.a.slice(rows), terms);
    kernels::spline_sums(kan_.shape, terms, kan_.edges.weights(pass.parameters),
                         out_.a.slice(rows));
  }

  // ∂L/∂xᵢ = Σⱼ δⱼ φ′ⱼᵢ(xᵢ)
  void backward(const Pass& pass, Range rows, size_t) override {
    if (!in_.delta) return;
    kernels::spline_backward(kan_.shape, terms_.slice(rows), kan_.edges.weights(pass.parameters),
                             out_.delta.slice(rows), in_.delta.slice(rows));
    in_.slice(rows).backward_activation();
  }

  void add_slices(std::vector<Slice>& slices) const override {
    cut(kan_.edges, slices, 2 * kan_.shape.per_input());
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const size_t per_input = kan_.shape.per_input();
    kernels::spline_gradients(kan_.shape, terms_.slice(pass.rows), out_.delta.slice(pass.rows),
                              {slice.rows.begin / per_input, slice.rows.end / per_input},
                              kan_.edges.weights(gradients));
  }

 private:
  Kan kan_;
  kernels::SplineTerms terms_;
};

}  // namespace

StagePtr make_stage(const Kan& kan, const StageSite& site) {
  return std::make_unique<KanStage>(kan, site);
}

}  // namespace workings
