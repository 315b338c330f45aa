#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "explain/activations.h"
#include "explain/network/b_splines.h"
#include "explain/network/part.h"
#include "models/network/edges.h"
#include "sheet/window.h"

// For each input, a KAN's edges are a small dense layer over that input's basis values.
namespace workings {
namespace {

constexpr size_t most_whole_splines = 9;
constexpr size_t most_curves = 4;
constexpr int curve_segments = 40;

class KanPart final : public Part {
 public:
  KanPart(Drawing& drawing, const Kan& kan, const Naming& name, const Port& in, const Axis& units)
      : Part(drawing), kan_(kan), name_(name), in_(in), units_(units) {
    if (!in.takes_error) {
      sheet_.steps[drawing.opening_step].caption = tr(
          "Every input has an edge to every output, and each edge has a curve of its own. A row of "
          "C holds one edge's coefficients. Training changes only the numbers outlined in red.");
    }
    draw_positions();
    std::vector<GridRef> bases;
    std::vector<GridRef> edges;
    for (size_t i = 0; i < in.units.size(); ++i) draw_edges(i, bases, edges);
    drawing.add_step(name, tr("basis values"),
                     tr("The B-splines are bell-shaped basis functions, spaced along the grid. At "
                        "any position at most {0} of them are above 0, and they add up to 1. Under "
                        "them stands silu(x), which is x times its sigmoid.",
                        kan.shape.order + 1),
                     bases, {eq("kan_basis")});
    drawing.add_step(name, tr("edges"),
                     tr("An edge multiplies its row of coefficients by the basis values, and adds "
                        "up. As x moves, the result φ traces the edge's curve."),
                     edges, {eq("kan_edge")});
    draw_sums();
    Wiring& wiring = drawing.wirings.emplace_back(Wiring{drawing.pages.size() - 1, in, out_, out_});
    for (size_t i = 0; i < products_.size(); ++i) {
      wiring.blocks.push_back(&products_[i].block());
      wiring.edge_values.push_back(products_[i].out().grid);
      std::vector<Plot>& curves = wiring.curves.emplace_back();
      for (size_t j = 0; j < units.size(); ++j) curves.push_back(curve(i, j, products_[i]));
    }
  }

  GridRef backward(GridRef error) override {
    std::vector<GridRef> grids;
    for (Product& product : products_) {
      const GridRef delta = grids.emplace_back(sheet_.add_echo(error, "d" + product.out().id));
      product.out().row->push_back({.content = delta, .lane = "delta"});
      product.draw_gradient(delta, out_.error_buffer, grids);
    }
    drawing_.add_step(
        name_, tr("coefficient gradients"),
        tr("A node only adds, so each of its edges has its error. A coefficient's gradient is that "
           "error times its basis value: it is 0 for the B-splines that are 0 at x."),
        grids, {eq("kan_gradient")});
    return in_.takes_error ? draw_error(error) : GridRef{};
  }

 private:
  ConstView buffer(const std::string& name) const { return drawing_.buffer(name + name_.number); }
  double intervals() const { return static_cast<double>(kan_.shape.intervals); }
  Formula inside(size_t i, size_t s) const {
    return {Op::if_positive,
            {positions_(i, s),
             {Op::if_positive, {positions_(i, s) - intervals(), intervals(), positions_(i, s)}},
             0}};
  }

  // Calls `use(row of the input's weights, the term's value or derivative)` for the non-zero terms.
  void for_terms(const std::string& name, size_t sample, size_t input,
                 FunctionRef<void(size_t, double)> use) const {
    for (size_t k = 0; k < kan_.shape.terms(); ++k) {
      use(kan_.shape.weight_of(k, buffer("interval")(sample, input)),
          buffer(name)(sample, k * padded(in_.units.total) + input));
    }
  }
  double weight(size_t input, size_t row, size_t output) const {
    return kan_.edges.weights(drawing_.parameters())(kan_.row_of(input, row), output);
  }

