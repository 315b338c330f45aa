#include "models/network/stages/sequence.h"
#include "models/network/stages/tokens.h"

namespace workings {
namespace {

// The tokens have the suffix "0bs". In block 2, the suffixes are "2bn" for the layer norm; "2bq",
// "2bk" and "2bv"; "2bc" for the context; "2bo" for its projection, and "2bos" for the sum; "2b1",
// "2b2" and so on for the feed-forward layers; and "2bs" for the block's output.
//
// Only the last token leaves the last block. So there the other tokens need no query and no
// feed-forward pass, and those buffers have one row for each sample.
class TransformerStage final : public Stage {
 public:
  TransformerStage(const Transformer& transformer, const StageSite& site)
      : Stage(site.in),
        tokens_(transformer.tokenizer.tokens()),
        keys_(tokens_ * transformer.heads),
        by_sample_(site.workspace.rows(), site.workspace.purpose()),
        by_token_(by_sample_.rows() * tokens_, by_sample_.purpose()),
        by_key_(by_sample_.rows() * keys_, by_sample_.purpose()),
        token_positions_(by_sample_.purpose().training ? by_token_.rows() : 0) {
    out_ = by_token_.add_outputs("0bs", transformer.tokenizer.width(), false);
    add(make_tokens(transformer.tokenizer, by_sample_, in_.a, out_), 1);
    for (size_t b = 0; b < transformer.blocks.size(); ++b) {
      const size_t kept = b + 1 == transformer.blocks.size() ? 1 : tokens_;
      const std::string suffix = std::to_string(b + 1) + "b";
      add_attention(transformer, transformer.blocks[b], suffix, kept);
      add_feed_forward(transformer.blocks[b].feed_forward, suffix, kept, site.nested_id(b));
    }
    for (size_t p = 0; p < parts_.size() && by_sample_.purpose().training; ++p) {
      std::vector<Slice> own;
      parts_[p].stage->add_slices(own);
      if (!own.empty()) owners_[own.back().span.end] = p;
    }
  }

  bool needs_all_rows() const override { return needs_all_rows_; }

  void forward(const Pass& pass, Range rows, size_t thread) override {
    if (thread == 0) samples_ = pass.rows;
    for (size_t t = rows.begin * tokens_; pass.training && t < rows.end * tokens_; ++t)
      token_positions_[t] = pass.positions[t / tokens_] * tokens_ + t % tokens_;
    for (const Part& part : parts_) run(part, &Stage::forward, pass, rows, thread);
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    for (size_t p = parts_.size(); p-- > 0;) run(parts_[p], &Stage::backward, pass, rows, thread);
  }

  void add_slices(std::vector<Slice>& slices) const override {
    for (const auto& [end, p] : owners_) parts_[p].stage->add_slices(slices);
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const Part& part = parts_[owners_.upper_bound(slice.span.begin)->second];
    part.stage->gradient(pass_of(part, pass), slice, gradients);
  }

  void add_auxiliary_loss(double& loss) const override {
    for (const Part& part : parts_) part.stage->add_auxiliary_loss(loss);
  }

  void update_running_statistics(float* parameters, double momentum) const override {
    for (const Part& part : parts_) part.stage->update_running_statistics(parameters, momentum);
  }

  void record(Recorder& recorder) const override {
    by_sample_.record(samples_, recorder);
    by_token_.record(scaled(samples_, tokens_), recorder);
    by_key_.record(scaled(samples_, keys_), recorder);
    for (const Part& part : parts_) part.stage->record(recorder);
  }

 private:
  struct Part {
    StagePtr stage;
    size_t rows;  // of its passes, for each sample
  };

  LayerBuffers add(StagePtr stage, size_t rows) {
    needs_all_rows_ = needs_all_rows_ || stage->needs_all_rows();
    return parts_.emplace_back(Part{std::move(stage), rows}).stage->out();
  }
  Workspace& workspace_for(size_t rows) { return rows == 1 ? by_sample_ : by_token_; }

  template <class Core>
  LayerBuffers add_layer(const Core& core, const LayerBuffers& in, const std::string& suffix,
                         size_t rows) {
    return add(make_stage(core, {workspace_for(rows), in, suffix}), rows);
  }

