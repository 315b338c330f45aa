#include <fmt/core.h>

#include <utility>

#include "explain/activations.h"
#include "explain/network/part.h"
#include "sheet/diagram.h"
#include "sheet/window.h"

// For one sample: the gate, then each expert that it is routed to, on a page of its own, then
// their weighted sum.
namespace workings {
namespace {

constexpr size_t most_rerouted_experts = 6;
constexpr size_t most_inlined_terms = 64;  // a spreadsheet limits the length of a formula

class MixturePart final : public Part {
 public:
  MixturePart(Drawing& drawing, const Mixture& mixture, const Naming& name, const Port& in,
              const Axis& units)
      : Part(drawing),
        mixture_(mixture),
        name_(name),
        gate_name_{name.number + "g", "ᵍ", tr("Gate")},
        in_(in),
        all_(whole_axis(mixture.experts.size())) {
    for (const size_t e : all_.shown) all_.names.push_back(tr("expert {0}", e + 1));
    gate_.emplace(drawing, mixture.gate, gate_name_, in, all_,
                  margin_label(gate_name_, mixture.gate.inputs, all_));
    draw_routing();
    for (const size_t e : all_.shown) {
      if (drawing.buffer("top_k_mask" + name.number)(in.samples[0], e) > 0) draw_expert(e, units);
    }
    draw_mix(units);
  }

  GridRef backward(GridRef error) override {
    for (Expert& expert : experts_) {
      const Port& out = expert.parts.back()->out();
      const GridRef again = sheet_.add_echo(error, "error_for_" + out.id);
      out.row->push_back({again});
      GridRef own = drawing_.add_error(
          out, {.sign = "× p"}, [&](size_t j, size_t) { return again(j) * expert.weight(); });
      drawing_.add_step(expert.name, tr("error"),
                        tr("An expert's error is the output's error times its gate probability p. "
                           "Experts outside the top k get no gradient from this sample."),
                        {again, own}, {eq("expert_gradient")});
      for (size_t p = expert.parts.size(); p-- > 0;) own = expert.parts[p]->backward(own);
      gate_->other_paths.push_back(own);
    }
    return gate_->backward(draw_gate_error(error));
  }

 private:
  struct Expert {
    size_t index;
    Naming name;
    std::vector<PartPtr> parts;
    GridRef weight;
  };

  GridRef add_column(const std::string& buffer, const std::string& id, const Text& symbol,
                     Tint tint, const Text& sign, FunctionRef<Formula(size_t)> formula) {
    const GridRef grid = drawing_.add_values(buffer.empty() ? "" : buffer + name_.number,
                                             {id + name_.number, symbol, all_, in_.samples, tint},
                                             [&](size_t e, size_t) { return formula(e); });
    gate_->out().row->push_back({.content = grid, .sign = sign});
    return grid;
  }

  Formula over_experts(Op op, FunctionRef<Formula(size_t)> term) const {
    std::vector<Formula> terms;
    for (const size_t e : all_.shown) terms.push_back(term(e));
    return terms.size() == 1 ? terms[0] : Formula(op, terms);
  }

  void draw_routing() {
    const GridRef z = gate_->out().grid;
    // As for the outputs, subtracting the largest logit keeps the powers in range.
    const Formula largest = over_experts(Op::max, z);
    const bool shifts = std::abs(sheet_.evaluate(largest).value) > 9;
    const GridRef powers = add_column("", "gate_exp", "exp", Tint::plain, "→", [&](size_t e) {
      return apply(Op::exp, shifts ? z(e) - largest : z(e));
    });
    probabilities_ = add_column("p", "p", "p", Tint::green, tr("÷ sum"), [&](size_t e) {
      return powers(e) / over_experts(Op::add, powers);
    });
    drawing_.wirings.back().out.grid = probabilities_;
    drawing_.wirings.back().out.symbol = "p";
    drawing_.add_step(gate_name_, "softmax",
                      tr("A softmax turns the gate's logits into probabilities p that add up to 1. "
                         "Each is the weight of one expert for this sample."),
                      {powers, probabilities_}, {eq("gate")});

    const GridRef ranks = add_column("", "rank", tr("rank"), Tint::plain, "→", [&](size_t e) {
      return over_experts(Op::add, [&](size_t other) {
        if (other == e) return Formula(1);
        return other < e ? Formula(Op::if_positive, {z(e) - z(other), 0, 1})
                         : Formula(Op::if_positive, {z(other) - z(e), 1, 0});
      });
    });
    mask_ = add_column("top_k_mask", "awake", tr("top-k mask"), Tint::green, "→", [&](size_t e) {
      return Formula(Op::if_positive, {ranks(e) - static_cast<double>(mixture_.top_k), 0, 1});
    });
    drawing_.add_step(
        gate_name_, tr("top {0}", mixture_.top_k),
        tr("Rank 1 is the largest probability, and the sample is routed only to the top "
           "{0} of the {1} experts. The others compute nothing for this sample, which "
           "is what makes a large mixture cheap.",
           mixture_.top_k, all_.total),
        {ranks, mask_}, {eq("top_k")});
  }

