#include "explain/network/chain.h"
#include "explain/network/tokens.h"
#include "sheet/check.h"

namespace workings {
namespace {

bool is_plain_dense(const Layer& layer) {
  return layer.as<Dense>() != nullptr && !layer.norm && layer.dropout == 0;
}

bool can_be_drawn(const Layer& layer);

bool can_be_drawn_in_block(const TransformerBlock& block) {
  const std::vector<Layer>& layers = block.feed_forward;
  if (!layers.empty() && layers[0].as<LayerNorm>() == nullptr && layers[0].as<Dense>() == nullptr)
    return false;
  return std::ranges::all_of(layers, [](const Layer& layer) {
    return can_be_drawn(layer) && layer.as<Convolution>() == nullptr && !layer.without_skip().norm;
  });
}

bool can_be_drawn(const Layer& layer) {
  if (const auto* transformer = layer.as<Transformer>())
    return layer.dropout == 0 && std::ranges::all_of(transformer->blocks, can_be_drawn_in_block);
  const auto* mixture = layer.as<Mixture>();
  if (mixture == nullptr) return layer.without_skip().as<Residual>() == nullptr;
  return std::ranges::all_of(mixture->experts, [](const std::vector<Layer>& expert) {
    return std::ranges::all_of(expert, is_plain_dense);
  });
}

Chain draw_forward(Drawing& drawing) {
  const std::vector<Axis> units = choose_windows(drawing);
  const Network& network = drawing.run.network;
  Chain chain(drawing,
              drawing.style.attention.words.empty() ? draw_inputs(drawing, units[0]) : Port{});
  const auto name = [&](size_t l) {
    Text title = tr("Layer {0}", l + 1);
    if (network.has<Transformer>() && l + 1 == network.layers().size()) title = tr("Output layer");
    if (l > 0 && network.layers()[l - 1].as<Transformer>() != nullptr &&
        network.layers()[l].as<LayerNorm>() != nullptr)
      title = tr("After the blocks");
    return Naming{std::to_string(l + 1), subscript(l + 1), title};
  };
  chain.add_layers(network.layers(), name, units, true);
  drawing.output = chain.out();
  drawing.output_title = name(network.layers().size() - 1).title;
  if (drawing.last_activation == Activation::identity) drawing.last_sums = chain.out().grid;
  drawing.new_band();
  return chain;
}

void draw_backward(Drawing& drawing, const Chain& chain) {
  for (Drawing::Page& page : drawing.pages) {
    if (page.is_forward_only) continue;
    page.bands[0].push_back({Label{{tr("FORWARD ↓")}}});
    for (Band& band : page.bands) band.push_back({Divider{}, Spacing::apart});
    page.bands[0].push_back({Label{{tr("BACKWARD ↑")}}});
  }
  chain.backward(draw_loss_and_error(drawing));
}

}  // namespace

bool has_worksheet(const Network& network) {
  return std::ranges::all_of(network.layers(), can_be_drawn);
}

Worksheet network_sheet(const Source& source, const NetworkRun& run, const SheetStyle& style) {
  if (!has_worksheet(run.network)) {
    throw Error(
        tr("a worksheet cannot show this network: it shows a residual connection only around a "
           "single dense layer, experts only of dense layers and activations, and in a "
           "Transformer only the usual feed-forward networks"));
  }
  check_attention_style(run, style.attention);
  if (style.sliding) return sliding_window_sheet(source, run);
  Drawing drawing{source, run, style};
  if (style.attention.only_attention) {
    draw_only_attention(drawing);
    bind_pages(drawing);
    return checked(std::move(drawing.sheet));
  }
  const Chain chain = draw_forward(drawing);
  draw_output(drawing);
  if (drawing.goes_backward()) draw_backward(drawing, chain);
  bind_pages(drawing);
  if (run.rule && style.until == Until::update) draw_update(drawing);
  if (run.rule) chain.finish();
  draw_diagrams(drawing);
  if (style.loss_after) draw_loss_after(drawing);

  Worksheet sheet = checked(std::move(drawing.sheet));
  if (drawing.y_hat_rounded) sheet.round(*drawing.y_hat_rounded, *style.prediction_decimals);
  return sheet;
}

}  // namespace workings
