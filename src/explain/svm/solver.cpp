#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "explain/svm/kernel_formulas.h"
#include "explain/svm/sheet.h"
#include "sheet/chart.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_listed_vectors = 8;

// The working set's features, and its 2 × 2 kernel matrix.
GridRef draw_working_set(Worksheet& sheet, const Source& source, const TrainingSet& set,
                         const SolverReplay& replay, const Samples& working_set) {
  const SvmParts& parts = replay.fit.model->parts();
  const Matrix values = features_of(set.examples.features, working_set.rows);
  std::vector<double> importance(values.cols());
  for (size_t k = 0; k < importance.size(); ++k)
    importance[k] = std::abs(values(0, k) - values(1, k));
  const Axis features = window_on_features(source, importance);
  const GridRef x = add_features(sheet, source, working_set, features, values.view());
  Step choice{tr("The working set"),
              tr("SMO optimizes two dual coefficients at a time, called the working set. The first "
                 "is the one with the largest gradient among those that can increase. The second "
                 "is the one whose decrease then improves the objective most."),
              {x},
              {eq("svm_dual")}};
  if (parts.classes.size() > 2) {
    const ClassPair pair = one_vs_one_pairs(parts.classes.size())[replay.pair];
    const std::vector<std::string>& names = source.schema.target.classes;
    choice.caption =
        tr("{0} Here it separates {1} from {2}.", choice.caption,
           quote(names[parts.classes[pair.first]]), quote(names[parts.classes[pair.second]]));
  }
  Band top;
  const KernelCells cells(sheet, parts.kernel, top, choice);
  sheet.steps.push_back(choice);
  top.push_back({.content = x,
                 .spacing = Spacing::apart,
                 .lane = "x",
                 .row_names = Side::left,
                 .column_names = true});

  const GridRef rows = sheet.add_echo(x, "x_rows", true);
  Band band{{.content = rows, .row_names = Side::left}};
  Step step{tr("Kernel values"), cells.caption(), {rows}, {cells.equation()}};
  std::optional<GridRef> others;
  if (features.omitted() > 0) {
    others =
        sheet.add(other_terms_grid("K_other", features, working_set.axis, working_set.axis),
                  [&](size_t a, size_t b) {
                    return cells.other_terms(features, values.view().row(a), values.view().row(b));
                  });
    band.push_back({*others});
    step.grids.push_back(*others);
  }
  const GridRef k = sheet.add(
      {"K", "K", working_set.axis, working_set.axis, Tint::green}, [&](size_t a, size_t b) {
        std::vector<Formula> terms;
        for (size_t f = 0; f < features.size(); ++f)
          terms.push_back(cells.term(rows(a, f), x(f, b)));
        if (others) terms.push_back((*others)(a, b));
        return recorded(replay.step.kernel[a][b], cells.value(sum_of(terms)));
      });
  band.push_back({.content = k, .lane = "x"});
  step.grids.push_back(k);
  sheet.steps.push_back(step);
  sheet.sections.push_back({tr("One SMO iteration"), {top, band}});
  return k;
}

void draw_update(Worksheet& sheet, const SmoStep& seen, const Axis& axis, GridRef k) {
  const auto before = [&](const std::string& id, const Text& symbol, double Variable::*field,
                          Tint tint) {
    return sheet.add({id, symbol, axis, {}, tint, field == &Variable::beta},
                     [&](size_t a, size_t) { return given(seen.before[a].*field); });
  };
  const GridRef lower = before("low", tr("lower"), &Variable::lower, Tint::grey);
  const GridRef upper = before("high", tr("upper"), &Variable::upper, Tint::grey);
  const GridRef beta = before("beta", "β", &Variable::beta, Tint::plain);
  const GridRef g = before("g", "g", &Variable::gradient, Tint::blue);
  const auto one = [&](const std::string& id, const Text& symbol, const Formula& formula) {
    return sheet.add_cell({id, symbol}, derived(formula));
  };
  const GridRef derivative = one("slope", tr("derivative"), g(0) - g(1));
  const GridRef curvature = one("curvature", tr("curvature"), k(0, 0) + k(1, 1) - 2 * k(0, 1));
  const Formula room_above = upper(0) - beta(0);
  const Formula room_below = beta(1) - lower(1);
  const GridRef t = one("t", "t",
                        {Op::if_positive,
                         {curvature(),
                          {Op::min, {derivative() / curvature(), room_above, room_below}},
                          {Op::min, {room_above, room_below}}}});
  const GridRef new_beta =
      sheet.add({"beta_new", "β′", axis, {}, Tint::plain, true}, [&](size_t a, size_t) {
        return recorded(seen.after[a].beta, a == 0 ? beta(a) + t() : beta(a) - t());
      });
  const GridRef new_g = sheet.add({"g_new", "g′", axis, {}, Tint::blue}, [&](size_t a, size_t) {
    return recorded(seen.after[a].gradient, g(a) - t() * (k(0, a) - k(1, a)));
  });
  std::vector<Band>& bands = sheet.sections.back().bands;
  bands.push_back({{.content = lower, .row_names = Side::left},
                   {upper},
                   {beta},
                   {g},
                   {derivative, Spacing::apart},
                   {curvature},
                   {.content = t, .sign = "→"},
                   {.content = new_beta, .sign = "→"},
                   {new_g}});
  sheet.steps.insert(
      sheet.steps.end(),
      {{tr("Derivative and curvature"),
        tr("β is a sample's signed dual coefficient, and g is the gradient of the dual "
           "objective. When β₁ rises and β₂ falls equally, the objective's "
           "derivative is g₁ − g₂ and its curvature is K₁₁ + K₂₂ − 2K₁₂."),
        {lower, upper, beta, g, derivative, curvature},
        {eq("smo_gradient"), eq("smo_curvature")}},
       {tr("The step"),
        tr("The best step t is derivative / curvature, clipped so that both β stay "
           "within their bounds."),
        {t},
        {eq("smo_step")}},
       {tr("The update"),
        tr("One β rises by t and the other falls by t, so their sum is unchanged. "
           "Unless the step was clipped, the two gradients are now equal."),
        {new_beta, new_g},
        {eq("smo_first"), eq("smo_second")}}});
}

