#include "explain/activations.h"
#include "explain/network/part.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

// One step of contrastive divergence.
class ContrastiveDivergence {
 public:
  explicit ContrastiveDivergence(Drawing& drawing)
      : drawing_(drawing),
        sheet_(drawing.sheet),
        dense_(*drawing.run.network.layers()[0].without_skip().as<Dense>()) {
    drawing.samples = samples_of(drawing.run.rows, false);
    const ConstView h = drawing.buffer("h");
    const Axis neurons =
        window_on(std::vector<double>(h.row(0), h.row(0) + h.cols), h.cols <= 8 ? 8 : 4);
    const Axis inputs = name_features(
        drawing.source,
        choose_inputs(drawing, dense_, drawing.buffer("x"), drawing.samples.axis, neurons));
    x_ = draw_inputs(drawing, inputs);
    drawing.pages.back().title = tr("Up, down and up again");
    std::vector<GridRef> grids;
    const Product up(drawing, {dense_, {"1", "", tr("Layer {0}", 1)}, inputs, neurons}, x_,
                     {"z", "z"}, {{tr("Up")}}, grids);
    h_ = add_probabilities(up.out(), "h", "h", grids);
    drawing.wirings.push_back({0, x_, up.out(), h_, {&up.block()}});
    sheet_.steps.push_back({tr("Up"),
                            tr("As in any layer, weighted sums and a sigmoid. In an RBM, each "
                               "result h is the probability that its hidden unit switches on."),
                            grids,
                            {eq("rbm_up")}});
    draw_down(draw_sample());
    draw_up_again();
    draw_gradient();
  }

 private:
  BlockDrawing& block() { return drawing_.blocks[0]; }

  Port add_probabilities(const Port& sums, const std::string& id, const std::string& symbol,
                         std::vector<GridRef>& grids, Activation phi = Activation::sigmoid) {
    Port port = sums;
    port.id = port.buffer = id;
    port.symbol = symbol;
    drawing_.fill(port, Tint::green,
                  {.sign = phi == Activation::identity ? "=" : words_for(phi).name},
                  [&](size_t j, size_t s) {
                    return activation_formula(phi, sums(j, s), sheet_.evaluate(sums(j, s)).value);
                  });
    grids.push_back(port.grid);
    return port;
  }

  Port draw_sample() {
    const GridRef draws = sheet_.add(
        {"draws", tr("random"), h_.units, h_.samples, Tint::grey}, [&](size_t j, size_t s) {
          return given(as_written(drawing_.buffer("draws")(s, h_.units[j])));
        });
    h_.row->push_back({draws, Spacing::apart});
    Port on = h_;
    on.id = on.buffer = "sample";
    on.symbol = "s";
    drawing_.fill(on, Tint::green, {.sign = "→"}, [&](size_t j, size_t s) {
      return Formula(Op::if_positive, {h_(j, s) - draws(j, s), 1, 0});
    });
    sheet_.steps.push_back(
        {tr("Sample the hidden units"),
         tr("A unit is on, s = 1, if a random number from 0 to 1 falls below its probability h."),
         {draws, on.grid},
         {eq("rbm_sample")}});
    return on;
  }

  // The sums of `weights` and the column above. `weight` gives those outside the window.
  Port add_sums(const Text& label, const Augmented& weights, const Port& above, Port sums,
                FunctionRef<double(size_t own, size_t other)> weight, std::vector<GridRef>& grids) {
    sums.samples = above.samples;
    sums.row = &drawing_.new_band();
    sums.row->push_back({Label{{label}}});
    weights.place_in(*sums.row, {.spacing = Spacing::apart, .row_names = Side::left});
    weights.list_in(grids);
    std::optional<GridRef> others;
    if (above.units.omitted() > 0) {
      others = grids.emplace_back(
          sheet_.add(other_terms_grid(sums.id + "_other", above.units, sums.units, sums.samples),
                     [&](size_t j, size_t s) {
                       return other_terms(above.units, [&](size_t i) {
                         return weight(sums.units[j], i) * drawing_.buffer(above.buffer)(s, i);
                       });
                     }));
      sums.row->push_back({*others});
    }
    drawing_.fill(sums, Tint::plain, {.lane = above.id}, [&](size_t j, size_t s) {
      std::vector<Formula> terms;
      for (size_t i = 0; i < above.units.size(); ++i) terms.push_back(weights(j, i) * above(i, s));
      if (weights.bias) terms.push_back((*weights.bias)(j));
      if (others) terms.push_back((*others)(j, s));
      return sum_of(terms);
    });
    grids.push_back(sums.grid);
    return sums;
  }

