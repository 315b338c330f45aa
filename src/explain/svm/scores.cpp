#include <algorithm>
#include <cmath>

#include "explain/svm/drawing.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_pairs_shown_in_full = 10;

// With many classes, only the winner's closest pairs are shown.
Axis choose_pairs(const SvmDrawing& drawing, const std::vector<ClassPair>& pairs) {
  if (pairs.size() == 1) return {};
  const std::vector<size_t>& classes = drawing.parts().classes;
  std::vector<double> closeness;
  for (size_t d = 0; const ClassPair pair : pairs) {
    const auto is_winner = [&](size_t c) {
      return static_cast<double>(classes[c]) == drawing.answers.values[0];
    };
    const double margin = std::abs(drawing.decisions[0][d++]);
    closeness.push_back(is_winner(pair.first) || is_winner(pair.second) ? -margin : -HUGE_VAL);
  }
  Axis axis = window_on(closeness, pairs.size() <= max_pairs_shown_in_full
                                       ? pairs.size()
                                       : std::min(usual_window, classes.size() - 1));
  for (const size_t d : axis.shown) {
    axis.names.push_back(
        tr("{0} vs {1}", drawing.class_name(pairs[d].first), drawing.class_name(pairs[d].second)));
  }
  return axis;
}

Axis choose_vectors(const SvmDrawing& drawing, const std::vector<ClassPair>& pairs) {
  const SvmParts& parts = drawing.parts();
  std::vector<double> weights(parts.size());
  for (size_t v = 0; v < parts.size(); ++v) {
    for (const size_t d : drawing.pairs.shown)
      weights[v] += std::abs(parts.coefficient(v, pairs[d]) * drawing.kernel_values[0][v]);
  }
  Axis axis = window_on(weights);
  for (const size_t v : axis.shown) {
    const std::string number = "#" + std::to_string(v + 1);
    axis.names.push_back(
        pairs.size() == 1 ? number
                          : tr("{0} · {1}", number, drawing.class_name(parts.vector_classes[v])));
  }
  return axis;
}

// The coefficients αy. With two classes, α and y are shown separately first.
GridRef draw_coefficients(SvmDrawing& drawing, const std::vector<ClassPair>& pairs) {
  Worksheet& sheet = drawing.sheet;
  const SvmParts& parts = drawing.parts();
  const auto weight = [&](size_t d, size_t v) {
    return drawing.sign * parts.coefficient(drawing.vectors[v], pairs[drawing.pairs[d]]);
  };
  if (!separates_classes(parts.type) || pairs.size() > 1) {
    return sheet.add(
        {"signed", tr("coefficients"), drawing.pairs, drawing.vectors, Tint::plain, true},
        [&](size_t d, size_t v) { return given(weight(d, v)); });
  }
  const auto label = [&](size_t v) {
    return parts.classes[parts.vector_classes[drawing.vectors[v]]] == 1 ? 1.0 : -1.0;
  };
  const GridRef a = sheet.add({"a", "a", {}, drawing.vectors, Tint::plain, true},
                              [&](size_t, size_t v) { return given(weight(0, v) * label(v)); });
  const GridRef y = sheet.add({"y", "y", {}, drawing.vectors, Tint::yellow},
                              [&](size_t, size_t v) { return given(label(v)); });
  const GridRef product = sheet.add({"signed", "a·y", {}, drawing.vectors},
                                    [&](size_t, size_t v) { return derived(a(0, v) * y(0, v)); });
  drawing.main.bands.push_back(
      {{Label{{tr("coefficient a")}}},
       {.content = a, .lane = "weights", .column_names = true, .headed = false}});
  drawing.main.bands.push_back(
      {{Label{{tr("label y")}}}, {.content = y, .lane = "weights", .headed = false}});
  sheet.steps.push_back({tr("Signed coefficients"),
                         tr("Multiply each vector's dual coefficient a by its label y, +1 or −1. A "
                            "vector with a = 0 has no effect; the others are the support vectors."),
                         {a, y, product},
                         {eq("svm_score")}});
  return product;
}

