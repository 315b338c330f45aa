#include "models/network/stages/tokens.h"

namespace workings {
namespace {

// What both kinds of tokenizer do with the position embeddings.
class TokenStage : public Stage {
 public:
  TokenStage(const Tokenizer& tokenizer, const LayerBuffers& tokens)
      : Stage({}), embeddings_(tokenizer.embeddings), positions_(tokenizer.positions) {
    out_ = tokens;
  }

  void add_slices(std::vector<Slice>& slices) const override {
    add_embedding_slices(slices);
    slices.push_back({{0, tokens()}, positions_.span_of({0, tokens()}), false});
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    if (slice.span.begin < positions_.offset) return embedding_gradient(pass, slice, gradients);
    const ConstView by_sample{out_.delta.row(pass.rows.begin * tokens()), pass.rows.size(),
                              positions_.size()};
    kernels::column_sums(by_sample, gradients + positions_.offset);
  }

 protected:
  size_t tokens() const { return positions_.inputs; }
  virtual void add_embedding_slices(std::vector<Slice>& slices) const = 0;
  virtual void embedding_gradient(const Pass& pass, const Slice& slice, float* gradients) const = 0;

  Dense embeddings_;
  Dense positions_;
};

// Each column has a small dense layer of its own, whose bias is its position embedding.
class ColumnStage final : public TokenStage {
 public:
  ColumnStage(const Tokenizer& tokenizer, Workspace& samples, ConstView x, const LayerBuffers& out)
      : TokenStage(tokenizer, out), x_(x), starts_{0} {
    for (const size_t features : tokenizer.columns) {
      starts_.push_back(starts_.back() + features);
      by_token_.push_back(samples.add_scratch("token", samples.rows(), tokenizer.width()));
    }
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    for (size_t t = 0; t < tokens(); ++t) {
      const View own = by_token_[t];
      kernels::product({x_.row(rows.begin) + starts_[t], x_.stride(), 1},
                       embeddings_.weights(pass.parameters).slice(features_of(t)), own.slice(rows),
                       {.bias = positions_.weights(pass.parameters).row(t)});
      for (size_t r = rows.begin; r < rows.end; ++r)
        std::copy_n(own.row(r), own.stride(), out_.a.row(r * tokens() + t));
    }
  }

  void backward(const Pass&, Range rows, size_t) override {
    for (size_t r = rows.begin; r < rows.end; ++r) {
      for (size_t t = 0; t < tokens(); ++t)
        std::copy_n(out_.delta.row(r * tokens() + t), out_.delta.stride(), by_token_[t].row(r));
    }
  }

 private:
  Range features_of(size_t token) const { return {starts_[token], starts_[token + 1]}; }

  void add_embedding_slices(std::vector<Slice>& slices) const override {
    for (size_t t = 0; t < tokens(); ++t) {
      if (features_of(t).size() > 0)
        slices.push_back({features_of(t), embeddings_.span_of(features_of(t)), true});
    }
  }

  void embedding_gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const auto token = std::ranges::upper_bound(starts_, slice.rows.begin) - starts_.begin() - 1;
    embeddings_.gradient(x_.slice(pass.rows), by_token_[token].slice(pass.rows), slice.rows,
                         gradients);
  }

  ConstView x_;
  std::vector<size_t> starts_;  // each token's first feature
  std::vector<View> by_token_;  // its values in the forward pass, and then its gradients
};

// All the patches go through one dense layer.
class PatchStage final : public TokenStage {
 public:
  PatchStage(const Tokenizer& tokenizer, Workspace& samples, ConstView x, const LayerBuffers& out)
      : TokenStage(tokenizer, out),
        x_(x),
        patches_(samples.add_scratch("patches", out.a.rows, embeddings_.inputs)),
        places_(x.cols) {
    for (size_t token = 0; const auto& terms : tokenizer.terms()) {
      for (const auto [feature, row] : terms) places_[feature] = token * patches_.stride() + row;
      ++token;
    }
  }

  void forward(const Pass& pass, Range rows, size_t) override {
    for (size_t r = rows.begin; r < rows.end; ++r) {
      const Range own = scaled({r, r + 1}, tokens());
      const float* pixels = x_.row(r);
      float* patches = patches_.row(own.begin);
      for (size_t i = 0; i < places_.size(); ++i) patches[places_[i]] = pixels[i];
      const View sample = out_.a.slice(own);
      embeddings_.forward(pass.parameters, patches_.slice(own), {.a = sample});
      kernels::combine(sample, 1, sample, 1, positions_.weights(pass.parameters));
    }
  }

  void backward(const Pass&, Range, size_t) override {}

 private:
  void add_embedding_slices(std::vector<Slice>& slices) const override { cut(embeddings_, slices); }

  void embedding_gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const Range rows = scaled(pass.rows, tokens());
    embeddings_.gradient(patches_.slice(rows), out_.delta.slice(rows), slice.rows, gradients);
  }

  ConstView x_;
  View patches_;                // a row for each token; the answer's is 0
  std::vector<size_t> places_;  // of each pixel, among a sample's patches
};

class BranchStage final : public Stage {
 public:
  BranchStage(const LayerBuffers& from, size_t tokens, const LayerBuffers& to)
      : Stage(from), tokens_(tokens), selects_(to.a.data != from.a.data) {
    out_ = to;
  }

  void forward(const Pass&, Range rows, size_t) override {
    for (size_t r = rows.begin; selects_ && r < rows.end; ++r)
      std::copy_n(in_.a.row(last_of(r).begin), in_.a.stride(), out_.a.row(r));
  }

  void backward(const Pass&, Range rows, size_t) override {
    const auto add = [&](Range to, Range from) {
      kernels::combine(in_.delta.slice(to), 1, in_.delta.slice(to), 1, out_.delta.slice(from));
    };
    const Range all = scaled(rows, tokens_);
    if (!selects_) add(all, all);
    for (size_t r = rows.begin; selects_ && r < rows.end; ++r) add(last_of(r), {r, r + 1});
    in_.slice(all).backward_activation();
  }

 private:
  Range last_of(size_t sample) const {
    return {(sample + 1) * tokens_ - 1, (sample + 1) * tokens_};
  }

  size_t tokens_;
  bool selects_;
};

}  // namespace

StagePtr make_tokens(const Tokenizer& tokenizer, Workspace& samples, ConstView x,
                     const LayerBuffers& tokens) {
  if (tokenizer.patches) return std::make_unique<PatchStage>(tokenizer, samples, x, tokens);
  return std::make_unique<ColumnStage>(tokenizer, samples, x, tokens);
}

StagePtr make_branch(const LayerBuffers& from, size_t tokens, const LayerBuffers& to) {
  return std::make_unique<BranchStage>(from, tokens, to);
}

}  // namespace workings