  void draw_expert(size_t e, const Axis& units) {
    std::vector<Dense> layers;
    for (const Layer& layer : mixture_.experts[e]) layers.push_back(*layer.as<Dense>());
    const std::string stem = fmt::format("{}e{}_", name_.number, e + 1);
    Expert& expert = experts_.emplace_back(Expert{e, {.title = tr("Expert {0}", e + 1)}});
    // An expert's buffers hold only the rows that were routed to it.
    const ConstView mask = drawing_.buffer("top_k_mask" + name_.number);
    Axis slot{{0}, drawing_.buffer("a" + stem + "0").rows, in_.samples.names};
    for (size_t r = 0; r < in_.samples[0]; ++r) slot.shown[0] += mask(r, e) > 0 ? 1 : 0;
    if (slot[0] >= slot.total)
      throw Error(
          tr("the worksheet does not add up: expert {0} was selected, but did not run", e + 1));

    std::vector<Axis> windows(layers.size() + 1, units);
    for (size_t l = layers.size(); l-- > 1;)
      windows[l] =
          choose_inputs(drawing_, layers[l], drawing_.buffer("a" + stem + std::to_string(l)), slot,
                        windows[l + 1]);
    drawing_.pages.push_back({expert.name.title, {{}}});
    Port port{.id = "x" + stem + "0",
              .symbol = in_.symbol,
              .buffer = "a" + stem + "0",
              .error_buffer = "delta" + stem + "0",
              .units = in_.units,
              .samples = slot,
              .row = &drawing_.new_band(),
              .error_lane = "da",
              .takes_error = in_.takes_error};
    port.grid = sheet_.add_echo(in_.grid, port.id);
    port.row->push_back({.content = port.grid, .lane = port.id, .row_names = Side::left});
    drawing_.opening_step = sheet_.steps.size();
    drawing_.add_step(
        expert.name, tr("inputs and weights"),
        tr("An expert is a small network of its own. It takes the same inputs as the gate."),
        {port.grid});
    for (size_t l = 0; l < layers.size(); ++l) {
      const Naming name{stem + std::to_string(l + 1), subscript(l + 1),
                        tr("Expert {0}, layer {1}", e + 1, l + 1)};
      port = expert.parts
                 .emplace_back(
                     std::make_unique<DensePart>(drawing_, layers[l], name, port, windows[l + 1],
                                                 margin_label({.title = tr("Layer {0}", l + 1)},
                                                              layers[l].inputs, windows[l + 1])))
                 ->out();
      drawing_.wirings.back().continues = l > 0;
      if (layers[l].activation == Activation::identity) {
        port.buffer = "a" + name.number;
        continue;
      }
      port = expert.parts
                 .emplace_back(draw_activation(
                     drawing_, layers[l].activation, name, port,
                     port_after(port, name.number, "a" + name.number, "a" + name.index), true))
                 ->out();
      drawing_.wirings.back().out = port;
    }
  }

  // An edit can select another expert only if all of them fit into formulas.
  bool can_reroute() const {
    if (drawing_.run.rule || !sheet_.is_complete() || all_.size() > most_rerouted_experts)
      return false;
    return std::ranges::all_of(mixture_.experts, [](const std::vector<Layer>& expert) {
      size_t terms = 1;
      for (const Layer& layer : expert) terms *= layer.inputs() + 1;
      return terms <= most_inlined_terms;
    });
  }

