#include <algorithm>
#include <functional>
#include <utility>

#include "explain/network/drawing.h"

namespace workings {
namespace {

// Three grids of this width fit across a screen.
constexpr size_t most_narrow_inputs = 5;

using EntryFormula = std::function<Formula(size_t neuron, size_t col)>;

// The optimizer's hyperparameters, as cells.
struct Settings {
  Formula rate;
  Formula l1;
  Formula l2;
  Formula decay;
  Formula average;
  Formula step;
  Band band;
  std::vector<GridRef> grids;
};

Settings add_settings(Drawing& drawing) {
  const UpdateRule& rule = *drawing.run.rule;
  Settings settings;
  const auto add = [&](const std::string& id, const Text& name, const Text& symbol, double value) {
    const GridRef grid = drawing.sheet.add_cell({id, symbol, {}, {}, Tint::yellow}, given(value));
    settings.band.push_back({Label{{name}}, Spacing::apart});
    settings.band.push_back({grid});
    settings.grids.push_back(grid);
    return grid();
  };
  const bool searches = rule.optimizer == Optimizer::lbfgs;
  settings.rate =
      add("lr", searches ? tr("step length") : tr("learning rate"), "α", rule.learning_rate);
  if (rule.l1 > 0) settings.l1 = add("l1", "L1", "λ₁", rule.l1);
  if (rule.l2 > 0 && !searches) settings.l2 = add("l2", "L2", "λ₂", rule.l2);
  if (rule.weight_decay > 0)
    settings.decay = add("weight_decay", tr("weight decay"), "λ", rule.weight_decay);
  if (drawing.run.average_weight > 0)
    settings.average = add("average_weight", tr("averaging"), "ρ", drawing.run.average_weight);
  if (rule.optimizer == Optimizer::adam) {
    settings.step = add("t", tr("step number"), "t", static_cast<double>(drawing.run.step));
  }
  return settings;
}

// One block's update. The first band reads "weights, gradient → new weights", and those under it
// hold the optimizer's own workings.
class BlockUpdate {
 public:
  BlockUpdate(Drawing& drawing, BlockDrawing& block, const Settings& settings,
              std::vector<GridRef> opening)
      : drawing_(drawing),
        block_(block),
        rule_(*drawing.run.rule),
        settings_(settings),
        pending_(std::move(opening)) {}

  std::vector<Band> draw() {
    start_band();
    const Augmented old = place(echo(block_.parameters, "#_old", "#"), {.row_names = Side::left});
    const EntryFormula moved =
        rule_.optimizer == Optimizer::lbfgs ? search_along(old) : descend(old);
    EntryFormula result = moved;
    if (rule_.l1 > 0 && block_.penalised) result = shrink(moved);
    const Augmented updated = block_.updated =
        add_recorded({"#_new", "#′", Tint::plain, true}, "new_parameters", result);
    updated.place_in(bands_[0], {.sign = "→", .lane = lane(2)});
    updated.list_in(pending_);
    end_step(tr("update"), caption_, {formula_});
    if (drawing_.run.average_weight > 0) add_average(updated);
    return bands_;
  }

 private:
  bool is_weight(size_t col) const { return col < block_.inputs.size(); }
  static std::string lane(size_t column) { return std::to_string(column); }

  void start_band() {
    bands_.emplace_back();
    column_ = 0;
  }

  Augmented place(const Augmented& grids, Item item = {}) {
    item.spacing = Spacing::apart;
    item.lane = lane(column_++);
    grids.place_in(bands_.back(), item);
    grids.list_in(pending_);
    return grids;
  }

  void end_step(const Text& title, const Text& caption, std::vector<Equation> formulas) {
    drawing_.add_step(block_.name, title, caption, std::exchange(pending_, {}),
                      std::move(formulas));
  }

  Augmented add_derived(const AugmentedStyle& look, const EntryFormula& formula) {
    return drawing_.add_augmented(block_, look,
                                  [&](size_t j, size_t i) { return derived(formula(j, i)); });
  }

