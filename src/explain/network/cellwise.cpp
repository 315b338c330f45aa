#include "explain/activations.h"
#include "explain/network/part.h"

// The parts in which each output depends on one input.
namespace workings {
namespace {

class PageBreak final : public Part {
 public:
  PageBreak(Drawing& drawing, const Port& in, const Naming& name) : Part(drawing), in_(in) {
    drawing.pages.push_back({name.title, {{}}});
    out_ = in;
    out_.id += "_again";
    out_.row = &drawing.new_band();
    out_.grid = sheet_.add_echo(in.grid, out_.id);
    out_.row->push_back(
        {.content = out_.grid, .lane = out_.id, .row_names = Side::left, .column_names = true});
    drawing.opening_step = sheet_.steps.size();
    drawing.add_step(
        name, tr("inputs and weights"),
        tr("The outputs of the layer before, {0}, are this layer's inputs.", in.symbol),
        {out_.grid});
  }

  GridRef backward(GridRef error) override {
    const GridRef again = sheet_.add_echo(error, "d" + in_.id);
    in_.row->push_back({.content = again, .lane = in_.error_lane});
    drawing_.carried_over.push_back(again);
    return again;
  }

 private:
  Port in_;
};

// a = φ(z), beside z and over the next layer.
class ActivationPart final : public Part {
 public:
  ActivationPart(Drawing& drawing, Activation phi, Naming name, const Port& z, Port a,
                 bool with_plot)
      : Part(drawing), phi_(phi), name_(std::move(name)), z_(z) {
    out_ = std::move(a);
    const bool beside = out_.row == z.row;
    const Text sign = phi == Activation::identity ? "=" : words_for(phi).name;
    if (!beside) out_.row->push_back({Label{{sign}}});
    drawing.fill(out_, Tint::green, beside ? Item{.sign = sign} : Item{.lane = z.row->back().lane},
                 [&](size_t j, size_t s) {
                   return activation_formula(phi, z(j, s), sheet_.evaluate(z(j, s)).value);
                 });
    if (with_plot && !drawing.run.rule && phi != Activation::identity) {
      out_.row->push_back({activation_plot(sheet_, phi, z.grid, out_.grid), Spacing::apart});
    }
    std::vector formulas{eq("activation")};
    if (phi != Activation::identity) formulas.push_back(words_for(phi).formula);
    drawing.add_step(name_, words_for(phi).name, words_for(phi).caption, {out_.grid}, formulas);
  }

  // δ = ∂L/∂a × φ′(z)
  GridRef backward(GridRef error) override {
    const GridRef delta = drawing_.add_error(
        z_, {.sign = out_.row == z_.row ? tr("× {0}′", words_for(phi_).name) : Text()},
        [&](size_t j, size_t s) {
          return error(j, s) *
                 derivative_formula(phi_, z_(j, s), out_(j, s), sheet_.evaluate(z_(j, s)).value);
        });
    drawing_.add_step(name_, tr("back through {0}", words_for(phi_).name),
                      phi_ == Activation::relu
                          ? tr("By the chain rule, multiply by ReLU's derivative: 1 where the sum "
                               "z was positive, and otherwise 0. An inactive neuron passes no "
                               "gradient back. The result δ = ∂L/∂z is the neuron's error.")
                          : tr("By the chain rule, multiply by the activation's derivative at the "
                               "sum z. The result δ = ∂L/∂z is the neuron's error."),
                      {delta}, {eq("activation_error")});
    return delta;
  }