  // The outputs of an expert that has no page, as formulas of the inputs.
  std::vector<Formula> inlined_outputs(size_t e) const {
    std::vector<Formula> values = sheet_.column(in_.grid);
    const float* parameters = drawing_.parameters();
    for (const Layer& layer : mixture_.experts[e]) {
      const Dense& dense = *layer.as<Dense>();
      const std::vector<Formula> x = std::exchange(values, {});
      for (size_t j = 0; j < dense.outputs; ++j) {
        std::vector<Formula> terms;
        for (size_t i = 0; i < x.size(); ++i)
          terms.push_back(as_written(dense.weights(parameters)(i, j)) * x[i]);
        if (dense.has_bias) terms.emplace_back(as_written(dense.bias(parameters)[j]));
        values.push_back(activation_formula(dense.activation, sum_of(terms), 0));
      }
    }
    return values;
  }

  // Expert e's weight and its outputs.
  std::pair<GridRef, GridRef> add_term(size_t e, const Axis& units, bool reroutes) {
    const std::string id = fmt::format("{}e{}", name_.number, e + 1);
    const std::string index = subscript(e + 1);
    const Grid weight{"p" + id, "m" + index + "p" + index, {}, {}, Tint::green};
    const auto if_selected = [&](Formula value) {
      return Formula(Op::if_equal, {mask_(e), 1, std::move(value), reroutes ? 0 : stale()});
    };
    if (const auto expert = std::ranges::find(experts_, e, &Expert::index);
        expert != experts_.end()) {
      expert->weight = sheet_.add_cell(weight, derived(if_selected(probabilities_(e))));
      const GridRef outputs = sheet_.add_echo(expert->parts.back()->out().grid, "answer" + id);
      sheet_.grids[outputs.index].symbol = all_.names[e];
      return {expert->weight, outputs};
    }
    const std::vector<Formula> outputs = inlined_outputs(e);
    const GridRef zero = sheet_.add_cell(weight, looked_up(0, if_selected(probabilities_(e))));
    return {zero,
            sheet_.add({"answer" + id,
                        all_.names[e],
                        units,
                        {},
                        Tint::green,
                        false,
                        tr("an expert runs only if the gate selects it")},
                       [&](size_t j, size_t) { return looked_up(0, if_selected(outputs[j])); })};
  }

  void draw_mix(const Axis& units) {
    drawing_.pages.push_back({tr("Combining the experts"), {{}}});
    Band& sum = drawing_.new_band();
    out_ = port_after(in_, name_.number, "a" + name_.number, "a" + name_.index);
    out_.units = units;
    out_.row = &sum;
    const bool reroutes = can_reroute();
    std::vector<GridRef> grids;
    std::vector<std::pair<GridRef, GridRef>> terms;
    for (const size_t e : all_.shown) {
      if (!reroutes && std::ranges::count(experts_, e, &Expert::index) == 0) continue;
      const auto [weight, outputs] = terms.emplace_back(add_term(e, units, reroutes));
      sum.push_back({.content = weight, .sign = terms.size() > 1 ? "+" : ""});
      sum.push_back({.content = outputs, .sign = "×"});
      grids.insert(grids.end(), {outputs, weight});
    }
    drawing_.fill(out_, Tint::green, {.sign = "="}, [&](size_t j, size_t) {
      std::vector<Formula> products;
      for (const auto& [weight, outputs] : terms) products.push_back(weight() * outputs(j));
      return sum_of(products);
    });
    grids.push_back(out_.grid);
    drawing_.add_step(
        name_, tr("weighted sum of the experts"),
        tr("Multiply each selected expert's output by its gate probability p, and add "
           "up. The other experts count as 0, and the probabilities are not renormalized."),
        grids, {eq("mixture")});
    draw_routes(terms);
  }

