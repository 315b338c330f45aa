#include <fmt/core.h>

#include <utility>

#include "explain/network/part.h"
#include "sheet/window.h"

namespace workings {

Port port_after(const Port& in, const std::string& suffix, const std::string& id,
                const std::string& symbol) {
  return {.id = id,
          .symbol = symbol,
          .buffer = "a" + suffix,
          .error_buffer = "da" + suffix,
          .units = in.units,
          .samples = in.samples,
          .row = in.row,
          .error_lane = "da"};
}

Port sums_port(const Naming& name) {
  return {.id = "z" + name.number,
          .symbol = "z" + name.index,
          .buffer = "z" + name.number,
          .error_buffer = "delta" + name.number,
          .error_lane = "delta",
          .delta = "δ" + name.index};
}

Label margin_label(const Naming& name, size_t inputs, const Axis& neurons) {
  Label label{{name.title, fmt::format("{} → {}", inputs, neurons.total)}};
  if (neurons.omitted() > 0) label.lines.push_back(tr("{0} shown", neurons.size()));
  return label;
}

Product::Product(Drawing& drawing, const BlockDrawing& block, Port in, Port out,
                 const Label& margin, std::vector<GridRef>& step, const Product* beside)
    : drawing_(drawing),
      block_(drawing.add_block(block)),
      in_(std::move(in)),
      out_(std::move(out)),
      over_(beside != nullptr ? beside->over_ : drawing.new_band()) {
  Worksheet& sheet = drawing.sheet;
  out_.units = block.neurons;
  out_.samples = in_.samples;
  out_.row = beside != nullptr ? beside->out_.row : &drawing.new_band();
  out_.row->push_back({margin, Spacing::apart});
  block_.parameters.place_in(*out_.row, {.spacing = Spacing::apart, .row_names = Side::left});
  std::optional<GridRef> ones;
  if (block.dense.has_bias) {
    ones = sheet.add({"one" + block.name.number, tr("constant"), {}, in_.samples, Tint::echo},
                     [](size_t, size_t) { return constant(1); });
    over_.push_back({.content = *ones, .lane = in_.id, .headed = false});
  }
  std::optional<GridRef> others;
  if (block.inputs.omitted() > 0) {
    const ConstView weights = block.dense.weights(drawing.parameters());
    const ConstView x = drawing.buffer(in_.buffer);
    others = sheet.add(
        other_terms_grid(out_.id + "_other", block.inputs, block.neurons, in_.samples),
        [&](size_t j, size_t s) {
          return other_terms(block.inputs, [&](size_t i) {
            return static_cast<double>(weights(i, block.neurons[j])) * x(in_.samples[s], i);
          });
        });
    out_.row->push_back({*others});
    step.push_back(*others);
  }
  drawing.fill(out_, Tint::plain, {.lane = in_.id}, [&](size_t j, size_t s) {
    std::vector<Formula> terms;
    for (size_t i = 0; i < block.inputs.size(); ++i)
      terms.push_back(block_.parameters(j, i) * in_(i, s));
    if (ones) terms.push_back((*block_.parameters.bias)(j) * (*ones)(0, s));
    if (others) terms.push_back((*others)(j, s));
    return sum_of(terms);
  });
  step.push_back(out_.grid);
}

// The gradient stands where δ's rows cross the columns of the transposed input.
void Product::draw_gradient(GridRef delta, const std::string& delta_buffer,
                            std::vector<GridRef>& step) {
  Worksheet& sheet = drawing_.sheet;
  const Axis& samples = in_.samples;
  const std::string& number = block_.name.number;
  Augmented carried{sheet.add_echo(in_.grid, "input" + number, true)};
  if (block_.dense.has_bias) {
    carried.bias = sheet.add({"input" + number + "_one", tr("constant"), samples, {}, Tint::echo},
                             [](size_t, size_t) { return constant(1); });
  }
  const std::string lane = "dW" + number;
  carried.place_in(over_, {.lane = lane, .headed = false});
  over_.push_back({Label{{carried.bias ? "[ " + in_.symbol + " | 1 ]" : in_.symbol}}});
  carried.list_in(step);

  std::optional<Augmented> others;
  if (samples.omitted() > 0) {
    const ConstView x = drawing_.buffer(in_.buffer);
    const ConstView errors = drawing_.buffer(delta_buffer);
    others = drawing_.add_other_rows(block_, samples, [&](size_t j, size_t i, size_t s) {
      return errors(s, block_.neurons[j]) *
             (i < block_.inputs.size() ? x(s, block_.inputs[i]) : 1.0);
    });
    others->list_in(step);
  }
  drawing_.add_gradients(block_, [&](size_t j, size_t i) {
    std::vector<Formula> terms;
    for (size_t s = 0; s < samples.size(); ++s) terms.push_back(delta(j, s) * carried(s, i));
    if (others) terms.push_back((*others)(j, i));
    return sum_of(terms);
  });
  block_.gradients.place_in(*out_.row, {.lane = lane});
  if (others) others->place_in(*out_.row, {.spacing = Spacing::apart});
  block_.gradients.list_in(step);
}

GridRef Product::draw_error(GridRef delta, const std::vector<GridRef>& other_paths,
                            std::vector<GridRef>& step) const {
  const Axis& neurons = block_.neurons;
  std::optional<GridRef> others;
  if (neurons.omitted() > 0) {
    const ConstView weights = block_.dense.weights(drawing_.parameters());
    const ConstView errors = drawing_.buffer(out_.error_buffer);
    others = drawing_.sheet.add(
        other_terms_grid("d" + in_.id + "_other", neurons, in_.units, in_.samples),
        [&](size_t i, size_t s) {
          return other_terms(neurons, [&](size_t j) {
            return static_cast<double>(weights(in_.units[i], j)) * errors(in_.samples[s], j);
          });
        });
    in_.row->push_back({*others});
    step.push_back(*others);
  }
  return step.emplace_back(drawing_.add_error(in_, {}, [&](size_t i, size_t s) {
    std::vector<Formula> terms;
    for (size_t j = 0; j < neurons.size(); ++j)
      terms.push_back(block_.parameters(j, i) * delta(j, s));
    if (others) terms.push_back((*others)(i, s));
    for (const GridRef path : other_paths) terms.push_back(path(i, s));
    return sum_of(terms);
  }));
}

DensePart::DensePart(Drawing& drawing, const Dense& dense, const Naming& name, const Port& in,
                     const Axis& neurons, const Label& margin)
    : Part(drawing) {
  std::vector<GridRef> grids;
  out_ = product_
             .emplace(drawing, BlockDrawing{dense, name, in.units, neurons}, in, sums_port(name),
                      margin, grids)
             .out();
  Text caption = dense.has_bias
                     ? tr("Each neuron multiplies its row of weights by the column above, term by "
                          "term, and adds up. The 1 under the column brings in the bias.")
                     : tr("Each neuron multiplies its row of weights by the column above, term by "
                          "term, and adds up. This layer has no bias.");
  if (in.units.omitted() > 0) {
    caption =
        tr("{0} The {1} inputs that matter most are shown; one cell holds the sum of the rest.",
           caption, in.units.size());
  }
  drawing.add_step(name, tr("weighted sums"), caption, grids,
                   {dense.has_bias ? eq("weighted_sum") : eq("weighted_sum_unbiased")});
  drawing.wirings.push_back({drawing.pages.size() - 1, in, out_, out_, {&product_->block()}});
}

GridRef DensePart::backward(GridRef error) {
  const BlockDrawing& block = product_->block();
  Text caption =
      tr("By the chain rule, a weight's gradient is its neuron's error δ times the input that the "
         "weight multiplies.");
  if (block.dense.has_bias) caption = tr("{0} The bias multiplies a 1.", caption);
  if (out_.samples.total > 1)
    caption = tr("{0} These products are added up over the samples of the batch.", caption);
  std::vector<GridRef> grids;
  product_->draw_gradient(error, out_.error_buffer, grids);
  std::vector formulas{eq("weight_gradient")};
  if (block.dense.has_bias) formulas.push_back(eq("bias_gradient"));
  drawing_.add_step(block.name, tr("weight gradients"), caption, std::exchange(grids, {}),
                    formulas);
  if (!product_->in().takes_error) return {};

  const GridRef before = product_->draw_error(error, other_paths, grids);
  caption =
      tr("Each input fed every neuron of this layer. By the chain rule, its gradient is the sum of "
         "their errors, each times the weight that joined them: a column of W{0} times δ{0}.",
         block.name.index);
  if (!other_paths.empty())
    caption = tr("{0} The gradient that reached it by another path is added, unchanged.", caption);
  drawing_.add_step(block.name, tr("input gradients"), caption, grids, {eq("input_gradient")});
  return before;
}

}  // namespace workings
