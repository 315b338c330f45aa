#include <utility>

#include "explain/network/chain.h"
#include "explain/network/tokens.h"
#include "sheet/window.h"

// In each block, attention is drawn for several tokens, and what follows it only for the last.
namespace workings {
namespace {

// The units of the tokens after this many blocks, as they are in the engine's buffer.
Port tokens_after(const Drawing& drawing, size_t blocks, const Axis& tokens, const Axis& units) {
  const Transformer& transformer = *drawing.run.network.transformer();
  const size_t per_sample = blocks == transformer.blocks.size() ? 1 : tokens.total;
  return port_after({.units = units, .samples = token_rows(drawing, tokens, per_sample)},
                    output_suffix(transformer, blocks), "X" + std::to_string(blocks + 1), "X");
}

class TransformerPart final : public Part {
 public:
  TransformerPart(Drawing& drawing, const Transformer& transformer, const Port& x,
                  const Axis& units)
      : Part(drawing), transformer_(transformer), tokens_(choose_tokens(drawing)), units_(units) {
    out_ = draw_tokens(drawing, x, tokens_, units);
    const Range blocks = shown_blocks(drawing);
    for (size_t b = blocks.begin; b < blocks.end; ++b) draw_block(b, b == 0 || b > blocks.begin);
    if (blocks.end < transformer.blocks.size()) draw_later_blocks();
  }

  GridRef backward(GridRef error) override {
    if (feed_forward_) error = feed_forward_->backward(error);
    return attention_->backward(projection_->backward(error));
  }

 private:
  Cell engine_value(const Port& port, size_t j, size_t t) const {
    return outside(as_written(drawing_.buffer(port.buffer)(port.samples[t], port.units[j])));
  }

  // `follows` says whether the sheet has drawn what comes just before the block.
  Port draw_block_inputs(size_t b, bool follows, const Naming& name) {
    Port x = tokens_after(drawing_, b, tokens_, units_);
    const size_t first_known = follows ? x.samples.size() - out_.samples.size() : SIZE_MAX;
    x.grid = sheet_.add(
        {x.id, x.symbol, units_, x.samples, first_known == 0 ? Tint::echo : Tint::yellow},
        [&](size_t j, size_t t) {
          return t >= first_known ? derived(out_(j, t - first_known)) : engine_value(x, j, t);
        });
    open_page(drawing_, name.title, x);
    drawing_.pages.back().is_forward_only = true;
    Text caption =
        tr("A block has two halves. In attention, the tokens exchange information. Then a "
           "feed-forward network works on each token alone.");
    if (!follows) {
      caption = tr("{0} The earlier blocks, which the sheet leaves out, have made these tokens.",
                   caption);
    } else if (first_known > 0) {
      caption =
          tr("{0} The block before has treated the other tokens as it did the last.", caption);
    }
    drawing_.add_step(name, tr("its tokens"), caption, {},
                      {eq("block_attention"), eq("block_feed_forward")});
    return x;
  }

  void draw_block(size_t b, bool follows) {
    const TransformerBlock& block = transformer_.blocks[b];
    const std::string stem = std::to_string(b + 1) + "b";
    const Naming name{stem + "n", "", tr("Block {0}", b + 1)};
    const Port x = draw_block_inputs(b, follows, name);
    const Port u = block.norm ? draw_core(drawing_, *block.norm, name, x, units_)->out() : x;
    attention_ = draw_attention(drawing_, b, u, tokens_);
    draw_projection(b, x, {stem + "o", "o", name.title});
    out_ = projection_->out();
    feed_forward_.reset();
    if (block.feed_forward.empty()) return;

    const Text title = tr("{0}, feed-forward", name.title);
    feed_forward_.emplace(drawing_, out_);
    Part& opening = feed_forward_->add(draw_page_break(drawing_, out_, {.title = title}));
    sheet_.steps.back().caption =
        tr("The second half of the block works on each token alone, with the same weights for all. "
           "In a large language model, most of the parameters are here.");
    const size_t norms = block.feed_forward[0].as<LayerNorm>() != nullptr ? 1 : 0;
    const auto name_layer = [&](size_t l) {
      const size_t number = l + 1 - norms;
      return Naming{stem + std::to_string(l + 1), subscript(number),
                    number == 0 ? title : tr("{0}, layer {1}", name.title, number)};
    };
    const Port again = opening.out();
    feed_forward_->add_layers(
        block.feed_forward, name_layer,
        choose_windows(drawing_, block.feed_forward, stem, out_.samples, units_), false);
    feed_forward_->add(draw_skip(drawing_, 1, {stem, "′", title}, feed_forward_->out(), again,
                                 feed_forward_->part(1).other_paths));
    out_ = feed_forward_->out();
  }