  // `from` has `rows` for each sample, of which the branch takes the last `kept`: all, or one.
  LayerBuffers add_branch(const LayerBuffers& from, size_t rows, size_t kept,
                          const std::string& suffix, View delta = {}) {
    Workspace& workspace = workspace_for(kept);
    const size_t width = from.a.cols;
    if (!delta) delta = workspace.add("delta", suffix, width, workspace.purpose().training);
    const View a = kept == rows ? from.a : workspace.add("a", suffix, width);
    return add(make_branch(from, rows, {.a = a, .delta = delta}), 1);
  }

  void add_attention(const Transformer& transformer, const TransformerBlock& block,
                     const std::string& suffix, size_t kept) {
    const LayerBuffers x = out_;
    // A prediction's worksheet shows the whole attention matrix, even in the last block.
    const Purpose purpose = by_sample_.purpose();
    const size_t queries = purpose.recording && !purpose.training ? tokens_ : kept;
    out_ = workspace_for(kept).add_outputs(suffix + "os", x.a.cols, false);
    const LayerBuffers bypass = add_branch(x, tokens_, kept, suffix + "x", out_.delta);
    const LayerBuffers u = block.norm ? add_layer(*block.norm, x, suffix + "n", tokens_) : x;
    const LayerBuffers for_queries = add_branch(u, tokens_, queries, suffix + "qx");
    const LayerBuffers for_values = add_branch(u, tokens_, tokens_, suffix + "vx");
    const AttentionSite site{
        .weights = by_key_,
        .suffix = suffix,
        .queries = queries,
        .q = add_layer(block.query, for_queries, suffix + "q", queries),
        .k = add_layer(block.key, u, suffix + "k", tokens_),
        .v = add_layer(block.value, for_values, suffix + "v", tokens_),
        .context = workspace_for(queries).add_outputs(suffix + "c", x.a.cols, false)};
    LayerBuffers context = add(make_attention(transformer, site), 1);
    if (queries != kept) context = add_branch(context, queries, kept, suffix + "ox");
    add(make_join(1, bypass.a, add_layer(block.output, context, suffix + "o", kept), out_), kept);
  }

  void add_feed_forward(const std::vector<Layer>& layers, const std::string& suffix, size_t rows,
                        uint64_t id) {
    if (layers.empty()) return;
    const LayerBuffers x = out_;
    Workspace& workspace = workspace_for(rows);
    out_ = workspace.add_outputs(suffix + "s", x.a.cols, false);
    const LayerBuffers forked = add(make_fork(x, out_), rows);
    const LayerBuffers branch =
        add(std::make_unique<Sequence>(layers, StageSite{workspace, forked, suffix, id}), rows);
    add(make_join(1, x.a, branch, out_), rows);
  }

  Pass pass_of(const Part& part, Pass pass) const {
    if (part.rows == 1) return pass;
    pass.rows = scaled(pass.rows, part.rows);
    pass.batch_rows *= part.rows;
    pass.all_rows *= part.rows;
    pass.positions = token_positions_;
    return pass;
  }

  // As in a Sequence: if one part needs all the rows, the threads are started for each other part.
  void run(const Part& part, void (Stage::*work)(const Pass&, Range, size_t), const Pass& pass,
           Range rows, size_t thread) const {
    const Pass own = pass_of(part, pass);
    const auto task = [&](Range samples, size_t worker) {
      (*part.stage.*work)(own, scaled(samples, part.rows), worker);
    };
    if (needs_all_rows_ && !part.stage->needs_all_rows()) return for_each_thread(pass, task);
    task(rows, thread);
  }

  size_t tokens_;
  size_t keys_;  // of all the heads
  Workspace by_sample_;
  Workspace by_token_;
  Workspace by_key_;
  std::vector<size_t> token_positions_;  // in the batch, which gives each its own dropout mask
  std::vector<Part> parts_;
  std::map<size_t, size_t> owners_;  // the part whose parameters end at each place
  bool needs_all_rows_ = false;
  Range samples_;  // of the last pass
};

}  // namespace

StagePtr make_stage(const Transformer& transformer, const StageSite& site) {
  return std::make_unique<TransformerStage>(transformer, site);
}

}  // namespace workings