  // The input goes to each expert, and comes back along an edge as wide as its weight.
  void draw_routes(const std::vector<std::pair<GridRef, GridRef>>& terms) {
    const bool has_one_output = out_.units.size() == 1;
    const auto node_for = [&](GridRef grid) {
      Diagram::Node node{has_one_output ? std::optional(grid()) : std::nullopt};
      for (size_t i = 0; i < sheet_[grid].cells.size(); ++i) node.links.push_back({grid.index, i});
      return node;
    };
    std::vector<Diagram::Node> experts;
    for (const auto& [weight, outputs] : terms) experts.push_back(node_for(outputs));
    Diagram diagram(3, experts.size(), 130);
    diagram.add_column(in_.symbol, {{}});
    diagram.add_column(tr("experts"), experts);
    diagram.add_column(out_.symbol, {node_for(out_.grid)});
    for (size_t k = 0; k < terms.size(); ++k) {
      const Formula weight = terms[k].first();
      diagram.add_edge(0, 0, k, 3 * weight, {weight.cell});
      diagram.add_edge(1, k, 0, 3 * weight, {weight.cell});
    }
    drawing_.pages.back().diagram = diagram.finish();
  }

  GridRef draw_gate_error(GridRef error) {
    std::vector<GridRef> grids;
    Band& row = *gate_->out().row;
    const auto find = [&](size_t e) { return std::ranges::find(experts_, e, &Expert::index); };
    std::optional<GridRef> others;
    if (out_.units.omitted() > 0) {
      others = grids.emplace_back(sheet_.add(
          other_terms_grid("dp" + name_.number + "_other", out_.units, all_, {}),
          [&](size_t e, size_t) {
            if (find(e) == experts_.end()) return Cell{};
            const Port& answer = find(e)->parts.back()->out();
            return other_terms(out_.units, [&](size_t j) {
              return static_cast<double>(drawing_.buffer(out_.error_buffer)(in_.samples[0], j)) *
                     drawing_.buffer(answer.buffer)(answer.samples[0], j);
            });
          }));
      row.push_back({*others});
    }
    const GridRef errors =
        grids.emplace_back(add_column("dp", "dp", "∂L/∂p", Tint::plain, {}, [&](size_t e) {
          std::vector<Formula> terms;
          for (size_t j = 0; j < out_.units.size() && find(e) != experts_.end(); ++j)
            terms.push_back(error(j) * find(e)->parts.back()->out()(j, 0));
          if (others && !terms.empty()) terms.push_back((*others)(e));
          return terms.empty() ? Formula(0) : sum_of(terms);
        }));
    drawing_.add_step(gate_name_, tr("gradients of the probabilities"),
                      tr("The gradient of a selected expert's p is the output's error times that "
                         "expert's output."),
                      std::exchange(grids, {}), {eq("gate_gradient")});
    const GridRef load = sheet_.add(
        {"load" + name_.number, tr("load"), all_, {}, Tint::grey}, [&](size_t e, size_t) {
          return constant(as_written(drawing_.buffer("load" + name_.number)(in_.samples[0], e)));
        });
    row.push_back({load});
    const GridRef delta = drawing_.add_error(gate_->out(), {.sign = "→"}, [&](size_t e, size_t) {
      return probabilities_(e) * (errors(e) - over_experts(Op::add,
                                                           [&](size_t other) {
                                                             return probabilities_(other) *
                                                                    errors(other);
                                                           })) +
             as_written(mixture_.balance) * (load(e) - 1) / static_cast<double>(in_.samples.total);
    });
    drawing_.add_step(gate_name_, tr("back through {0}", "softmax"),
                      tr("The probabilities must add up to 1, so what counts is how each one's "
                         "gradient differs from their weighted mean. The last small term is from "
                         "the load-balancing loss: it lowers the logit of an expert whose load is "
                         "over 1, an even share of the batch, and raises the others."),
                      {load, delta}, {eq("softmax_error")});
    return delta;
  }

  const Mixture& mixture_;
  Naming name_;
  Naming gate_name_;
  Port in_;
  Axis all_;  // the experts
  std::optional<DensePart> gate_;
  GridRef probabilities_;
  GridRef mask_;
  std::vector<Expert> experts_;  // the top k
};

}  // namespace

PartPtr draw_core(Drawing& drawing, const Mixture& mixture, const Naming& name, const Port& in,
                  const Axis& units) {
  return std::make_unique<MixturePart>(drawing, mixture, name, in, units);
}

}  // namespace workings