// The samples by their signed distance from the decision boundary. This is exact for any number of
// features.
Plot margin_plot(const Worksheet& sheet, GridRef x, GridRef y, GridRef a, GridRef w, GridRef b) {
  std::vector<Formula> squares;
  for (size_t k = 0; k < w.cols; ++k) squares.push_back(squared(w(0, k)));
  const Formula norm = apply(Op::sqrt, sum_of(squares));
  const size_t count = sheet[y].rows.size();
  const double end = static_cast<double>(count) + 0.5;
  std::vector<Series> series{{Mark::dashes, {{-1 / norm, 0.5}, {-1 / norm, end}}},
                             {Mark::dashes, {{1 / norm, 0.5}, {1 / norm, end}}},
                             {Mark::line, {{0 / norm, 0.5}, {0 / norm, end}}, 4}};
  for (size_t r = 0; r < count; ++r) {
    std::vector<Formula> terms{b()};
    for (size_t k = 0; k < w.cols; ++k) terms.push_back(w(0, k) * x(r, k));
    const std::pair<Formula, Formula> point{sum_of(terms) / norm, static_cast<double>(r + 1)};
    series.push_back({.mark = sheet.evaluate(y(r)).value > 0 ? Mark::dots : Mark::rings,
                      .points = {point},
                      .links = {a(r).cell, y(r).cell}});
    if (sheet.evaluate(a(r)).value > 0) series.push_back({Mark::halos, {point}});
  }
  Series extent;
  for (const Series& own : series) add_point(extent, sheet.evaluate(own.points[0].first).value, 0);
  Plot plot = widened(chart(tr("distance from the decision boundary"), {}, {extent}), 0.1);
  plot.title = tr("The margin, with the support vectors circled");
  plot.series = series;
  plot.y = {end, 0.5};
  plot.y_axis = linear_axis(tr("sample"), {0.5, end}, true);
  plot.width = 12;
  return plot;
}

// w = Σ a y x, over every training row.
void draw_solution(Worksheet& sheet, const TrainingSet& set, const SvmFit& fit,
                   const Axis& features) {
  const Rows& rows = set.rows.train;
  const Axis axis = samples_of(rows, true).axis;
  const Matrix values = features_of(set.examples.features, rows);
  const GridRef x = sheet.add({"rows", "x", axis, features}, [&](size_t r, size_t k) {
    return constant(as_written(values(r, k)));
  });
  const GridRef y = sheet.add({"y", "y", axis, {}, Tint::yellow}, [&](size_t r, size_t) {
    return constant(2 * set.examples.targets[rows[r]] - 1);
  });
  const GridRef a = sheet.add({"a", "a", axis, {}, Tint::plain, true}, [&](size_t r, size_t) {
    const size_t v = std::ranges::find(fit.support, rows[r]) - fit.support.begin();
    return constant(v < fit.support.size() ? std::abs(fit.model->parts().coefficients[v]) : 0);
  });
  const GridRef w = sheet.add({"w", "w", {}, features, Tint::green}, [&](size_t, size_t k) {
    std::vector<Formula> terms;
    for (size_t r = 0; r < rows.size(); ++r) terms.push_back(a(r) * y(r) * x(r, k));
    return recorded(fit.model->weights()[k], sum_of(terms));
  });
  const GridRef b =
      sheet.add_cell({"b", "b", {}, {}, Tint::grey}, constant(fit.model->parts().biases[0]));
  sheet.sections.push_back(
      {tr("The solution"),
       {{{.content = a, .row_names = Side::left}, {y}, {.content = x, .lane = "x"}},
        {{.content = w, .lane = "x"}, {b}},
        floating(margin_plot(sheet, x, y, a, w, b))}});
  sheet.steps.push_back(
      {tr("The solution"),
       tr("After {0:step|steps} the KKT conditions hold, and a = |β|. With a linear kernel, the "
          "samples add up to one weight vector: w = Σ a × y × x. The bias b equals the gradient g "
          "of "
          "any support vector whose a is below C.",
          fit.solutions[0].iterations),
       {a, y, x, w, b},
       {eq("svm_weights"), eq("svm_margin")}});
}

}  // namespace

Worksheet solver_sheet(const Source& source, const TrainingSet& set, const SolverReplay& replay) {
  Worksheet sheet;
  const Samples working_set =
      samples_of({replay.step.before[0].row, replay.step.before[1].row}, true);
  draw_update(sheet, replay.step, working_set.axis,
              draw_working_set(sheet, source, set, replay, working_set));
  const SvmParts& parts = replay.fit.model->parts();
  const Axis features = sheet[sheet.find("x").value()].rows;
  if (separates_classes(parts.type) && parts.classes.size() == 2 &&
      parts.kernel.kind == KernelKind::linear && set.rows.train.size() <= max_listed_vectors &&
      features.omitted() == 0) {
    draw_solution(sheet, set, replay.fit, features);
  }
  return checked(std::move(sheet));
}

}  // namespace workings
