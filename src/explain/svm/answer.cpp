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

// Platt scaling: each shown pair's probability of its first class.
GridRef draw_platt_scaling(SvmDrawing& drawing, const Text& symbol) {
  const GridRef probabilities = drawing.sheet.add(
      {"chance", symbol, drawing.pairs, drawing.samples.axis}, [&](size_t d, size_t s) {
        const PlattSigmoid sigmoid = drawing.parts().sigmoids[drawing.pairs[d]];
        const double decision = drawing.decisions[s][drawing.pairs[d]];
        const Formula z = drawing.sign * sigmoid.a * drawing.score(d, s) + sigmoid.b;
        const bool far = sigmoid.a * decision + sigmoid.b > 30;
        return recorded(sigmoid(decision), far ? apply(Op::exp, -z) / (1 + apply(Op::exp, -z))
                                               : 1 / (1 + apply(Op::exp, z)));
      });
  drawing.main.bands.back().push_back({.content = probabilities, .sign = "→"});
  drawing.sheet.steps.push_back({tr("From score to probability"),
                                 tr("Platt scaling turns a score into a probability, with a "
                                    "sigmoid that was fitted to cross-validated scores."),
                                 {probabilities},
                                 {eq("platt_scaling")}});
  return probabilities;
}

Text answer_caption(const SvmDrawing& drawing) {
  if (is_regression(drawing.parts().type))
    return tr("The score is the prediction, once any scaling of the target is undone.");
  if (drawing.parts().type == SvmType::one_class)
    return tr(
        "A positive score means that the row is an inlier (1); otherwise it is an outlier (-1).");
  return drawing.subject.model.gives_probabilities() ? tr("The prediction is the likeliest class.")
                                                     : sign_caption(drawing.target());
}

void draw_one_decision(SvmDrawing& drawing) {
  const Target& target = drawing.target();
  const std::vector<size_t>& classes = drawing.parts().classes;
  std::optional<GridRef> probability;
  if (drawing.subject.model.gives_probabilities())
    probability = draw_platt_scaling(drawing, tr("P({0})", drawing.class_name(0)));
  const Choices names = class_choices(target);
  const GridRef answer = add_prediction(drawing, [&](size_t, size_t s) {
    const Formula score = drawing.score(0, s);
    const double value = drawing.answers.values[s];
    if (classes.empty()) {
      return recorded(value, target.scaling == Scaling{}
                                 ? score
                                 : score * target.scaling.spread + target.scaling.centre);
    }
    const auto first = static_cast<double>(classes[0]);
    const auto second = static_cast<double>(classes[1]);
    if (probability)
      return recorded(value, {Op::if_positive, {0.5 - (*probability)(0, s), second, first}}, names);
    return recorded(value, {Op::if_positive, {drawing.sign > 0 ? score : -score, first, second}},
                    names);
  });
  drawing.main.bands.back().push_back({.content = answer, .sign = "→"});
  drawing.sheet.steps.push_back({tr("The answer"), answer_caption(drawing), {answer}});
  if (!classes.empty() && !probability) drawing.sheet.steps.back().formulas = {eq("svm_sign")};
}