  // From the last token's context to its sum with the block's input `x`.
  void draw_projection(size_t b, const Port& x, const Naming& name) {
    const Port& contexts = attention_->out();
    const std::string selected = name.number + "x";
    const std::string suffix =
        drawing_.run.recording.has("a" + selected) ? selected : std::to_string(b + 1) + "bc";
    const size_t per_sample = b + 1 == transformer_.blocks.size() ? 1 : tokens_.total;
    Port context = port_after(
        {.units = contexts.units, .samples = last_of(token_rows(drawing_, tokens_, per_sample))},
        suffix, "last_context" + std::to_string(b + 1), "c");
    context.grid = sheet_.add(
        {context.id, context.symbol, context.units, context.samples, Tint::echo},
        [&](size_t c, size_t) { return derived(contexts.grid(contexts.samples.size() - 1, c)); });
    open_page(drawing_, tr("{0} · {1}", name.title, tr("output of attention")), context);
    drawing_.opening_step = sheet_.steps.size();
    drawing_.add_step(name, tr("output of attention"),
                      tr("From here the sheet follows the last token alone. Its contexts from all "
                         "the heads are joined into one vector, and a dense layer mixes them."),
                      {}, {eq("attention_output")});
    const Dense& dense = transformer_.blocks[b].output;
    projection_.emplace(drawing_, context);
    projection_->add(std::make_unique<DensePart>(drawing_, dense, name, context, units_,
                                                 margin_label(name, dense.inputs, units_)));
    projection_->add(
        draw_skip(drawing_, 1, {name.number, "", name.title}, projection_->out(), x, unused_));
  }

  void draw_later_blocks() {
    Port last = tokens_after(drawing_, transformer_.blocks.size(), tokens_, units_);
    last.grid = sheet_.add({last.id, last.symbol, units_, last.samples, Tint::yellow},
                           [&](size_t j, size_t t) { return engine_value(last, j, t); });
    open_page(drawing_, tr("The later blocks"), last);
    sheet_.steps.push_back(
        {tr("The later blocks"),
         tr("The later blocks work in the same way, and the sheet leaves them out. "
            "This is the last token as it leaves the last of them."),
         std::exchange(drawing_.carried_over, {})});
    out_ = last;
  }

  const Transformer& transformer_;
  Axis tokens_;
  Axis units_;
  // Of the last block that was drawn.
  PartPtr attention_;
  std::optional<Chain> projection_;
  std::optional<Chain> feed_forward_;
  std::vector<GridRef> unused_;  // the gradient that bypasses attention, where the sheet stops
};

}  // namespace

PartPtr draw_core(Drawing& drawing, const Transformer& transformer, const Naming&, const Port& in,
                  const Axis& units) {
  return std::make_unique<TransformerPart>(drawing, transformer, in, units);
}

void draw_only_attention(Drawing& drawing) {
  const Axis units = choose_windows(drawing)[1];
  const Axis tokens = choose_tokens(drawing);
  const size_t block = shown_blocks(drawing).begin;
  Port x = tokens_after(drawing, block, tokens, units);
  if (drawing.run.network.transformer()->blocks[block].norm)
    x.buffer = "a" + std::to_string(block + 1) + "bn";
  const ConstView values = drawing.buffer(x.buffer);
  x.grid = drawing.sheet.add(
      {x.id, x.symbol, units, x.samples, Tint::yellow},
      [&](size_t j, size_t t) { return given(as_written(values(x.samples[t], units[j]))); });
  open_page(drawing, tr("Queries, keys and values"), x);
  draw_attention(drawing, block, x, tokens);
}

}  // namespace workings
