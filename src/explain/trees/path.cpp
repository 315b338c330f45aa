#include "explain/trees/path.h"

#include "base/strings.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr size_t most_listed_levels = 4;
constexpr double yes = 0;
constexpr double no = 1;

// The row's `own` level comes first, since a long list is cut short.
Text left_levels(const Source& source, const Question& question, double own = NAN) {
  const std::vector<std::string>& levels = source.schema.inputs[question.feature].levels;
  std::vector<Text> left;
  for (size_t level = 0; level < levels.size(); ++level) {
    if (question.levels.value()[level])
      left.insert(static_cast<double>(level) == own ? left.begin() : left.end(), levels[level]);
  }
  if (left.empty()) return tr("missing");
  if (left.size() > most_listed_levels) {
    left.resize(most_listed_levels);
    left.back() = "…";
  }
  return tr("{0}{1}{2}", "{", list_of(left, left.size()), "}");
}

Text words_of(const Source& source, const Question& question, double own) {
  return question.levels ? left_levels(source, question, own) : tr("any number");
}

Formula ask(const Worksheet& sheet, const Question& question, size_t levels, const Formula& x,
            GridRef bound, FunctionRef<Formula(Formula)> guarded) {
  if (!question.levels) {
    const Formula by_number = question.threshold == Question::any_number
                                  ? Formula(yes)
                                  : Formula(Op::if_positive, {x - bound(), no, yes});
    return {Op::if_missing, {x, guarded(question.missing_left ? yes : no), guarded(by_number)}};
  }
  // After the levels come "missing", and perhaps a category that training never saw.
  const std::vector<Text>& choices = *sheet[x.cell].choices;
  std::vector<Formula> operands{x};
  for (size_t choice = 0; choice < choices.size(); ++choice) {
    if (choice < levels ? (*question.levels)[choice] : question.missing_left)
      operands.emplace_back(choice);
  }
  operands.insert(operands.end(), {yes, no});
  return guarded({Op::if_among, operands});
}

}  // namespace

Text question_text(const Source& source, const Question& question) {
  const Text name = input_name(source, question.feature);
  if (question.levels) return tr("{0} ∈ {1}", name, left_levels(source, question));
  if (question.threshold == Question::any_number) return tr("{0} is known", name);
  const auto as_float = static_cast<float>(question.threshold);
  return tr(
      "{0} ≤ {1}", name,
      long_number(as_float == question.threshold ? as_written(as_float) : question.threshold));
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
  const auto& [source, tree, nodes, x, outputs, number, holds_shares, leaf_caption] = view;
  const std::string suffix = number > 0 ? std::to_string(number) : "";
  const Text title = number > 0 ? tr("Tree {0}", number) : tr("Down the tree");
  const auto step_title = [&](const Text& own) {
    return view.number > 0 ? tr("{0} · {1}", title, own) : own;
  };
  const Choices words = choices_of({tr("yes"), tr("no")});
  DrawnPath path;
  std::vector<Band> bands;
  for (size_t q = 0; q + 1 < nodes.size(); ++q) {
    const Question question = tree.question(nodes[q]);
    const Formula cell = x(sheet[x].rows.find(question.feature).value());
    const size_t levels = source.schema.level_count(question.feature);
    const std::string id = (number > 0 ? suffix + "_" : "") + std::to_string(q + 1);
    const GridRef value =
        sheet.add({"value" + id, tr("value"), {}, {}, Tint::echo}, [&](size_t, size_t) {
          return Cell{Origin::derived, 0, cell, sheet[cell.cell].choices};
        });
    const Axis asked{.names = {input_name(source, question.feature)}};
    const GridRef bound = sheet.add(
        {"threshold" + id, tr("threshold"), asked, {}, Tint::plain, true}, [&](size_t, size_t) {
          if (!question.levels && question.threshold != Question::any_number)
            return given(question.threshold);
          return Cell{
              .origin = Origin::constant,
              .choices = choices_of({words_of(view.source, question, sheet[cell.cell].value)})};
        });
    const bool right = nodes[q + 1] != tree.left(nodes[q]);
    const GridRef answer = sheet.add_cell(
        {"answer" + id, tr("answer {0}", q + 1), {}, {}, Tint::green},
        recorded(right ? no : yes,
                 ask(sheet, question, levels, cell, bound,
                     [&](Formula own) { return path.unless_rerouted(std::move(own), q); }),
                 words));
    path.answers.push_back(answer);
    path.went_right.push_back(right);
    bands.push_back(
        {{.content = Label{{input_name(source, question.feature)}}, .lane = "name"},
         {.content = value, .lane = "value", .headed = q == 0},
         {.content = bound, .sign = question.levels ? "∈" : "≤", .lane = "bound", .headed = q == 0},
         {.content = answer, .sign = "?", .lane = "answer", .headed = false},
         {Label{{tr("{0:row|rows}", tree.rows(nodes[q + 1]))}}}});
    Text caption =
        tr("{0}? Yes goes left, and no right. Of the {1} training rows that came here, {2} "
           "answered as this one does.",
           question_text(source, question), tree.rows(nodes[q]), tree.rows(nodes[q + 1]));
    const double seen = sheet[cell.cell].value;
    if (question.levels ? seen >= static_cast<double>(levels) : std::isnan(seen))
      caption =
          tr("{0} A missing or unknown cell goes the way that did best in training, or that most "
             "rows took.",
             caption);
    sheet.steps.push_back({step_title(tr("Question {0}", q + 1)), caption, {value, bound, answer}});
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