GridRef draw_votes(SvmDrawing& drawing, const Axis& shown_classes,
                   const std::vector<ClassPair>& pairs, Section& section) {
  Worksheet& sheet = drawing.sheet;
  const GridRef scores = sheet.add_echo(drawing.score, "score_echo");
  const GridRef wins =
      sheet.add({"wins", tr("vote"), drawing.pairs, shown_classes}, [&](size_t d, size_t c) {
        const ClassPair pair = pairs[drawing.pairs[d]];
        if (shown_classes[c] != pair.first && shown_classes[c] != pair.second) return Cell{};
        const double first = shown_classes[c] == pair.first ? 1 : 0;
        return derived({Op::if_positive, {scores(d), first, 1 - first}});
      });
  section.bands.push_back(
      {{.content = scores, .row_names = Side::left},
       {.content = wins, .sign = "→", .lane = "classes", .column_names = true}});
  Step step{tr("Votes"),
            tr("In one-vs-one voting, a positive score is a vote for the first class of its pair, "
               "and any other score for the second."),
            {scores, wins}};
  std::optional<GridRef> others;
  if (drawing.pairs.omitted() > 0) {
    others = sheet.add(
        other_terms_grid("votes_other", drawing.pairs, {}, shown_classes), [&](size_t, size_t c) {
          return other_terms(drawing.pairs, [&](size_t d) {
            return (drawing.decisions[0][d] > 0 ? pairs[d].first : pairs[d].second) ==
                           shown_classes[c]
                       ? 1.0
                       : 0.0;
          });
        });
    section.bands.push_back({{Label{{tr("other {0:pair|pairs}", drawing.pairs.omitted())}}},
                             {.content = *others, .lane = "classes", .headed = false}});
    step.grids.push_back(*others);
  }
  const std::vector<size_t> counts = drawing.subject.model.votes(drawing.decisions[0]);
  const GridRef votes =
      sheet.add({"votes", tr("votes"), {}, shown_classes, Tint::blue}, [&](size_t, size_t c) {
        std::vector<Formula> terms;
        for (size_t d = 0; d < drawing.pairs.size(); ++d) {
          if (sheet[wins(d, c).cell].origin != Origin::absent) terms.push_back(wins(d, c));
        }
        if (others) terms.push_back((*others)(0, c));
        return recorded(static_cast<double>(counts[shown_classes[c]]), sum_of(terms));
      });
  step.grids.push_back(votes);
  sheet.steps.push_back(step);
  return votes;
}

GridRef draw_probabilities(SvmDrawing& drawing, const Axis& shown_classes) {
  draw_platt_scaling(drawing, tr("P(first)"));
  const std::vector<double> coupled = drawing.subject.model.probabilities(drawing.decisions[0]);
  const GridRef grid = drawing.sheet.add(
      {"probabilities", tr("probability"), {}, shown_classes, Tint::blue}, [&](size_t, size_t c) {
        return Cell{Origin::outside, coupled[shown_classes[c]]};
      });
  drawing.sheet.steps.push_back(
      {tr("Pairwise coupling"),
       tr("An iterative method, not shown here, finds the class probabilities that agree best with "
          "the pairwise probabilities."),
       {grid}});
  return grid;
}

void draw_one_vs_one(SvmDrawing& drawing) {
  const std::vector<size_t>& classes = drawing.parts().classes;
  const std::vector<ClassPair> pairs = one_vs_one_pairs(classes.size());
  std::set<size_t> involved;
  for (const size_t d : drawing.pairs.shown) involved.insert({pairs[d].first, pairs[d].second});
  Axis shown_classes{{involved.begin(), involved.end()}, classes.size()};
  for (const size_t position : shown_classes.shown)
    shown_classes.names.push_back(drawing.class_name(position));

  Section section{tr("One-vs-one")};
  const bool has_probabilities = drawing.subject.model.gives_probabilities();
  const GridRef totals = has_probabilities ? draw_probabilities(drawing, shown_classes)
                                           : draw_votes(drawing, shown_classes, pairs, section);
  const GridRef answer = add_prediction(drawing, [&](size_t, size_t) {
    std::vector<Formula> cells;
    for (size_t c = 0; c < shown_classes.size(); ++c) cells.push_back(totals(0, c));
    const auto winner =
        std::ranges::find(shown_classes.shown, drawing.answers.values[0],
                          [&](size_t position) { return static_cast<double>(classes[position]); });
    return recorded(static_cast<double>(winner - shown_classes.shown.begin()), {Op::arg_max, cells},
                    choices_of(shown_classes.names));
  });
  section.bands.push_back(
      {{.content = totals, .lane = "classes", .column_names = has_probabilities},
       {.content = answer, .sign = "→"}});
  drawing.sheet.sections.push_back(section);
  drawing.sheet.steps.push_back(
      {tr("The answer"),
       has_probabilities ? tr("The prediction is the likeliest class.")
                         : tr("The class with the most votes wins. A tie goes to the first."),
       {answer}});
}

}  // namespace

void draw_answer(SvmDrawing& drawing) {
  if (drawing.pairs.total == 1) return draw_one_decision(drawing);
  draw_one_vs_one(drawing);
}

}  // namespace workings