void draw_scores(SvmDrawing& drawing, const std::vector<ClassPair>& pairs) {
  Worksheet& sheet = drawing.sheet;
  const SvmParts& parts = drawing.parts();
  const GridRef weights = draw_coefficients(drawing, pairs);
  const GridRef bias = sheet.add(
      {"b", "b", drawing.pairs, {}, Tint::grey, true},
      [&](size_t d, size_t) { return given(drawing.sign * parts.biases[drawing.pairs[d]]); });
  Band band{{.content = weights,
             .lane = "weights",
             .row_names = Side::left,
             .column_names = sheet[weights].outlined},
            {.content = bias, .spacing = Spacing::touching, .lane = "bias"}};
  Step step{tr("Weighted sum"),
            tr("Multiply the row of coefficients by the column of K, term by term, add up, and add "
               "the bias b. This score is the value of the decision function."),
            {},
            {eq("svm_score")}};
  if (pairs.size() > 1)
    step.caption =
        tr("{0} Each one-vs-one pair of classes has its own row, which uses only those two "
           "classes' vectors.",
           step.caption);
  std::optional<GridRef> others;
  if (drawing.vectors.omitted() > 0) {
    others = sheet.add(
        other_terms_grid("score_other", drawing.vectors, drawing.pairs, drawing.samples.axis),
        [&](size_t d, size_t s) {
          return other_terms(drawing.vectors, [&](size_t v) {
            return drawing.sign * parts.coefficient(v, pairs[drawing.pairs[d]]) *
                   drawing.kernel_values[s][v];
          });
        });
    band.push_back({*others});
    step.grids.push_back(*others);
  }
  drawing.score = sheet.add({"score", tr("score"), drawing.pairs, drawing.samples.axis, Tint::blue},
                            [&](size_t d, size_t s) {
                              std::vector<Formula> terms;
                              for (size_t v = 0; v < drawing.vectors.size(); ++v)
                                terms.push_back(weights(d, v) * drawing.k[s](v));
                              terms.push_back(bias(d));
                              if (others) terms.push_back((*others)(d, s));
                              return recorded(drawing.sign * drawing.decisions[s][drawing.pairs[d]],
                                              sum_of(terms));
                            });
  band.push_back({.content = drawing.score, .lane = "x"});
  drawing.main.bands.push_back(band);
  step.grids.push_back(drawing.score);
  sheet.steps.push_back(step);
}

}  // namespace

Worksheet svm_sheet(const SvmSubject& subject, const Predictions& answers, const SheetStyle& style,
                    Worksheet earlier) {
  SvmDrawing drawing{subject, answers, std::move(earlier)};
  const SvmParts& parts = drawing.parts();
  const std::vector<ClassPair> pairs = one_vs_one_pairs(parts.coefficient_rows() + 1);
  if (parts.size() == 0)
    throw Error(tr("the model has no support vectors, so its score is always its bias"));
  if (pairs.size() > 1 && subject.rows.size() > 1)
    throw Error(tr("votes are shown for one input at a time"));
  for (const Row row : subject.rows) {
    drawing.kernel_values.push_back(subject.model.kernel_values(subject.features, row));
    subject.model.decide(subject.features, {&row, 1},
                         [&](size_t, std::span<const double> decisions) {
                           drawing.decisions.emplace_back(decisions.begin(), decisions.end());
                         });
  }
  if (parts.classes == std::vector<size_t>{0, 1}) drawing.sign = -1;
  drawing.samples = samples_of(subject.rows, false);
  drawing.pairs = choose_pairs(drawing, pairs);
  drawing.vectors = choose_vectors(drawing, pairs);
  drawing.main.title = tr("From kernel values to the answer");

  const std::vector<Section> workings = draw_kernel_values(drawing);
  draw_scores(drawing, pairs);
  std::vector<Section>& sections = drawing.sheet.sections;
  const auto place = std::ssize(sections);
  draw_answer(drawing);
  sections.insert(sections.begin() + place, workings.begin(), workings.end());
  sections.insert(sections.begin() + place, drawing.main);
  if (!style.gammas.empty()) draw_boundaries(drawing, style.gammas);
  return checked(std::move(drawing.sheet));
}

}  // namespace workings
