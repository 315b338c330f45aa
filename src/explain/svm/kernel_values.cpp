#include <cmath>

#include "base/strings.h"
#include "explain/svm/drawing.h"
#include "explain/svm/kernel_formulas.h"
#include "sheet/formatting.h"
#include "sheet/window.h"

namespace workings {
namespace {

Matrix shown_vectors(const SvmDrawing& drawing) {
  return features_of(drawing.parts().vectors,
                     {drawing.vectors.shown.begin(), drawing.vectors.shown.end()});
}

class KernelValues {
 public:
  explicit KernelValues(SvmDrawing& drawing)
      : drawing_(drawing),
        sheet_(drawing.sheet),
        several_(drawing.samples.axis.size() > 1),
        x_values_(features_of(drawing.subject.features, drawing.subject.rows)),
        v_values_(shown_vectors(drawing)),
        features_(choose_features()),
        x_(add_features(sheet_, drawing.subject.source, drawing.samples, features_,
                        x_values_.view())),
        givens_{tr("The vectors"),
                tr("The support vectors are on the left, one in each row. The input to predict is "
                   "the column x on top."),
                {x_}},
        cells_(sheet_, drawing.parts().kernel, top_, givens_) {}

  std::vector<Section> draw() {
    vectors_ = sheet_.add(
        {"vectors", tr("vectors"), drawing_.vectors, features_, Tint::plain},
        [&](size_t v, size_t k) { return given(as_written(v_values_(v, features_[k]))); });
    if (const Axis& shown = drawing_.vectors; shown.omitted() > 0) {
      givens_.caption =
          tr("{0} Of {1} support vectors, the {2} that contribute most here are shown.",
             givens_.caption, shown.total, shown.size());
    }
    givens_.grids.push_back(vectors_);
    sheet_.steps.push_back(givens_);
    top_.push_back(
        {.content = x_, .spacing = Spacing::apart, .lane = "x", .row_names = Side::left});
    middle_.push_back({.content = vectors_, .row_names = Side::left});

    Band columns;
    for (size_t s = 0; s < drawing_.samples.axis.size(); ++s) {
      id_ = several_ ? std::to_string(s + 1) : "";
      Step step{titled(tr("Kernel values")), cells_.caption(), {}, {cells_.equation()}};
      const std::vector<Formula> formulas =
          drawing_.parts().kernel.uses_distance() ? by_distance(s) : by_dot_product(s, step);
      Grid grid{
          "K" + id_, "K" + (several_ ? subscript(s + 1) : ""), drawing_.vectors, {}, Tint::green};
      if (several_) grid.alias = "K";
      const GridRef k = sheet_.add(grid, [&](size_t v, size_t) {
        return recorded(drawing_.kernel_values[s][drawing_.vectors[v]], formulas[v]);
      });
      columns.push_back(
          {.content = k, .spacing = s == 0 ? Spacing::near : Spacing::touching, .lane = "x"});
      drawing_.k.push_back(k);
      step.grids.push_back(k);
      sheet_.steps.push_back(step);
    }
    if (middle_.size() > 1 && drawing_.parts().kernel.uses_distance()) columns[0].sign = "exp";
    middle_.insert(middle_.end(), columns.begin(), columns.end());
    drawing_.main.bands = {top_, middle_};
    return workings_;
  }

 private:
  Axis choose_features() const {
    const bool distance = drawing_.parts().kernel.uses_distance();
    std::vector<double> importance(x_values_.cols());
    for (size_t v = 0; v < v_values_.rows(); ++v) {
      for (size_t k = 0; k < importance.size(); ++k) {
        importance[k] += std::abs(distance ? v_values_(v, k) - x_values_(0, k)
                                           : v_values_(v, k) * x_values_(0, k));
      }
    }
    return window_on_features(drawing_.subject.source, importance);
  }

  Text titled(const Text& title) const {
    return several_ ? tr("Sample {0} · {1}", id_, title) : title;
  }

  GridRef add_column(Band& band, const std::string& id, const Text& symbol, const Text& sign,
                     FunctionRef<Formula(size_t)> formula) {
    const GridRef grid = sheet_.add({id + id_, symbol, drawing_.vectors},
                                    [&](size_t v, size_t) { return derived(formula(v)); });
    band.push_back({.content = grid, .sign = sign});
    return grid;
  }

