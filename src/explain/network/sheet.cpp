#include <fmt/core.h>

#include "explain/activations.h"
#include "explain/network/part.h"
#include "sheet/check.h"

namespace workings {
namespace {

bool is_dense(const Layer& layer) { return layer.without_skip().as<Dense>() != nullptr; }

bool is_wired(const Layer& layer) { return is_dense(layer) || layer.as<Kan>() != nullptr; }

bool is_plain_dense(const Layer& layer) {
  return layer.as<Dense>() != nullptr && !layer.norm && layer.dropout == 0;
}

Label pytorch_lines(const Layer& layer) {
  const Dense& dense = *layer.as<Dense>();
  Label label{{fmt::format("nn.Linear({}, {}, bias={})", dense.inputs, dense.outputs,
                           dense.has_bias ? "True" : "False")},
              TextRole::code};
  if (layer.norm) label.lines.emplace_back(fmt::format("nn.BatchNorm1d({})", dense.outputs));
  label.lines.emplace_back(words_for(layer.activation()).pytorch);
  if (layer.dropout > 0) label.lines.emplace_back(fmt::format("nn.Dropout({})", layer.dropout));
  return label;
}

// A network's parts, drawn in their order. Dense layers that follow one another share a page.
class Chain {
 public:
  explicit Chain(Drawing& drawing)
      : drawing_(drawing), units_(choose_windows(drawing)), port_(draw_inputs(drawing, units_[0])) {
    const std::vector<Layer>& layers = drawing.run.network.layers();
    for (size_t l = 0; l < layers.size(); ++l) {
      const Naming name{std::to_string(l + 1), subscript(l + 1), tr("Layer {0}", l + 1)};
      if (l > 0 && !(is_dense(layers[l]) && is_dense(layers[l - 1])))
        add(draw_page_break(drawing, port_, name));
      add_layer(layers[l].without_skip(), layers[l].skip(), name, units_[l + 1],
                l + 1 == layers.size());
      if (!is_wired(layers[l])) continue;
      drawing.wirings.back().out = port_;
      drawing.wirings.back().continues = l > 0 && is_wired(layers[l - 1]);
    }
    drawing.output = port_;
    if (drawing.last_activation == Activation::identity) drawing.last_sums = port_.grid;
    drawing.new_band();
  }

  void draw_backward() {
    for (Drawing::Page& page : drawing_.pages) {
      page.bands[0].push_back({Label{{tr("FORWARD ↓")}}});
      for (Band& band : page.bands) band.push_back({Divider{}, Spacing::apart});
      page.bands[0].push_back({Label{{tr("BACKWARD ↑")}}});
    }
    GridRef error = draw_loss_and_error(drawing_);
    for (size_t p = parts_.size(); p-- > 0;) error = parts_[p]->backward(error);
  }

  void finish() {
    for (const PartPtr& part : parts_) part->finish();
  }

 private:
  void add(PartPtr part) { port_ = parts_.emplace_back(std::move(part))->out(); }

  void add_layer(const Layer& layer, float skip, const Naming& name, const Axis& units,
                 bool is_last) {
    const Port x = port_;
    DensePart* branch = nullptr;
    std::visit(
        [&]<class Core>(const Core& core) {
          if constexpr (std::is_same_v<Core, Dense>) {
            auto part = std::make_unique<DensePart>(drawing_, core, name, x, units,
                                                    drawing_.style.pytorch
                                                        ? pytorch_lines(layer)
                                                        : margin_label(name, core.inputs, units));
            branch = part.get();
            add(std::move(part));
          } else if constexpr (!std::is_same_v<Core, Residual>) {
            add(draw_core(drawing_, core, name, x, units));
          }
        },
        layer.core);
    if (layer.norm) add(draw_batch_norm(drawing_, *layer.norm, name, port_));
    const bool drops = layer.dropout > 0 && drawing_.run.rule;
    const bool ends = !drops && skip == 0;
    if (branch != nullptr && (!is_last || !ends || layer.activation() != Activation::identity))
      add_activation(layer, name, ends, is_last && ends);
    if (drops) add(draw_dropout(drawing_, layer.dropout, name, port_));
    if (skip != 0) add(draw_skip(drawing_, skip, name, port_, x, *branch));
  }

  void add_activation(const Layer& layer, const Naming& name, bool ends_layer, bool ends_network) {
    const bool is_y_hat = ends_network && !drawing_.run.network.gives_probabilities();
    if (ends_network) {
      drawing_.last_sums = port_.grid;
      drawing_.last_activation = layer.activation();
    }
    const Port a = port_after(port_, name.number + (layer.norm ? "n" : ""), "a" + name.number,
                              "a" + name.index);
    add(draw_activation(drawing_, layer.activation(), name, port_, a,
                        ends_layer && (!ends_network || is_y_hat)));
    if (!is_y_hat) return;
    drawing_.sheet.grids[port_.grid.index].alias = "y_hat";
    drawing_.sheet.grids[port_.grid.index].symbol = "ŷ";
  }

  Drawing& drawing_;
  std::vector<Axis> units_;
  Port port_;  // the latest
  std::vector<PartPtr> parts_;
};

}  // namespace

bool has_worksheet(const Network& network) {
  return std::ranges::all_of(network.layers(), [](const Layer& layer) {
    const auto* mixture = layer.as<Mixture>();
    if (mixture == nullptr) return layer.without_skip().as<Residual>() == nullptr;
    return std::ranges::all_of(mixture->experts, [](const std::vector<Layer>& expert) {
      return std::ranges::all_of(expert, is_plain_dense);
    });
  });
}

Worksheet network_sheet(const Source& source, const NetworkRun& run, const SheetStyle& style) {
  if (!has_worksheet(run.network)) {
    throw Error(
        tr("a worksheet cannot show this network: it shows a residual connection only around a "
           "single dense layer, and experts only of dense layers and activations"));
  }
  if (style.sliding) return sliding_window_sheet(source, run);
  Drawing drawing{source, run, style};
  Chain chain(drawing);
  draw_output(drawing);
  if (drawing.goes_backward()) chain.draw_backward();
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