  void draw_positions() {
    const ConstView stored = kan_.ends.weights(drawing_.parameters());
    Axis both = whole_axis(2);
    both.names = {tr("from"), tr("to")};
    ends_ = sheet_.add(
        {"grid" + name_.number, tr("grid"), in_.units, both, Tint::grey},
        [&](size_t i, size_t end) { return given(as_written(stored(end, in_.units[i]))); });
    positions_ = drawing_.add_values(
        "position" + name_.number, {"place" + name_.number, tr("position"), in_.units, in_.samples},
        [&](size_t i, size_t s) {
          return (in_(i, s) - ends_(i, 0)) / (ends_(i, 1) - ends_(i, 0)) * intervals();
        });
    in_.row->insert(in_.row->end(),
                    {{.content = ends_, .spacing = Spacing::apart, .column_names = true},
                     {.content = positions_, .sign = "→"}});
    drawing_.add_step(name_, tr("position on the grid"),
                      tr("Each input has a grid of {0:interval|intervals}. Its position is how "
                         "many intervals it lies from the start. Beyond either end, the B-splines "
                         "are extended along their tangents.",
                         intervals()),
                      {ends_, positions_}, {eq("kan_position")});
  }

  // Every row of the input's weights, or on a fine grid those that the shown samples touch.
  Axis shown_terms(size_t input) const {
    std::vector<double> touched(kan_.shape.per_input(),
                                kan_.shape.per_input() <= most_whole_splines ? 1 : 0);
    for (const size_t sample : in_.samples.shown)
      for_terms("terms", sample, input, [&](size_t row, double) { touched[row] = 1; });
    Axis terms = window_on(touched, std::ranges::count(touched, 1));
    for (const size_t row : terms.shown)
      terms.names.emplace_back(row < kan_.shape.splines() ? "B" + subscript(row + 1) : "silu");
    return terms;
  }

  Formula basis(size_t i, size_t row, size_t s) const {
    if (row == kan_.shape.splines())
      return activation_formula(Activation::swish, in_(i, s), sheet_.evaluate(in_(i, s)).value);
    const auto tangent = [&](double end) {
      return b_spline(kan_.shape, row, end) +
             b_spline_derivative(kan_.shape, row, end) * (positions_(i, s) - end);
    };
    return {Op::if_positive,
            {positions_(i, s) - intervals(),
             tangent(intervals()),
             {Op::if_positive,
              {positions_(i, s), b_spline(kan_.shape, row, positions_(i, s)), tangent(0)}}}};
  }

  void draw_edges(size_t i, std::vector<GridRef>& bases, std::vector<GridRef>& edges) {
    const size_t input = in_.units[i];
    const Text source = in_.units.names.empty() ? Text(fmt::format("{}[{}]", in_.symbol, input + 1))
                                                : in_.units.names[i];
    const Naming name{fmt::format("{}_{}", name_.number, input + 1),
                      name_.index + "," + subscript(input + 1),
                      tr("{0}, edges from {1}", name_.title, source)};
    Matrix terms(in_.samples.total, kan_.shape.per_input());
    for (size_t s = 0; s < terms.rows(); ++s)
      for_terms("terms", s, input,
                [&](size_t row, double value) { terms(s, row) = static_cast<float>(value); });
    // In a forward pass to few outputs, there is room for two inputs side by side.
    const bool is_second = i % 2 == 1 && !drawing_.goes_backward() && units_.size() <= 2;
    const Product* beside = is_second ? &products_.back() : nullptr;
    Port basis_values{.id = "B" + name.number,
                      .symbol = "B" + name.index,
                      .buffer = basis_values.id,
                      .units = shown_terms(input),
                      .samples = in_.samples,
                      .row = beside != nullptr ? beside->in().row : &drawing_.new_band()};
    const auto first_item = std::ssize(*basis_values.row);
    drawing_.rearranged.keep(basis_values.buffer, terms.view());
    drawing_.fill(basis_values, Tint::yellow, {.row_names = Side::left},
                  [&](size_t k, size_t s) { return basis(i, basis_values.units[k], s); });
    bases.push_back(basis_values.grid);

    Dense own{kan_.shape.per_input(), units_.total, false};
    own.offset = kan_.edges.span_of({kan_.row_of(input, 0), 0}).begin;
    const Product& product = products_.emplace_back(
        drawing_, BlockDrawing{own, name, basis_values.units, units_, {"C", ""}, {"C", ""}},
        basis_values, Port{"phi" + name.number, "φ" + name.index},
        Label{{tr("edges from"), source}}, edges, beside);
    // Of many edges, those into the largest outputs.
    std::vector<double> sizes;
    for (const size_t unit : units_.shown) sizes.push_back(buffer("a")(in_.samples[0], unit));
    Band curves;
    for (const size_t j : window_on(sizes, most_curves).shown) {
      Plot plot = curve(i, j, product);
      if (units_.size() == 1 && sheet_.is_complete()) add_weighted_splines(plot, i, product);
      curves.push_back({plot, curves.empty() ? Spacing::apart : Spacing::near});
    }
    basis_values.row->insert(basis_values.row->begin() + first_item, curves.begin(), curves.end());
  }