  // For each vector, the sum of the shown features' terms and of the cell for all the others.
  std::vector<Formula> sums(size_t s, Band& band, Step& step,
                            FunctionRef<Formula(size_t, size_t)> term) {
    std::optional<GridRef> others;
    if (features_.omitted() > 0) {
      others = sheet_.add(other_terms_grid("K" + id_ + "_other", features_, drawing_.vectors, {}),
                          [&](size_t v, size_t) {
                            return cells_.other_terms(features_, v_values_.view().row(v),
                                                      x_values_.view().row(s));
                          });
      band.push_back({*others});
      step.grids.push_back(*others);
    }
    std::vector<Formula> formulas;
    for (size_t v = 0; v < drawing_.vectors.size(); ++v) {
      std::vector<Formula> terms;
      for (size_t k = 0; k < features_.size(); ++k) terms.push_back(term(v, k));
      if (others) terms.push_back((*others)(v));
      formulas.push_back(sum_of(terms));
    }
    return formulas;
  }

  std::vector<Formula> by_dot_product(size_t s, Step& step) {
    std::vector<Formula> formulas =
        sums(s, middle_, step, [&](size_t v, size_t k) { return vectors_(v, k) * x_(k, s); });
    if (drawing_.parts().kernel.kind == KernelKind::linear) return formulas;
    const GridRef dots =
        add_column(middle_, "dot", tr("dot\nproduct"), "", [&](size_t v) { return formulas[v]; });
    step.grids.push_back(dots);
    for (size_t v = 0; v < formulas.size(); ++v) formulas[v] = cells_.value(dots(v));
    return formulas;
  }

  std::vector<Formula> by_distance(size_t s) {
    Step squaring{
        titled(tr("Squared differences")),
        tr("Subtract x from each vector, feature by feature, and square the differences."),
        {},
        {eq("squared_distance")}};
    Band own;
    Band& band = several_ ? own : middle_;
    GridRef vectors = vectors_;
    if (several_) {
      vectors = sheet_.add_echo(vectors_, "vectors" + id_);
      own.push_back({vectors});
      squaring.grids.push_back(vectors);
    }
    const GridRef row = sheet_.add({"x_row" + id_, "x", {}, features_, Tint::echo},
                                   [&](size_t, size_t k) { return derived(x_(k, s)); });
    const GridRef squares = sheet_.add(
        {"squares" + id_, tr("difference²"), drawing_.vectors, features_},
        [&](size_t v, size_t k) { return derived(cells_.term(vectors(v, k), row(0, k))); });
    band.push_back({.content = squares, .sign = "→", .lane = "squares"});
    squaring.grids.insert(squaring.grids.end(), {row, squares});
    sheet_.steps.push_back(squaring);

    Step adding{titled(tr("Sum")),
                tr("Each row adds up to the squared distance between that vector and x."),
                {},
                {eq("squared_distance")}};
    std::vector<Formula> formulas = sums(s, band, adding, squares);
    GridRef last =
        add_column(band, "distance_squared", tr("sum"), "→", [&](size_t v) { return formulas[v]; });
    adding.grids.push_back(last);
    sheet_.steps.push_back(adding);
    if (drawing_.parts().kernel.kind == KernelKind::exponential) {
      last = add_column(band, "distance", tr("distance"), "√",
                        [&](size_t v) { return apply(Op::sqrt, last(v)); });
      sheet_.steps.push_back({titled(tr("Root")),
                              tr("The square root is the distance itself."),
                              {last},
                              {cells_.equation()}});
    }
    last = add_column(band, "exponent", tr("exponent"), "× −γ",
                      [&](size_t v) { return -cells_.gamma() * last(v); });
    sheet_.steps.push_back({titled("× −γ"),
                            tr("γ sets how fast a vector's influence fades with distance."),
                            {last},
                            {cells_.equation()}});

    const Item over{.content = row, .spacing = Spacing::apart, .lane = "squares"};
    if (several_) {
      workings_.push_back({tr("Distances to sample {0}", id_), {{over}, own}});
    } else {
      top_.insert(top_.end() - 1, over);
    }
    for (size_t v = 0; v < formulas.size(); ++v) formulas[v] = apply(Op::exp, last(v));
    return formulas;
  }

  SvmDrawing& drawing_;
  Worksheet& sheet_;
  bool several_;
  Matrix x_values_;
  Matrix v_values_;
  Axis features_;
  GridRef x_;
  Band top_;
  Band middle_;
  Step givens_;
  KernelCells cells_;
  GridRef vectors_;
  std::string id_;  // the current sample's number, if there are several
  std::vector<Section> workings_;
};

}  // namespace

std::vector<Section> draw_kernel_values(SvmDrawing& drawing) {
  return KernelValues(drawing).draw();
}

}  // namespace workings
