#pragma once

#include "explain/network/part.h"

// What the parts of a Transformer's sheet share. It shows one sample, a few of its tokens, and one
// head. The last token, which gives the answer, is always among them.
namespace workings {

// Throws if the style asks for something that the network does not have.
void check_attention_style(const NetworkRun& run, const AttentionStyle& style);

// The suffix of the buffers that hold the tokens after this many blocks.
std::string output_suffix(const Transformer& transformer, size_t blocks);

// Such as a column's name, "patch 2,3" or "answer".
std::vector<Text> token_names(const Source& source, const Tokenizer& tokenizer);

// The blocks that the sheet shows. A training step shows only the last.
Range shown_blocks(const Drawing& drawing);
// The last token, and those that it attends to most. They are named.
Axis choose_tokens(const Drawing& drawing);
// The largest features of those tokens.
Axis choose_token_features(const Drawing& drawing);

// The same tokens as rows of a buffer that has `per_sample` for each sample: all, or only the last.
Axis token_rows(const Drawing& drawing, const Axis& tokens, size_t per_sample);
Axis last_of(Axis axis);

// The tokens before the first block. `x` has the features, unless the tokens are words.
Port draw_tokens(Drawing& drawing, const Port& x, const Axis& tokens, const Axis& units);
// Puts the port's grid at the top of a new page. It belongs to the next step.
void open_page(Drawing& drawing, const Text& title, Port& port);
// A copy of `port` at the top of a new page.
Port again_on_new_page(Drawing& drawing, const Text& title, Port port, const std::string& id);

// From the tokens `in` to the head's context, for the last token.
PartPtr draw_attention(Drawing& drawing, size_t block, const Port& in, const Axis& tokens);
// A sheet of nothing but that.
void draw_only_attention(Drawing& drawing);

}  // namespace workings