  Plot curve(size_t i, size_t j, const Product& product) const {
    const BlockDrawing& block = product.block();
    Plot plot{.title = tr("to {0}", units_.names.empty()
                                        ? Text(fmt::format("a{}[{}]", name_.index, units_[j] + 1))
                                        : units_.names[j]),
              .x = {sheet_.evaluate(ends_(i, 0)).value, sheet_.evaluate(ends_(i, 1)).value},
              .y = {0, 0},
              .width = units_.size() == 1 ? 6.0 : 4.0,
              .height = 4,
              .series = {{Mark::line}, {Mark::dots}}};
    for (size_t s = 0; s < in_.samples.size(); ++s) {
      plot.series[1].points.emplace_back(in_(i, s), product.out()(j, s));
      plot.x.include(sheet_.evaluate(in_(i, s)).value);
    }
    std::vector<double> xs;
    for (int p = 0; p <= curve_segments; ++p)
      xs.push_back(std::lerp(plot.x.low, plot.x.high, static_cast<double>(p) / curve_segments));
    const auto terms = terms_at(kan_, drawing_.parameters(), in_.units[i], xs);
    // Where the coefficients can be edited, the curve follows them.
    const bool live = sheet_.is_complete();
    for (size_t p = 0; p < xs.size(); ++p) {
      std::vector<Formula> sum{0};
      for (size_t k = 0; k < terms[p].size(); ++k) {
        if (live && terms[p][k] != 0) sum.push_back(block.parameters(j, k) * terms[p][k]);
        if (!live) sum[0].number += weight(in_.units[i], k, units_[j]) * terms[p][k];
      }
      plot.series[0].points.emplace_back(xs[p], sum_of(sum));
      plot.y.include(sheet_.evaluate(sum_of(sum)).value);
    }
    if (plot.y.low == plot.y.high) plot.y.high = 1;
    // The top's value is written inside the plot, so it is round, and clear of the curve.
    const double top = plot.y.high + (plot.y.high - plot.y.low) / 5;
    const double unit = std::pow(10, std::floor(std::log10(top / 2)));
    plot.y.high = std::ceil(top / unit) * unit;
    return plot;
  }

  // Each B-spline times its coefficient. Only the plot of a lone edge is wide enough for them.
  void add_weighted_splines(Plot& plot, size_t i, const Product& product) const {
    std::vector<double> xs;
    for (const auto& point : plot.series[0].points) xs.push_back(point.first.number);
    const auto terms = terms_at(kan_, drawing_.parameters(), in_.units[i], xs);
    Interval range = plot.y;
    for (size_t k = 0; k < kan_.shape.splines(); ++k) {
      Series& bell = plot.series.emplace_back(Series{Mark::contour});
      bell.colour = k + 1;
      for (size_t p = 0; p < xs.size(); ++p) {
        if (terms[p][k] == 0) continue;
        bell.points.emplace_back(xs[p], product.block().parameters(0, k) * terms[p][k]);
        range.include(sheet_.evaluate(bell.points.back().second).value);
      }
    }
    plot.y = {range.low, range.high > plot.y.high ? std::ceil(range.high) : plot.y.high};
  }

