#include "explain/trees/path.h"

#include "base/strings.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr size_t max_listed_levels = 4;
constexpr double yes = 0;
constexpr double no = 1;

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

Formula test_formula(const Worksheet& sheet, const SplitRule& rule, size_t levels, const Formula& x,
                     GridRef bound, FunctionRef<Formula(Formula)> guarded) {
  if (!rule.levels) {
    const Formula by_number = rule.threshold == SplitRule::any_number
                                  ? Formula(yes)
                                  : Formula(Op::if_positive, {x - bound(), no, yes});
    return {Op::if_missing, {x, guarded(rule.missing_left ? yes : no), guarded(by_number)}};
  }
  // The cell's choices are the levels, then "missing", and perhaps a category unseen in training.
  const std::vector<Text>& choices = *sheet[x.cell].choices;
  std::vector<Formula> operands{x};
  for (size_t choice = 0; choice < choices.size(); ++choice) {
    if (choice < levels ? (*rule.levels)[choice] : rule.missing_left) operands.emplace_back(choice);
  }
  operands.insert(operands.end(), {yes, no});
  return guarded({Op::if_among, operands});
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

Formula DrawnPath::unless_rerouted(Formula value, size_t count) const {
  if (count == 0) return value;
  return {Op::if_equal,
          {answers[count - 1](), went_right[count - 1] ? no : yes, std::move(value), stale()}};
}

DrawnPath draw_path(Worksheet& sheet, const PathView& view) {
  const auto& [source, tree, nodes, x, outputs, number, holds_proportions, leaf_caption] = view;
  const std::string suffix = number > 0 ? std::to_string(number) : "";
  const Text title = number > 0 ? tr("Tree {0}", number) : tr("The decision path");
  const auto step_title = [&](const Text& own) {
    return view.number > 0 ? tr("{0} · {1}", title, own) : own;
  };
  const Choices words = choices_of({tr("yes"), tr("no")});
  DrawnPath path;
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
                              [&](Formula own) { return path.unless_rerouted(std::move(own), q); }),
                 words));
    path.answers.push_back(answer);
    path.went_right.push_back(right);
    bands.push_back(
        {{.content = Label{{feature_name(source, rule.feature)}}, .lane = "name"},
         {.content = value, .lane = "value", .headed = q == 0},
         {.content = bound, .sign = rule.levels ? "∈" : "≤", .lane = "bound", .headed = q == 0},
         {.content = answer, .sign = "?", .lane = "answer", .headed = false},
         {Label{{tr("{0:row|rows}", tree.rows(nodes[q + 1]))}}}});
    Text caption =
        tr("{0}? Yes goes left, and no goes right. Of the {1} training rows in this node, {2} went "
           "the same way as this row.",
           rule_text(source, rule), tree.rows(nodes[q]), tree.rows(nodes[q + 1]));
    const double seen = sheet[cell.cell].value;
    if (rule.levels ? seen >= static_cast<double>(levels) : std::isnan(seen))
      caption =
          tr("{0} A missing value or an unseen category goes to the side that was best in "
             "training, or else to the larger side.",
             caption);
    sheet.steps.push_back({step_title(tr("Split {0}", q + 1)), caption, {value, bound, answer}});
  }
  path.leaf = sheet.add(
      {"leaf" + suffix, tr("leaf"), outputs, {}, Tint::plain, true}, [&](size_t position, size_t) {
        return given(leaf_output(view.tree, view.nodes.back(), view.outputs[position]));
      });
  bands.push_back({{.content = path.leaf, .lane = "value", .row_names = Side::left}});
  if (tree.size() > 1) bands.insert(bands.begin(), {{tree_picture(view, path), Spacing::apart}});
  sheet.sections.push_back({title, bands});
  sheet.steps.push_back({step_title(tr("The leaf")), leaf_caption, {path.leaf}});
  return path;
}

}  // namespace workings
