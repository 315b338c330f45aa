#include "kernels/attention.h"

#include <cmath>

#include "models/network/stages/tokens.h"

namespace workings {
namespace {

// It works on transposes, with a row for each dimension and a column for each token. A head's
// dimensions are then consecutive rows, so the usual product serves a head of any width.
class AttentionStage final : public Stage {
 public:
  AttentionStage(const Transformer& transformer, const AttentionSite& site)
      : Stage({}),
        tokens_(transformer.tokenizer.tokens()),
        queries_(site.queries),
        heads_(transformer.heads),
        head_width_(transformer.head_width()),
        scale_(static_cast<float>(1 / std::sqrt(head_width_))),
        last_key_(transformer.causal ? tokens_ - queries_ : tokens_),
        q_(site.q),
        k_(site.k),
        v_(site.v) {
    Workspace& workspace = site.weights;
    const Purpose purpose = workspace.purpose();
    const bool records_errors = purpose.training && purpose.recording;
    out_ = site.context;
    scores_ = workspace.add("scores", site.suffix, queries_, purpose.recording);
    weights_ = workspace.add("attention", site.suffix, queries_);
    weight_errors_ = workspace.add("dattention", site.suffix, queries_, records_errors);
    product_errors_ = workspace.add("dproducts", site.suffix, queries_, records_errors);
    const auto add = [&](size_t rows, size_t cols, bool needed = true) {
      return workspace.add_scratch("attention", rows, cols, needed);
    };
    const size_t width = heads_ * head_width_;
    while (scratch_.size() < purpose.threads) {
      scratch_.push_back({.q = add(width, queries_),
                          .context = add(width, queries_),
                          .dq = add(width, queries_, purpose.training),
                          .dk = add(width, tokens_, purpose.training),
                          .dv = add(width, tokens_, purpose.training),
                          .by_key = add(tokens_, queries_, purpose.training),
                          .by_query = add(queries_, tokens_, purpose.training)});
    }
  }

  // Aᵀ = softmax(KQᵀ/√d), down each column, and contextᵀ = VᵀAᵀ
  void forward(const Pass&, Range rows, size_t thread) override {
    const Scratch& own = scratch_[thread];
    for (size_t r = rows.begin; r < rows.end; ++r) {
      const Range queries = scaled({r, r + 1}, queries_);
      kernels::transpose(q_.a.slice(queries), own.q);
      for (size_t h = 0; h < heads_; ++h) {
        const View weights = weights_.slice(keys_of(r, h));
        kernels::product(head_of(k_.a, r, h), own.q.slice(dimensions_of(h)), weights);
        kernels::softmax_columns(weights, {scale_, last_key_, scores_.slice(keys_of(r, h))});
        kernels::product(turned(head_of(v_.a, r, h)), weights, own.context.slice(dimensions_of(h)));
      }
      kernels::transpose(own.context, out_.a.slice(queries));
    }
  }

  void backward(const Pass&, Range rows, size_t thread) override {
    const Scratch& own = scratch_[thread];
    for (size_t r = rows.begin; r < rows.end; ++r) {
      const Range queries = scaled({r, r + 1}, queries_);
      const Range tokens = scaled({r, r + 1}, tokens_);
      kernels::transpose(out_.delta.slice(queries), own.context);
      for (size_t h = 0; h < heads_; ++h) head_backward(r, h, own);
      kernels::transpose(own.dq, q_.delta.slice(queries));
      kernels::transpose(own.dk, k_.delta.slice(tokens));
      kernels::transpose(own.dv, v_.delta.slice(tokens));
    }
  }

 private:
  // Transposes, for one sample.
  struct Scratch {
    View q;
    View context;  // in the backward pass, its gradient
    View dq;
    View dk;
    View dv;
    View by_key;  // for one head
    View by_query;
  };

  // With S = QKᵀ and C = AV:  ∂L/∂V = Aᵀ ∂L/∂C,  ∂L/∂A = ∂L/∂C Vᵀ,  ∂L/∂Q = ∂L/∂S K,
  // and ∂L/∂K = (∂L/∂S)ᵀ Q
  void head_backward(size_t sample, size_t head, const Scratch& own) const {
    const Range dimensions = dimensions_of(head);
    const Range keys = keys_of(sample, head);
    const ConstView weights = weights_.slice(keys);
    const ConstView context_errors = own.context.slice(dimensions);
    kernels::transpose(weights, own.by_query);
    kernels::product(kernels::as_is(context_errors), own.by_query, own.dv.slice(dimensions));

    const View weight_errors = weight_errors_ ? weight_errors_.slice(keys) : own.by_key;
    const View product_errors = product_errors_ ? product_errors_.slice(keys) : own.by_key;
    kernels::product(head_of(v_.a, sample, head), context_errors, weight_errors);
    kernels::softmax_columns_backward(weights, weight_errors, scale_, product_errors);

    kernels::product(turned(head_of(k_.a, sample, head)), product_errors, own.dq.slice(dimensions));
    kernels::transpose(product_errors, own.by_query);
    kernels::product(
        kernels::transposed(q_.a.slice(scaled({sample, sample + 1}, queries_)), dimensions.begin),
        own.by_query, own.dk.slice(dimensions));
  }

  Range dimensions_of(size_t head) const { return scaled({head, head + 1}, head_width_); }
  Range keys_of(size_t sample, size_t head) const {
    return scaled({sample * heads_ + head, sample * heads_ + head + 1}, tokens_);
  }
  // A row for each of the sample's tokens.
  kernels::Left head_of(ConstView values, size_t sample, size_t head) const {
    return {values.row(sample * tokens_) + head * head_width_, values.stride(), 1};
  }
  static kernels::Left turned(kernels::Left left) {
    return {left.data, left.term_step, left.row_step};
  }

  size_t tokens_;
  size_t queries_;
  size_t heads_;
  size_t head_width_;
  float scale_;
  size_t last_key_;  // that the first query sees
  LayerBuffers q_;
  LayerBuffers k_;
  LayerBuffers v_;
  View scores_;  // for a recorder, as are the two kinds of errors
  View weights_;
  View weight_errors_;
  View product_errors_;
  std::vector<Scratch> scratch_;  // for each thread
};

}  // namespace

StagePtr make_attention(const Transformer& transformer, const AttentionSite& site) {
  return std::make_unique<AttentionStage>(transformer, site);
}

}  // namespace workings