  void draw_sums() {
    out_ = port_after(in_, name_.number, "a" + name_.number, "a" + name_.index);
    out_.units = units_;
    out_.row = &drawing_.new_band();
    out_.error_lane = "";
    std::vector<GridRef> terms;
    const auto add_term = [&](GridRef term) {
      out_.row->push_back({.content = term,
                           .sign = terms.empty() ? "" : "+",
                           .row_names = terms.empty() ? Side::left : Side::none});
      terms.push_back(term);
    };
    for (const Product& product : products_)
      add_term(sheet_.add_echo(product.out().grid, product.out().id + "_again"));
    if (in_.units.omitted() > 0) {
      add_term(
          sheet_.add(other_terms_grid(out_.id + "_other", in_.units, units_, in_.samples),
                     [&](size_t j, size_t s) {
                       return other_sums(in_.units, [&](size_t input, std::vector<double>& values) {
                         for_terms("terms", in_.samples[s], input, [&](size_t row, double value) {
                           values.push_back(value * weight(input, row, units_[j]));
                         });
                       });
                     }));
    }
    drawing_.fill(out_, Tint::green, {.sign = "="}, [&](size_t j, size_t s) {
      std::vector<Formula> cells;
      for (const GridRef term : terms) cells.push_back(term(j, s));
      return sum_of(cells);
    });
    terms.push_back(out_.grid);
    drawing_.add_step(name_, tr("sums"),
                      tr("A node only adds up its edges. It needs no weights and no activation: "
                         "the curves do that work."),
                      terms, {eq("kan_node")});
  }

  GridRef draw_error(GridRef error) {
    std::vector<GridRef> grids;
    std::vector<GridRef> derivatives;
    for (size_t i = 0; i < products_.size(); ++i) {
      const Product& product = products_[i];
      const BlockDrawing& block = product.block();
      const GridRef basis_derivatives = drawing_.add_values(
          "", {"slope_" + product.in().id, "B′" + block.name.index, block.inputs, in_.samples},
          [&](size_t k, size_t s) {
            if (block.inputs[k] == kan_.shape.splines())
              return derivative_formula(Activation::swish, in_(i, s), product.in()(k, s),
                                        sheet_.evaluate(in_(i, s)).value);
            return b_spline_derivative(kan_.shape, block.inputs[k], inside(i, s)) * intervals() /
                   (ends_(i, 1) - ends_(i, 0));
          });
      derivatives.push_back(drawing_.add_values(
          "", {"slope_" + product.out().id, "φ′" + block.name.index, units_, in_.samples},
          [&](size_t j, size_t s) {
            std::vector<Formula> terms;
            for (size_t k = 0; k < block.inputs.size(); ++k)
              terms.push_back(block.parameters(j, k) * basis_derivatives(k, s));
            return sum_of(terms);
          }));
      product.in().row->push_back({basis_derivatives, Spacing::apart, {}, "slopes"});
      product.out().row->push_back({derivatives.back(), Spacing::apart, {}, "slopes"});
      grids.insert(grids.end(), {basis_derivatives, derivatives.back()});
    }
    drawing_.add_step(name_, tr("the curves' derivatives"),
                      tr("The same coefficients, times the derivatives of the basis functions, "
                         "give each curve's derivative at x."),
                      std::exchange(grids, {}), {eq("kan_derivative")});
    if (units_.omitted() > 0) {
      in_.row->push_back({grids.emplace_back(sheet_.add(
          other_terms_grid("d" + in_.id + "_other", units_, in_.units, in_.samples),
          [&](size_t i, size_t s) {
            return other_sums(units_, [&](size_t output, std::vector<double>& values) {
              const double delta = drawing_.buffer(out_.error_buffer)(in_.samples[s], output);
              for_terms("term_derivatives", in_.samples[s], in_.units[i],
                        [&](size_t row, double derivative) {
                          values.push_back(delta * derivative * weight(in_.units[i], row, output));
                        });
            });
          }))});
    }
    const GridRef before = drawing_.add_error(in_, {}, [&](size_t i, size_t s) {
      std::vector<Formula> terms;
      for (size_t j = 0; j < units_.size(); ++j)
        terms.push_back(error(j, s) * derivatives[i](j, s));
      if (!grids.empty()) terms.push_back(grids[0](i, s));
      return sum_of(terms);
    });
    grids.push_back(before);
    drawing_.add_step(name_, tr("input gradients"),
                      tr("An input's gradient adds up, over its edges, the error at the far end "
                         "times the curve's derivative."),
                      grids, {eq("kan_input_gradient")});
    return before;
  }

  Kan kan_;
  Naming name_;
  Port in_;
  Axis units_;
  GridRef ends_;
  GridRef positions_;
  std::deque<Product> products_;  // for each shown input
};

}  // namespace

PartPtr draw_core(Drawing& drawing, const Kan& kan, const Naming& name, const Port& in,
                  const Axis& units) {
  return std::make_unique<KanPart>(drawing, kan, name, in, units);
}

}  // namespace workings