  Augmented echo(const Augmented& source, const std::string& id, const std::string& symbol) {
    return add_derived({id, symbol, Tint::echo}, source);
  }

  double entry(const std::string& buffer, size_t j, size_t i) const {
    return block_.entry(drawing_.run.recording[buffer].data, j, i);
  }

  Augmented add_recorded(const AugmentedStyle& look, const std::string& buffer,
                         const EntryFormula& formula) {
    return drawing_.add_augmented(block_, look, [&](size_t j, size_t i) {
      return recorded(entry(buffer, j, i), formula(j, i));
    });
  }

  // A band for one buffer of the optimizer's state: before this step, and after it.
  Augmented update_state(const std::string& buffer, const std::string& id,
                         const std::string& letter,
                         const std::function<Formula(const Formula& old, const Formula& g)>& next) {
    start_band();
    const Augmented old = place(
        drawing_.add_augmented(block_, {id + "#", letter + "(#)"},
                               [&](size_t j, size_t i) { return given(entry(buffer, j, i)); }),
        {.row_names = Side::left});
    return place(add_recorded({id + "#_new", letter + "′(#)", Tint::blue}, "new_" + buffer,
                              [&](size_t j, size_t i) { return next(old(j, i), gradient_(j, i)); }),
                 {.sign = "→"});
  }

  Augmented average(const std::string& buffer, const std::string& id, const std::string& letter,
                    double decay) {
    return update_state(buffer, id, letter, [&](const Formula& old, const Formula& g) {
      return decay * old + (1 - decay) * (buffer == "squares" ? squared(g) : g);
    });
  }

  Augmented correct_bias(const Augmented& average, const std::string& id, const std::string& letter,
                         double decay) {
    return place(
        add_derived({id + "#_hat", letter + "(#)"},
                    [&](size_t j, size_t i) {
                      return average(j, i) / (1 - Formula(Op::power, {decay, settings_.step}));
                    }),
        {.sign = "→"});
  }

  void add_l2(const Augmented& old) {
    start_band();
    column_ = 1;
    const bool is_doubled =
        rule_.doubles_output_l2 && block_.dense.offset >= drawing_.run.network.output_offset();
    const Formula l2 = is_doubled ? 2 * settings_.l2 : settings_.l2;
    gradient_ = place(add_derived({"g#", "g(#)", Tint::orange}, [&](size_t j, size_t i) {
      return is_weight(i) ? gradient_(j, i) + l2 * old(j, i) : gradient_(j, i);
    }));
    end_step(tr("L2 regularization"),
             is_doubled
                 ? tr("L2 regularization adds 2λ₂ times each weight to its gradient. With the "
                      "factor 2, the two outputs are penalised as one logistic output would be.")
                 : tr("L2 regularization adds λ₂ times each weight to its gradient, which pulls it "
                      "towards 0. Biases are not penalised."),
             {eq("l2_gradient")});
  }

  Augmented add_decay(const Augmented& old) {
    start_band();
    const Augmented decayed =
        place(add_derived({"#_decayed", "#°"},
                          [&](size_t j, size_t i) {
                            return is_weight(i) ? old(j, i) * (1 - settings_.rate * settings_.decay)
                                                : old(j, i);
                          }),
              {.row_names = Side::left});
    end_step(
        tr("weight decay"),
        tr("Weight decay multiplies each weight by 1 − αλ, and the optimizer's step starts from "
           "there. Unlike L2 regularization, it is not added to the gradient. Biases do not "
           "decay."),
        {eq("weight_decay")});
    return decayed;
  }

  void add_average(const Augmented& updated) {
    start_band();
    const Augmented old = place(
        drawing_.add_augmented(block_, {"average_#", "avg(#)"},
                               [&](size_t j, size_t i) { return given(entry("average", j, i)); }),
        {.row_names = Side::left});
    const Formula& weight = settings_.average;
    place(add_recorded({"average_#_new", "avg′(#)", Tint::blue}, "new_average",
                       [&](size_t j, size_t i) {
                         return (1 - weight) * old(j, i) + weight * updated(j, i);
                       }),
          {.sign = "→"});
    end_step(
        tr("moving average"),
        tr("The moving average of the parameters moves the fraction ρ of the way to the new "
           "ones. Training goes on from the new parameters, but the saved model is the average, "
           "which has less of the batches' noise."),
        {eq("moving_average")});
  }

