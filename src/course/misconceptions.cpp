// Each misconception rewrites the formulas of some grids. It finds them by their ids, which stay
// the same from release to release, since workbooks rely on them.
#include "course/misconceptions.h"

#include "base/strings.h"

namespace workings {
namespace {

using Rewritten = std::optional<Formula>;  // empty if the rule does not bear on the formula

// "W_new" for "part2_W1_new".
std::string role_of(const Grid& grid) {
  std::string_view id = grid.id;
  for (const std::string_view prefix : {"opening", "part", "training"}) {
    if (id.starts_with(prefix)) id.remove_prefix(id.find('_') + 1);
  }
  std::string role(id);
  std::erase_if(role, is_digit);
  // An expert's grids, such as z1e2_1, play the same roles as a layer's.
  return role.ends_with("e_") ? role.substr(0, role.size() - 2) : role;
}

bool reads(const Worksheet& sheet, const Formula& formula, std::string_view role) {
  return std::ranges::any_of(formula.cells(),
                             [&](CellId cell) { return role_of(sheet.grids[cell.grid]) == role; });
}

// Applies `change` to the outermost parts that it accepts.
Rewritten anywhere(const Formula& formula, FunctionRef<Rewritten(const Formula&)> change) {
  if (Rewritten whole = change(formula)) return whole;
  Rewritten result;
  for (size_t i = 0; i < formula.operands.size(); ++i) {
    const Rewritten part = anywhere(formula.operands[i], change);
    if (part && !result) result = formula;
    if (part) result->operands[i] = *part;
  }
  return result;
}

// Each cell of a grid with this role becomes a number.
Rewritten with_constant(const Worksheet& sheet, const Formula& formula, std::string_view role,
                        double number) {
  return anywhere(formula, [&](const Formula& part) {
    return part.op == Op::cell && reads(sheet, part, role) ? Rewritten(number) : std::nullopt;
  });
}

// Each use of this operation is replaced by one of its operands.
Rewritten skipping(const Formula& formula, Op op, size_t operand = 0) {
  return anywhere(formula, [&](const Formula& part) {
    return part.op == op && operand < part.operands.size() ? Rewritten(part.operands[operand])
                                                           : std::nullopt;
  });
}

struct WrongRule {
  const char* id;
  std::vector<std::string> roles;
  Text feedback;
  Rewritten (*rewrite)(const Worksheet&, const Formula&);
};

std::vector<WrongRule> network_rules() {
  return {
      {"error_sign",
       {"dz", "da"},
       tr("The error has the wrong sign: it is δ = ŷ − y, not y − ŷ. With the wrong sign, gradient "
          "descent would raise the loss."),
       [](const Worksheet& sheet, const Formula& f) {
         return reads(sheet, f, "y") ? Rewritten(-f) : std::nullopt;
       }},
      {"no_activation_derivative",
       {"dz"},
       tr("The activation's derivative was left out. The chain rule multiplies by φ′(z), which for "
          "ReLU is 0 wherever z is not positive."),
       [](const Worksheet& sheet, const Formula& f) {
         const bool applies = f.op == Op::multiply && reads(sheet, f.operands[0], "da");
         return applies ? Rewritten(f.operands[0]) : std::nullopt;
       }},
      {"no_bias",
       {"z", "score"},
       tr("The bias was left out. It is added to every weighted sum."),
       [](const Worksheet& sheet, const Formula& f) { return with_constant(sheet, f, "b", 0); }},
      {"no_relu",
       {"a"},
       tr("ReLU was not applied. It turns every negative sum into 0."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::max, 1); }},
      {"gradient_ascent",
       {"W_new", "b_new", "move_W_new", "move_b_new"},
       tr("The step goes along the gradient. Gradient descent subtracts α times the gradient."),
       [](const Worksheet& sheet, const Formula& f) {
         const bool applies = f.op == Op::subtract && reads(sheet, f.operands[1], "lr");
         return applies ? Rewritten(f.operands[0] + f.operands[1]) : std::nullopt;
       }},
      {"no_momentum",
       {"move_W_new", "move_b_new"},
       tr("The last velocity was left out. Momentum keeps most of it, and adds the new step."),
       [](const Worksheet&, const Formula& f) {
         return f.op == Op::subtract ? Rewritten(-f.operands[1]) : std::nullopt;
       }},
      {"no_mask_backward",
       {"da"},
       tr("The dropout mask was left out of the backward pass. A dropped neuron passes no "
          "gradient."),
       [](const Worksheet& sheet, const Formula& f) { return with_constant(sheet, f, "mask", 1); }},
      {"variance_for_deviation",
       {"normal"},
       tr("The division is by the variance. It should be by its square root, the standard "
          "deviation."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::sqrt); }},
      {"mean_pooling",
       {"pooled"},
       tr("The window was averaged. Max-pooling keeps its largest value."),
       [](const Worksheet&, const Formula& f) {
         return f.op == Op::max
                    ? Rewritten(sum_of(f.operands) / static_cast<double>(f.operands.size()))
                    : std::nullopt;
       }},
      {"flipped_filter",
       {"z"},
       tr("The filter was turned by 180°. A network's convolution lays it on the picture as it "
          "stands."),
       [](const Worksheet& sheet, const Formula& f) {
         return anywhere(f, [&](const Formula& part) {
           if (part.op != Op::cell || !reads(sheet, part, "filter")) return Rewritten();
           const auto [grid, index] = part.cell;
           return Rewritten(CellId{grid, sheet.grids[grid].cells.size() - 1 - index});
         });
       }},
      {"unweighted_experts",
       {"a"},
       tr("The experts' outputs were added as they are. Each is first multiplied by its gate "
          "probability."),
       [](const Worksheet& sheet, const Formula& f) { return with_constant(sheet, f, "pe", 1); }},
      {"unscaled_scores",
       {"scores"},
       tr("The dot products were not scaled. Attention divides them by the square root of d."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::divide); }},
  };
}

