#include "explain/network/chain.h"

#include <fmt/core.h>

#include "explain/activations.h"

namespace workings {
namespace {

bool is_dense(const Layer& layer) { return layer.without_skip().as<Dense>() != nullptr; }

bool is_wired(const Layer& layer) { return is_dense(layer) || layer.as<Kan>() != nullptr; }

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

}  // namespace

Part& Chain::add(PartPtr part) {
  port_ = part->out();
  return *parts_.emplace_back(std::move(part));
}

void Chain::add_layers(const std::vector<Layer>& layers, FunctionRef<Naming(size_t)> name_of_layer,
                       const std::vector<Axis>& units, bool ends_network) {
  const Place last = ends_network ? Place::last_of_network : Place::last;
  for (size_t l = 0; l < layers.size(); ++l) {
    const Naming name = name_of_layer(l);
    if (l > 0 && !(is_dense(layers[l]) && is_dense(layers[l - 1])))
      add(draw_page_break(drawing_, port_, name));
    add_layer(layers[l].without_skip(), layers[l].skip(), name, units[l + 1],
              l + 1 == layers.size() ? last : Place::inside);
    if (!is_wired(layers[l])) continue;
    drawing_.wirings.back().out = port_;
    drawing_.wirings.back().continues = l > 0 && is_wired(layers[l - 1]);
  }
}

GridRef Chain::backward(GridRef error) const {
  for (size_t p = parts_.size(); p-- > 0;) error = parts_[p]->backward(error);
  return error;
}

void Chain::finish() const {
  for (const PartPtr& part : parts_) part->finish();
}

void Chain::add_layer(const Layer& layer, float skip, const Naming& name, const Axis& units,
                      Place place) {
  const Port x = port_;
  Part* branch = nullptr;
  std::visit(
      [&]<class Core>(const Core& core) {
        if constexpr (std::is_same_v<Core, Dense>) {
          branch = &add(std::make_unique<DensePart>(drawing_, core, name, x, units,
                                                    drawing_.style.pytorch
                                                        ? pytorch_lines(layer)
                                                        : margin_label(name, core.inputs, units)));
        } else if constexpr (!std::is_same_v<Core, Residual>) {
          add(draw_core(drawing_, core, name, x, units));
        }
      },
      layer.core);
  if (layer.norm) add(draw_batch_norm(drawing_, *layer.norm, name, port_));
  const bool drops = layer.dropout > 0 && drawing_.run.rule;
  const bool ends = !drops && skip == 0;
  if (branch != nullptr &&
      (place == Place::inside || !ends || layer.activation() != Activation::identity))
    add_activation(layer, name, ends, place == Place::last_of_network && ends);
  if (drops) add(draw_dropout(drawing_, layer.dropout, name, port_));
  if (skip == 0) return;
  add(draw_skip(drawing_, skip, name, port_, x, branch->other_paths));
  drawing_.wirings.back().skipped = drawing_.sheet.find("skipped" + name.number);
}

void Chain::add_activation(const Layer& layer, const Naming& name, bool ends_layer,
                           bool ends_network) {
  const bool is_y_hat = ends_network && !drawing_.run.network.gives_probabilities();
  if (ends_network) {
    drawing_.last_sums = port_.grid;
    drawing_.last_activation = layer.activation();
  }
  const Port a =
      port_after(port_, name.number + (layer.norm ? "n" : ""), "a" + name.number, "a" + name.index);
  add(draw_activation(drawing_, layer.activation(), name, port_, a,
                      ends_layer && (!ends_network || is_y_hat)));
  if (!is_y_hat) return;
  drawing_.sheet.grids[port_.grid.index].alias = "y_hat";
  drawing_.sheet.grids[port_.grid.index].symbol = "ŷ";
}

}  // namespace workings