  EntryFormula descend(const Augmented& before) {
    gradient_ = place(echo(block_.gradients, "d#_echo", "∂L/∂#"));
    if (rule_.l2 > 0 && block_.penalised) add_l2(before);
    const Augmented old = rule_.weight_decay > 0 && block_.penalised ? add_decay(before) : before;
    Formula rate = settings_.rate;
    if (rule_.optimizer == Optimizer::sgd) {
      caption_ =
          tr("In gradient descent (SGD), each parameter moves against its gradient: new = old − α "
             "× gradient.");
      step_size_ = [=](size_t, size_t) { return rate; };
      return [=, g = gradient_](size_t j, size_t i) { return old(j, i) - rate * g(j, i); };
    }
    if (rule_.optimizer != Optimizer::momentum) return adapt(old);
    const double momentum = rule_.momentum;
    const Augmented move = update_state(
        "velocity", "move_", "Δ",
        [&](const Formula& last, const Formula& g) { return momentum * last - rate * g; });
    end_step(tr("momentum"),
             tr("The new velocity Δ′ keeps {0} of the last velocity Δ, and adds a "
                "step against the gradient: Δ′ = {0}Δ − α × gradient.",
                momentum),
             {eq("momentum")});
    step_size_ = [=](size_t, size_t) { return rate / (1 - momentum); };
    formula_ = rule_.nesterov ? eq("nesterov_update") : eq("momentum_update");
    if (!rule_.nesterov) {
      caption_ = tr("Each parameter moves by its velocity: new = old + Δ′.");
      return [=](size_t j, size_t i) { return old(j, i) + move(j, i); };
    }
    caption_ =
        tr("Nesterov momentum looks one step ahead: new = old + {0}Δ′ − α × gradient.", momentum);
    return [=, g = gradient_](size_t j, size_t i) {
      return old(j, i) + momentum * move(j, i) - rate * g(j, i);
    };
  }

  // AdaGrad, RMSProp and Adam divide the step by the root of a sum or average of squared gradients.
  EntryFormula adapt(const Augmented& old) {
    Augmented direction = gradient_;
    Augmented squares;
    formula_ = rule_.epsilon_in_root ? eq("adaptive_update_in_root") : eq("adaptive_update");
    caption_ =
        tr("Each parameter moves by α times its gradient, divided by the root of G′. So one with "
           "large gradients takes smaller steps. A tiny ε prevents division by 0.");
    if (rule_.optimizer == Optimizer::adagrad) {
      squares = update_state("squares", "G_", "G",
                             [](const Formula& sum, const Formula& g) { return sum + squared(g); });
      end_step(tr("squared gradients"),
               tr("AdaGrad's G adds up the squares of all the gradients so far."), {eq("adagrad")});
    } else if (rule_.optimizer == Optimizer::rmsprop) {
      squares = average("squares", "G_", "G", UpdateRule::rmsprop_decay);
      end_step(tr("squared gradients"),
               tr("RMSProp's G is a running average of the squared gradients."), {eq("rmsprop")});
    } else {
      direction =
          correct_bias(average("velocity", "m_", "m", rule_.momentum), "m_", "m̂", rule_.momentum);
      end_step(tr("average gradient"),
               tr("Adam's first moment m is a running average of the gradients. It began at 0, so "
                  "it is too small at first; dividing by 1 − {0}^t is the bias correction.",
                  rule_.momentum),
               {eq("first_moment"), eq("first_moment_corrected")});
      squares = correct_bias(average("squares", "v_", "v", rule_.adam_decay), "v_", "v̂",
                             rule_.adam_decay);
      end_step(tr("squared gradients"),
               tr("Adam's second moment v is a slower average of the "
                  "squared gradients, corrected in the same way."),
               {eq("second_moment"), eq("second_moment_corrected")});
      formula_ = rule_.epsilon_in_root ? eq("adam_update_in_root") : eq("adam_update");
      caption_ =
          tr("Each parameter moves by α times m̂, divided by the root of v̂: about α if its "
             "gradients agree, and less if they do not. A tiny ε prevents division by 0.");
    }
    const auto root = [squares, rule = rule_](size_t j, size_t i) {
      return rule.epsilon_in_root ? apply(Op::sqrt, squares(j, i) + rule.epsilon)
                                  : apply(Op::sqrt, squares(j, i)) + rule.epsilon;
    };
    step_size_ = [=, rate = settings_.rate](size_t j, size_t i) { return rate / root(j, i); };
    return [=, rate = settings_.rate](size_t j, size_t i) {
      return old(j, i) - rate * direction(j, i) / root(j, i);
    };
  }