 private:
  Activation phi_;
  Naming name_;
  Port z_;
};

class DropoutPart final : public Part {
 public:
  DropoutPart(Drawing& drawing, float probability, const Naming& name, const Port& in)
      : Part(drawing), name_(name), in_(in) {
    const ConstView mask = drawing.buffer("derivative" + name.number + "d");
    mask_ = sheet_.add(
        {"mask" + name.number, tr("mask"), in.units, in.samples, Tint::grey},
        [&](size_t j, size_t s) { return given(as_written(mask(in.samples[s], in.units[j]))); });
    in.row->push_back({.content = mask_, .sign = "×"});
    out_ = port_after(in, name.number + "d", "kept" + name.number, "ã" + name.index);
    out_.error_lane = "dropout";
    drawing.fill(out_, Tint::green, {.sign = "="},
                 [&](size_t j, size_t s) { return in(j, s) * mask_(j, s); });
    drawing.add_step(name, tr("dropout"),
                     tr("Each value is dropped with probability p = {0}, and its mask is then 0. "
                        "The others are multiplied by 1/(1 − p), so that on average nothing "
                        "changes, and prediction needs no mask.",
                        as_written(probability)),
                     {mask_, out_.grid}, {eq("dropout"), eq("dropout_mask")});
  }

  GridRef backward(GridRef error) override {
    const GridRef before = drawing_.add_error(
        in_, {.sign = tr("× mask")}, [&](size_t j, size_t s) { return error(j, s) * mask_(j, s); });
    drawing_.add_step(name_, tr("back through {0}", tr("dropout")),
                      tr("The same mask applies in the backward pass: a dropped neuron learns "
                         "nothing from this sample."),
                      {before}, {eq("dropout_gradient")});
    return before;
  }

 private:
  Naming name_;
  Port in_;
  GridRef mask_;
};

class SkipPart final : public Part {
 public:
  SkipPart(Drawing& drawing, float scale, const Naming& name, const Port& in, const Port& x,
           std::vector<GridRef>& bypass)
      : Part(drawing), scale_(as_written(scale)), name_(name), in_(in), bypass_(bypass) {
    const size_t first = x.samples.size() - in.samples.size();
    const GridRef again = sheet_.add(
        {"skipped" + name.number, sheet_[x.grid].symbol, x.units, in.samples, Tint::echo},
        [&](size_t j, size_t s) { return derived(x(j, first + s)); });
    in.row->push_back(
        {.content = again, .sign = scale == 1 ? "+" : "× " + short_number(scale_) + " +"});
    out_ = port_after(in, name.number + "s", "h" + name.number, "h" + name.index);
    out_.error_lane = "skip";
    drawing.fill(out_, Tint::green, {.sign = "="},
                 [&](size_t j, size_t s) { return scaled(in(j, s)) + again(j, s); });
    Text caption =
        tr("The layer's input is added to its output, so the layer need only learn a correction, "
           "the residual.");
    if (scale != 1)
      caption =
          tr("{0} The correction is scaled down, so that many of them add up to a moderate size.",
             caption);
    drawing.add_step(name, tr("skip connection"), caption, {again, out_.grid}, {eq("residual")});
  }

  GridRef backward(GridRef error) override {
    bypass_.push_back(error);
    const GridRef before = drawing_.add_error(
        in_, {.sign = "→"}, [&](size_t j, size_t s) { return scaled(error(j, s)); });
    drawing_.add_step(name_, tr("back through {0}", tr("the skip connection")),
                      tr("A sum passes its gradient to both of its terms: one copy goes through "
                         "the layer, and one goes around it."),
                      {before}, {eq("residual_gradient")});
    return before;
  }

 private:
  Formula scaled(const Formula& value) const { return scale_ == 1 ? value : value * scale_; }

  double scale_;
  Naming name_;
  Port in_;
  std::vector<GridRef>& bypass_;
};

}  // namespace

PartPtr draw_page_break(Drawing& drawing, const Port& in, const Naming& name) {
  return std::make_unique<PageBreak>(drawing, in, name);
}

PartPtr draw_activation(Drawing& drawing, Activation phi, const Naming& name, const Port& in,
                        Port out, bool with_plot) {
  return std::make_unique<ActivationPart>(drawing, phi, name, in, std::move(out), with_plot);
}

PartPtr draw_dropout(Drawing& drawing, float probability, const Naming& name, const Port& in) {
  return std::make_unique<DropoutPart>(drawing, probability, name, in);
}

PartPtr draw_skip(Drawing& drawing, float scale, const Naming& name, const Port& in, const Port& x,
                  std::vector<GridRef>& other_paths) {
  return std::make_unique<SkipPart>(drawing, scale, name, in, x, other_paths);
}

}  // namespace workings
