#include "explain/trees/path.h"

#include <functional>

#include "base/strings.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr size_t max_listed_levels = 4;
constexpr double yes = 0;
constexpr double no = 1;
constexpr double not_reached = 2;
constexpr size_t max_rerouted_leaves = 32;  // a spreadsheet limits the length of a formula

// The categories that go left. The row's `own` is listed first, since a long list is shortened.
Text left_levels(const Source& source, const SplitRule& rule, double own = NAN) {
  const std::vector<std::string>& levels = source.schema.ordinal_categories(rule.feature)->levels;
  std::vector<Text> left;
  for (size_t level = 0; level < levels.size(); ++level) {
    if (rule.levels.value()[level])
      left.insert(static_cast<double>(level) == own ? left.begin() : left.end(), levels[level]);
  }
  if (left.empty()) return tr("missing");
  if (left.size() > max_listed_levels) {
    left.resize(max_listed_levels);
    left.back() = "…";
  }
  return tr("{0}{1}{2}", "{", list_of(left, left.size()), "}");
}

Text words_of(const Source& source, const SplitRule& rule, double own) {
  return rule.levels ? left_levels(source, rule, own) : tr("any number");
}

Formula by_category(const Worksheet& sheet, const SplitRule& rule, size_t levels, const Formula& x,
                    const Formula& left, const Formula& right) {
  // The cell's choices are the levels, then "missing", and perhaps a category unseen in training.
  const std::vector<Text>& choices = *sheet[x.cell].choices;
  std::vector<Formula> operands{x};
  for (size_t choice = 0; choice < choices.size(); ++choice) {
    if (choice < levels ? (*rule.levels)[choice] : rule.missing_left) operands.emplace_back(choice);
  }
  operands.insert(operands.end(), {left, right});
  return {Op::if_among, operands};
}

Formula test_formula(const Worksheet& sheet, const SplitRule& rule, size_t levels, const Formula& x,
                     GridRef bound, FunctionRef<Formula(Formula)> guarded) {
  if (!rule.levels) {
    const Formula by_number = rule.threshold == SplitRule::any_number
                                  ? Formula(yes)
                                  : Formula(Op::if_positive, {x - bound(), no, yes});
    return {Op::if_missing, {x, guarded(rule.missing_left ? yes : no), guarded(by_number)}};
  }
  return guarded(by_category(sheet, rule, levels, x, yes, no));
}

// `left` or `right`, each written only once, as the rule decides.
Formula branch_formula(const Worksheet& sheet, const SplitRule& rule, size_t levels,
                       const Formula& x, const Formula& left, const Formula& right) {
  if (rule.levels) return by_category(sheet, rule, levels, x, left, right);
  if (rule.threshold == SplitRule::any_number)
    return rule.missing_left ? left : Formula(Op::if_missing, {x, right, left});
  const double beyond = rule.threshold + std::abs(rule.threshold) + 1;
  const Formula known(Op::if_missing, {x, rule.missing_left ? rule.threshold : beyond});
  return {Op::if_positive, {known - rule.threshold, right, left}};
}

}  // namespace

Text rule_text(const Source& source, const SplitRule& rule) {
  const Text name = feature_name(source, rule.feature);
  if (rule.levels) return tr("{0} ∈ {1}", name, left_levels(source, rule));
  if (rule.threshold == SplitRule::any_number) return tr("{0} is known", name);
  const auto as_float = static_cast<float>(rule.threshold);
  return tr("{0} ≤ {1}", name,
            long_number(as_float == rule.threshold ? as_written(as_float) : rule.threshold));
}

double leaf_output(const Tree& tree, uint32_t leaf, size_t output) {
  double sum = 0;
  for (const LeafValue& own : tree.values(leaf)) sum += own.output == output ? own.value : 0;
  return sum;
}

Formula DrawnPath::unless_rerouted(Formula value, size_t count, Formula otherwise) const {
  if (count == 0) return value;
  return {Op::if_equal,
          {answers[count - 1](), went_right[count - 1] ? no : yes, std::move(value),
           std::move(otherwise)}};
}

Formula follow_tree(const Worksheet& sheet, const PathView& view, const DrawnPath& path,
                    FunctionRef<std::optional<Formula>(uint32_t)> value) {
  const Tree& tree = view.tree;
  const std::function<Formula(uint32_t, size_t)> from = [&](uint32_t node, size_t depth) {
    if (const std::optional<Formula> own = value(node)) return *own;
    const bool is_on_path = depth < path.answers.size() && view.nodes[depth] == node;
    if (tree.is_leaf(node) || !(is_on_path || path.reroutes)) return stale();
    const Formula left = from(tree.left(node), depth + 1);
    const Formula right = from(tree.left(node) + 1, depth + 1);
    if (left.op == Op::stale && right.op == Op::stale) return stale();
    if (is_on_path) return Formula(Op::if_equal, {path.answers[depth](), yes, left, right});
    const SplitRule rule = tree.rule(node);
    return branch_formula(sheet, rule, view.source.schema.ordinal_level_count(rule.feature),
                          view.x(rule.feature), left, right);
  };
  return from(0, 0);
}