std::vector<WrongRule> other_rules() {
  return {
      {"no_label",
       {"signed", "w", "b"},
       tr("The label y was left out. It gives each term its sign."),
       [](const Worksheet& sheet, const Formula& f) {
         if (f.op != Op::if_positive) return with_constant(sheet, f, "y", 1);
         // A perceptron's test for a mistake stays as it is.
         const Rewritten update = with_constant(sheet, f.operands[2], "y", 1);
         return update ? Rewritten({f.op, {f.operands[0], f.operands[1], *update}}) : std::nullopt;
       }},
      {"always_updates",
       {"w", "b"},
       tr("The weights were changed after a correct answer. A perceptron learns only from its "
          "mistakes."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::if_positive, 2); }},
      {"no_root",
       {"distance"},
       tr("The square root was left out. This kernel uses the distance, not its square."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::sqrt); }},
      {"unweighted_children",
       {"after"},
       tr("The children's impurities were averaged equally. Each is weighted by its number of "
          "samples."),
       [](const Worksheet& sheet, const Formula& f) { return with_constant(sheet, f, "n", 1); }},
      {"purity_for_impurity",
       {"impurity"},
       tr("That is Σ p², the purity. The Gini impurity is 1 minus it."),
       [](const Worksheet&, const Formula& f) {
         return f.op == Op::subtract ? Rewritten(f.operands[1]) : std::nullopt;
       }},
      {"unsquared_distance",
       {"d"},
       tr("The differences were not squared. k-means uses the squared Euclidean distance."),
       [](const Worksheet&, const Formula& f) {
         return anywhere(f, [](const Formula& part) {
           return part.op == Op::power ? Rewritten({Op::max, {part.operands[0], -part.operands[0]}})
                                       : std::nullopt;
         });
       }},
      {"sum_for_mean",
       {"centres_new"},
       tr("The members were added up but not divided by their number. A centroid is their mean."),
       [](const Worksheet&, const Formula& f) { return skipping(f, Op::divide); }},
  };
}

}  // namespace

std::vector<Misconception> misconceptions_of(const Worksheet& sheet) {
  std::vector<Misconception> found;
  for (const std::vector<WrongRule>& rules : {network_rules(), other_rules()}) {
    for (const WrongRule& rule : rules) {
      Misconception own{rule.id, rule.feedback};
      for (size_t g = 0; g < sheet.grids.size(); ++g) {
        if (std::ranges::count(rule.roles, role_of(sheet.grids[g])) == 0) continue;
        for (CellId id{g}; id.index < sheet.grids[g].cells.size(); ++id.index) {
          const Rewritten wrong =
              sheet[id].is_question() ? rule.rewrite(sheet, *sheet[id].formula) : std::nullopt;
          if (wrong) own.formulas.emplace(id, *wrong);
        }
      }
      if (!own.formulas.empty()) found.push_back(std::move(own));
    }
  }
  return found;
}

}  // namespace workings