  void draw_down(const Port& on) {
    std::vector<GridRef> grids;
    const GridRef turned = sheet_.add_echo(block().parameters.weights, "W1_turned", true);
    sheet_.grids[turned.index].symbol = "Wᵀ";
    const Port sums = add_sums(
        tr("Down"), {turned}, on, {.id = "z_down", .symbol = "v", .units = x_.units},
        [&](size_t i, size_t j) { return dense_.weights(drawing_.parameters())(i, j); }, grids);
    const bool binary = drawing_.run.binary_inputs;
    x_back_ = add_probabilities(sums, "x_back", "x′", grids,
                                binary ? Activation::sigmoid : Activation::identity);
    Text caption =
        tr("The same weights, transposed, reconstruct the inputs from the units that are on. The "
           "inputs' own biases are still 0.");
    if (!binary)
      caption = tr("{0} These inputs are not probabilities from 0 to 1, so there is no sigmoid.",
                   caption);
    sheet_.steps.push_back({tr("Down"), caption, grids, {eq("rbm_down")}});
  }

  void draw_up_again() {
    std::vector<GridRef> grids;
    const Augmented again = drawing_.add_augmented(
        block(), {"#_again", "#", Tint::echo},
        [&](size_t j, size_t i) { return derived(block().parameters(j, i)); });
    const Port sums = add_sums(
        tr("Up again"), again, x_back_, {.id = "z_back", .symbol = "z′", .units = h_.units},
        [&](size_t j, size_t i) { return dense_.weights(drawing_.parameters())(i, j); }, grids);
    h_back_ = add_probabilities(sums, "h_back", "h′", grids);
    sheet_.steps.push_back({tr("Up again"),
                            tr("Go up once more, now from the reconstructed inputs x′."),
                            grids,
                            {eq("rbm_up_again")}});
  }

  void draw_gradient() {
    const size_t count = x_.samples.size();
    drawing_.add_gradients(block(), [&](size_t j, size_t i) {
      std::vector<Formula> terms;
      for (size_t s = 0; s < count; ++s) {
        terms.push_back(i < x_.units.size() ? h_back_(j, s) * x_back_(i, s) - h_(j, s) * x_(i, s)
                                            : h_back_(j, s) - h_(j, s));
      }
      return count == 1 ? terms[0] : sum_of(terms) / static_cast<double>(count);
    });
    block().gradients.place_in(drawing_.new_band(), {.row_names = Side::left});
    Step step{tr("Contrastive divergence"),
              tr("For each weight, take h′ × x′ from the reconstructed inputs, minus h × x from "
                 "the real ones. A step against this gradient makes the real inputs easier to "
                 "reconstruct. No label was needed."),
              {},
              {eq("contrastive_divergence")}};
    block().gradients.list_in(step.grids);
    sheet_.steps.push_back(step);
  }

  Drawing& drawing_;
  Worksheet& sheet_;
  Dense dense_;
  Port x_;
  Port h_;
  Port x_back_;
  Port h_back_;
};

}  // namespace

Worksheet pretraining_sheet(const Source& source, const NetworkRun& run) {
  const SheetStyle style;
  Drawing drawing{source, run, style};
  const ContrastiveDivergence step(drawing);
  bind_pages(drawing);
  draw_update(drawing);
  draw_diagrams(drawing);
  return checked(std::move(drawing.sheet));
}

}  // namespace workings