static GridRef add_leaf(Worksheet& sheet, const PathView& view, const DrawnPath& path,
                        const std::string& id) {
  return sheet.add({id, tr("leaf"), view.outputs, {}, Tint::plain, true}, [&](size_t position,
                                                                              size_t) {
    const auto output_of = [&](uint32_t node) {
      return leaf_output(view.tree, node, view.outputs[position]);
    };
    if (!path.reroutes) return given(output_of(view.nodes.back()));
    return looked_up(
        output_of(view.nodes.back()), follow_tree(sheet, view, path, [&](uint32_t node) {
          return view.tree.is_leaf(node) ? std::optional<Formula>(output_of(node)) : std::nullopt;
        }));
  });
}

DrawnPath draw_path(Worksheet& sheet, const PathView& view) {
  const auto& [source, tree, nodes, x, outputs, number, holds_proportions, leaf_caption] = view;
  const std::string suffix = number > 0 ? std::to_string(number) : "";
  const Text title = number > 0 ? tr("Tree {0}", number) : tr("The decision path");
  const auto step_title = [&](const Text& own) {
    return view.number > 0 ? tr("{0} · {1}", title, own) : own;
  };
  DrawnPath path;
  path.reroutes =
      tree.size() > 1 && tree.leaves() <= max_rerouted_leaves && sheet[x].rows.omitted() == 0;
  std::vector answers{tr("yes"), tr("no")};
  if (path.reroutes) answers.emplace_back("–");
  const Choices words = choices_of(answers);
  std::vector<Band> bands;
  for (size_t q = 0; q + 1 < nodes.size(); ++q) {
    const SplitRule rule = tree.rule(nodes[q]);
    const Formula cell = x(sheet[x].rows.find(rule.feature).value());
    const size_t levels = source.schema.ordinal_level_count(rule.feature);
    const std::string id = (number > 0 ? suffix + "_" : "") + std::to_string(q + 1);
    const GridRef value =
        sheet.add({"value" + id, tr("value"), {}, {}, Tint::echo}, [&](size_t, size_t) {
          return Cell{Origin::derived, 0, cell, sheet[cell.cell].choices};
        });
    const Axis tested{.names = {feature_name(source, rule.feature)}};
    const GridRef bound = sheet.add(
        {"threshold" + id, tr("threshold"), tested, {}, Tint::plain, true}, [&](size_t, size_t) {
          if (!rule.levels && rule.threshold != SplitRule::any_number) return given(rule.threshold);
          return Cell{.origin = Origin::constant,
                      .choices = choices_of({words_of(view.source, rule, sheet[cell.cell].value)})};
        });
    const bool right = nodes[q + 1] != tree.left(nodes[q]);
    const GridRef answer = sheet.add_cell(
        {"answer" + id, tr("answer {0}", q + 1), {}, {}, Tint::green},
        recorded(right ? no : yes,
                 test_formula(sheet, rule, levels, cell, bound,
                              [&](Formula own) {
                                return path.unless_rerouted(std::move(own), q,
                                                            path.reroutes ? not_reached : stale());
                              }),
                 words));
    path.answers.push_back(answer);
    path.went_right.push_back(right);
    bands.push_back(
        {{.content = Label{{feature_name(source, rule.feature)}}, .lane = "name"},
         {.content = value, .lane = "value", .headed = q == 0},
         {.content = bound, .sign = rule.levels ? "∈" : "≤", .lane = "bound", .headed = q == 0},
         {.content = answer, .sign = "?", .lane = "answer", .headed = false},
         {Label{{tr("{0:sample|samples}", tree.rows(nodes[q + 1]))}}}});
    Text caption = tr(
        "{0}? Yes goes left, and no goes right. Of the {1} training samples in this node, {2} went "
        "the same way as this one.",
        rule_text(source, rule), tree.rows(nodes[q]), tree.rows(nodes[q + 1]));
    const double seen = sheet[cell.cell].value;
    if (rule.levels ? seen >= static_cast<double>(levels) : std::isnan(seen))
      caption =
          tr("{0} A missing value or an unseen category goes to the side that was best in "
             "training, or else to the larger side.",
             caption);
    sheet.steps.push_back({step_title(tr("Split {0}", q + 1)), caption, {value, bound, answer}});
    sheet.steps.back().formulas = {rule.levels ? eq("category_test") : eq("threshold_test")};
  }
  path.leaf = add_leaf(sheet, view, path, "leaf" + suffix);
  bands.push_back({{.content = path.leaf, .lane = "value", .row_names = Side::left}});
  if (tree.size() > 1) bands.insert(bands.begin(), floating(path_picture(sheet, view, path)));
  sheet.sections.push_back({title, bands});
  sheet.steps.push_back(
      {step_title(tr("The leaf")), leaf_caption, {path.leaf}, {eq("leaf_value")}});
  return path;
}

}  // namespace workings
