#pragma once

#include "models/network/stage.h"

// The stages of a Transformer that work on all of a sample's tokens together. Their buffers have
// several rows for each sample, but the rows of their passes count samples.
namespace workings {

// From the features `x` to the buffers `tokens`.
StagePtr make_tokens(const Tokenizer& tokenizer, Workspace& samples, ConstView x,
                     const LayerBuffers& tokens);

struct AttentionSite {
  Workspace& weights;  // with a row for each key of each head of each sample
  std::string suffix;
  size_t queries;  // for each sample: all its tokens, or only the last
  LayerBuffers q;
  LayerBuffers k;
  LayerBuffers v;
  LayerBuffers context;
};
// context = softmax(QKᵀ/√d)V, for each head
StagePtr make_attention(const Transformer& transformer, const AttentionSite& site);

// One more use of `from`, which has `tokens` rows for each sample. `to` has either the same values,
// or only each sample's last token. Its gradient is added to what a later stage has left in `from`.
StagePtr make_branch(const LayerBuffers& from, size_t tokens, const LayerBuffers& to);

inline Range scaled(Range rows, size_t factor) { return {rows.begin * factor, rows.end * factor}; }

}  // namespace workings