  EntryFormula search_along(const Augmented& old) {
    const Augmented direction = place(drawing_.add_augmented(
        block_, {"direction_#", "d(#)", Tint::blue},
        [&](size_t j, size_t i) { return outside(entry("direction", j, i)); }));
    formula_ = eq("line_search");
    caption_ =
        tr("L-BFGS turns the gradient into a direction d, using how the gradient changed in "
           "its last ten steps, and searches along d for a good length α. The sheet leaves "
           "that work out. Then new = old + α × d.");
    return [=, length = settings_.rate](size_t j, size_t i) {
      return old(j, i) + length * direction(j, i);
    };
  }

  // L1's proximal step.
  EntryFormula shrink(const EntryFormula& moved) {
    start_band();
    column_ = 2;
    const Augmented before = place(add_derived({"#_moved", "u(#)"}, moved));
    end_step(tr("move"), caption_, {formula_});
    formula_ = eq("soft_threshold");
    caption_ =
        tr("L1 regularization now pulls each weight u towards 0, by as far as a constant gradient "
           "of λ₁ would move it, and stops at exactly 0. Biases are not penalised.");
    return [this, before](size_t j, size_t i) {
      if (!is_weight(i)) return before(j, i);
      const Formula pull = settings_.l1 * step_size_(j, i);
      return Formula(
          Op::if_positive,
          {before(j, i), {Op::max, {0, before(j, i) - pull}}, {Op::min, {0, before(j, i) + pull}}});
    };
  }

  Drawing& drawing_;
  BlockDrawing& block_;
  const UpdateRule& rule_;
  const Settings& settings_;
  std::vector<GridRef> pending_;  // for the next step
  std::vector<Band> bands_;
  size_t column_ = 0;
  Augmented gradient_;
  EntryFormula step_size_;  // how far a constant gradient of 1 would move an entry
  Text caption_;            // of the update itself
  Equation formula_ = eq("gradient_descent");
};

}  // namespace

void draw_update(Drawing& drawing) {
  Settings settings = add_settings(drawing);
  std::vector<Section>& sections = drawing.sheet.sections;
  sections.push_back({tr("The update"), {settings.band}});
  const bool wide = std::ranges::any_of(drawing.blocks, [](const BlockDrawing& block) {
    return block.inputs.size() > most_narrow_inputs;
  });
  for (BlockDrawing& block : drawing.blocks) {
    if (!block.has_gradients) continue;
    const bool is_first = !settings.grids.empty();
    const std::vector<Band> bands =
        BlockUpdate(drawing, block, settings, std::exchange(settings.grids, {})).draw();
    // A layer with workings of its own fills a screen, and a wide one would spread out the rest.
    if (bands.size() > 1 || wide) {
      if (!is_first) sections.emplace_back();
      sections.back().title = tr("{0} · {1}", block.name.title, tr("update"));
    }
    sections.back().bands.insert(sections.back().bands.end(), bands.begin(), bands.end());
  }
}

}  // namespace workings
