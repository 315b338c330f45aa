#include <algorithm>
#include <set>

#include "explain/svm/drawing.h"
#include "sheet/window.h"

namespace workings {
namespace {

GridRef add_prediction(SvmDrawing& drawing, Worksheet::CellMaker make) {
  return drawing.sheet.add({"prediction", tr("prediction"), {}, drawing.samples.axis, Tint::green},
                           make);
}

// Each shown duel's chance for its first side.
GridRef draw_chances(SvmDrawing& drawing, const Text& symbol) {
  const GridRef chances = drawing.sheet.add(
      {"chance", symbol, drawing.duels, drawing.samples.axis}, [&](size_t d, size_t s) {
        const Sigmoid sigmoid = drawing.parts().sigmoids[drawing.duels[d]];
        const double decision = drawing.decisions[s][drawing.duels[d]];
        const Formula z = drawing.sign * sigmoid.a * drawing.score(d, s) + sigmoid.b;
        const bool far = sigmoid.a * decision + sigmoid.b > 30;
        return recorded(sigmoid(decision), far ? apply(Op::exp, -z) / (1 + apply(Op::exp, -z))
                                               : 1 / (1 + apply(Op::exp, z)));
      });
  drawing.main.bands.back().push_back({.content = chances, .sign = "→"});
  drawing.sheet.steps.push_back({tr("From score to probability"),
                                 tr("A sigmoid, fitted to the scores of rows that the solver did "
                                    "not see, turns a score into a probability."),
                                 {chances}});
  return chances;
}

Text answer_caption(const SvmDrawing& drawing) {
  if (is_regression(drawing.parts().type))
    return tr("The score is the answer, once any scaling of the target is undone.");
  if (drawing.parts().type == SvmType::one_class)
    return tr("A positive score means that the row is normal (1), and any other an outlier (-1).");
  return drawing.subject.model.gives_probabilities() ? tr("The prediction is the likeliest class.")
                                                     : sign_caption(drawing.target());
}

void draw_one_decision(SvmDrawing& drawing) {
  const Target& target = drawing.target();
  const std::vector<size_t>& sides = drawing.parts().classes;
  std::optional<GridRef> chance;
  if (drawing.subject.model.gives_probabilities())
    chance = draw_chances(drawing, tr("P({0})", drawing.side_name(0)));
  const Choices names = class_choices(target);
  const GridRef answer = add_prediction(drawing, [&](size_t, size_t s) {
    const Formula score = drawing.score(0, s);
    const double value = drawing.answers.values[s];
    if (sides.empty()) {
      return recorded(value, target.scaling == Scaling{}
                                 ? score
                                 : score * target.scaling.spread + target.scaling.centre);
    }
    const auto first = static_cast<double>(sides[0]);
    const auto second = static_cast<double>(sides[1]);
    if (chance)
      return recorded(value, {Op::if_positive, {0.5 - (*chance)(0, s), second, first}}, names);
    return recorded(value, {Op::if_positive, {drawing.sign > 0 ? score : -score, first, second}},
                    names);
  });
  drawing.main.bands.back().push_back({.content = answer, .sign = "→"});
  drawing.sheet.steps.push_back({tr("The answer"), answer_caption(drawing), {answer}});
}

GridRef draw_votes(SvmDrawing& drawing, const Axis& sides, const std::vector<Duel>& duels,
                   Section& section) {
  Worksheet& sheet = drawing.sheet;
  const GridRef scores = sheet.add_echo(drawing.score, "score_echo");
  const GridRef wins =
      sheet.add({"wins", tr("vote"), drawing.duels, sides}, [&](size_t d, size_t c) {
        const Duel duel = duels[drawing.duels[d]];
        if (sides[c] != duel.first && sides[c] != duel.second) return Cell{};
        const double first = sides[c] == duel.first ? 1 : 0;
        return derived({Op::if_positive, {scores(d), first, 1 - first}});
      });
  section.bands.push_back(
      {{.content = scores, .row_names = Side::left},
       {.content = wins, .sign = "→", .lane = "classes", .column_names = true}});
  Step step{tr("Votes"),
            tr("A positive score is a vote for the first class of its pair, and any other for the "
               "second."),
            {scores, wins}};
  std::optional<GridRef> others;
  if (drawing.duels.omitted() > 0) {
    others =
        sheet.add(other_terms_grid("votes_other", drawing.duels, {}, sides), [&](size_t, size_t c) {
          return other_terms(drawing.duels, [&](size_t d) {
            return (drawing.decisions[0][d] > 0 ? duels[d].first : duels[d].second) == sides[c]
                       ? 1.0
                       : 0.0;
          });
        });
    section.bands.push_back({{Label{{tr("other {0:pair|pairs}", drawing.duels.omitted())}}},
                             {.content = *others, .lane = "classes", .headed = false}});
    step.grids.push_back(*others);
  }
  const std::vector<size_t> counts = drawing.subject.model.votes(drawing.decisions[0]);
  const GridRef votes =
      sheet.add({"votes", tr("votes"), {}, sides, Tint::blue}, [&](size_t, size_t c) {
        std::vector<Formula> terms;
        for (size_t d = 0; d < drawing.duels.size(); ++d) {
          if (sheet[wins(d, c).cell].origin != Origin::absent) terms.push_back(wins(d, c));
        }
        if (others) terms.push_back((*others)(0, c));
        return recorded(static_cast<double>(counts[sides[c]]), sum_of(terms));
      });
  step.grids.push_back(votes);
  sheet.steps.push_back(step);
  return votes;
}

GridRef draw_probabilities(SvmDrawing& drawing, const Axis& sides) {
  draw_chances(drawing, tr("P(first)"));
  const std::vector<double> coupled = drawing.subject.model.probabilities(drawing.decisions[0]);
  const GridRef grid = drawing.sheet.add(
      {"probabilities", tr("probability"), {}, sides, Tint::blue}, [&](size_t, size_t c) {
        return Cell{Origin::outside, coupled[sides[c]]};
      });
  drawing.sheet.steps.push_back({tr("Coupling"),
                                 tr("A small iteration, which the sheet leaves out, finds the "
                                    "class probabilities that agree best with those of the pairs."),
                                 {grid}});
  return grid;
}

void draw_contest(SvmDrawing& drawing) {
  const std::vector<size_t>& classes = drawing.parts().classes;
  const std::vector<Duel> duels = duels_among(classes.size());
  std::set<size_t> involved;
  for (const size_t d : drawing.duels.shown) involved.insert({duels[d].first, duels[d].second});
  Axis sides{{involved.begin(), involved.end()}, classes.size()};
  for (const size_t side : sides.shown) sides.names.push_back(drawing.side_name(side));

  Section section{tr("Between the classes")};
  const bool probable = drawing.subject.model.gives_probabilities();
  const GridRef merits =
      probable ? draw_probabilities(drawing, sides) : draw_votes(drawing, sides, duels, section);
  const GridRef answer = add_prediction(drawing, [&](size_t, size_t) {
    std::vector<Formula> cells;
    for (size_t c = 0; c < sides.size(); ++c) cells.push_back(merits(0, c));
    const auto winner = std::ranges::find(sides.shown, drawing.answers.values[0], [&](size_t side) {
      return static_cast<double>(classes[side]);
    });
    return recorded(static_cast<double>(winner - sides.shown.begin()), {Op::arg_max, cells},
                    choices_of(sides.names));
  });
  section.bands.push_back({{.content = merits, .lane = "classes", .column_names = probable},
                           {.content = answer, .sign = "→"}});
  drawing.sheet.sections.push_back(section);
  drawing.sheet.steps.push_back(
      {tr("The answer"),
       probable ? tr("The prediction is the likeliest class.")
                : tr("The class with the most votes wins; of equals, the first."),
       {answer}});
}

}  // namespace

void draw_answer(SvmDrawing& drawing) {
  if (drawing.duels.total == 1) return draw_one_decision(drawing);
  draw_contest(drawing);
}

}  // namespace workings
