#include "explain/perceptron.h"

#include <cmath>

#include "models/rows.h"
#include "sheet/chart.h"
#include "sheet/check.h"
#include "sheet/formatting.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_plotted_rows = 400;

class PerceptronSheet {
 public:
  PerceptronSheet(const Source& source, const Examples& examples, const PerceptronFit& fit,
                  bool every_row)
      : source_(source),
        examples_(examples),
        fit_(fit),
        every_row_(every_row),
        updates_(fit.watched) {
    const PerceptronUpdate first = updates_[0];
    std::erase_if(updates_,
                  [&](const PerceptronUpdate& update) { return update.unit != first.unit; });
    Rows rows;
    for (const PerceptronUpdate& update : updates_) rows.push_back(update.row);
    samples_ = samples_of(rows, source.table.rows > 1);
    values_ = features_of(examples.features, rows);
    std::vector<double> importance(values_.cols());
    for (size_t k = 0; k < importance.size(); ++k)
      importance[k] = std::abs(values_(0, k) * first.after[k]);
    features_ = window_on_features(source, importance);
  }

  Worksheet draw(const Rows& training_rows) {
    draw_givens();
    if (values_.cols() == 2 && training_rows.size() > 1) start_plot(training_rows);
    for (size_t u = 0; u < updates_.size(); ++u) draw_update(u);
    sheet_.grids[w_.index].alias = "w_new";
    sheet_.grids[b_.index].alias = "b_new";
    if (!every_row_ && updates_.size() == fit_.updates && fit_.separated &&
        training_rows.size() > 1) {
      sheet_.steps.push_back(
          {tr("No more mistakes"),
           tr("Epoch {0} passes with no mistakes, so training ends. By the perceptron convergence "
              "theorem, this always happens if the classes are linearly separable.",
              fit_.epochs),
           {},
           {},
           sheet_.sections.size()});
    }
    Section section{tr("Learning from mistakes"),
                    {Band{Item{rate_}}, inputs_, labels_, others_, scores_, weights_, biases_}};
    if (plot_) section.bands.push_back(floating(*plot_));
    sheet_.sections.push_back(section);
    return checked(std::move(sheet_));
  }

 private:
  // Places update u's cell next to the previous one, under its input column.
  static Item in_column(GridRef grid, size_t u) {
    return {.content = grid,
            .spacing = u == 0 ? Spacing::near : Spacing::touching,
            .lane = "x",
            .headed = false};
  }

  void draw_givens() {
    const PerceptronUpdate& first = updates_[0];
    x_ = add_features(sheet_, source_, samples_, features_, values_.view());
    y_ = sheet_.add({"y", "y", {}, samples_.axis, Tint::yellow},
                    [&](size_t, size_t u) { return given(updates_[u].label); });
    rate_ = sheet_.add_cell({"lr", "α", {}, {}, Tint::yellow}, given(first.rate));
    w_ = sheet_.add({"w", "w", features_, {}, Tint::plain, true},
                    [&](size_t k, size_t) { return given(first.before[features_[k]]); });
    b_ = sheet_.add_cell({"b", "b", {}, {}, Tint::grey, true}, given(first.before.back()));
    inputs_ = {{.content = x_, .lane = "x", .row_names = Side::left, .column_names = true}};
    labels_ = {{Label{{tr("label y")}}}, in_column(y_, 0)};
    scores_ = {{Label{{tr("score w·x + b")}}}};
    weights_ = {{.content = w_, .lane = "start", .row_names = Side::left}};
    biases_ = {{Label{{"b"}}}, {.content = b_, .lane = "start", .headed = false}};
    if (features_.omitted() > 0)
      others_ = {{Label{{tr("other {0:term|terms}", features_.omitted())}}}};
    const std::vector<std::string>& classes = source_.schema.target.classes;
    const Text columns = every_row_ ? tr("The perceptron takes the samples in turn, from the left.")
                                    : tr("Only the samples that the perceptron misclassifies are "
                                         "shown, since the others change nothing.");
    sheet_.steps.push_back({tr("Inputs and weights"),
                            tr("{0} The label y is +1 for {1}, and otherwise −1. The weights w and "
                               "bias b start as on the left.",
                               columns, quote(classes[classes.size() == 2 ? 1 : first.unit])),
                            {x_, y_, w_, b_, rate_}});
  }

  GridRef draw_score(size_t u, const std::string& number, Step& step) {
    const PerceptronUpdate& update = updates_[u];
    std::vector<Formula> terms;
    for (size_t k = 0; k < features_.size(); ++k) terms.push_back(w_(k) * x_(k, u));
    terms.push_back(b_());
    if (features_.omitted() > 0) {
      const GridRef others = sheet_.add_cell(
          other_terms_grid("score" + number + "_other", features_, {}, {}),
          other_terms(features_, [&](size_t k) { return update.before[k] * values_(u, k); }));
      others_.push_back(in_column(others, u));
      step.grids.push_back(others);
      terms.push_back(others());
    }
    return sheet_.add_cell({"score" + number, tr("score")}, recorded(update.score, sum_of(terms)));
  }

  void draw_update(size_t u) {
    const PerceptronUpdate& update = updates_[u];
    const std::string number = std::to_string(u + 1);
    Step step{
        updates_.size() == 1 ? tr("The update")
                             : tr("Update {0} · epoch {1}", number, update.epoch),
        tr("Sample {0} has the label {1} and the score {2}, so it is misclassified. Adding "
           "α × y × x to the weights, and α × y to the bias, moves its score towards its label.",
           update.row + 1, short_number(update.label), short_number(update.score))};
    if (every_row_) {
      step = {tr("Sample {0}", number),
              tr("Score it with the latest weights. If the sign is that of y, copy them unchanged. "
                 "If not, add α × y × x to the weights, and α × y to the bias.")};
    }
    step.formulas = {eq("perceptron_mistake"), eq("perceptron_bias")};
    const GridRef score = draw_score(u, number, step);
    const auto corrected = [&](const Formula& old, const Formula& change) {
      return Formula(Op::if_positive, {y_(0, u) * score(), old, old + change});
    };
    w_ = sheet_.add({"w" + number, "w" + subscript(u + 1), features_, {}, Tint::plain, true},
                    [&](size_t k, size_t) {
                      return recorded(update.after[features_[k]],
                                      corrected(w_(k), rate_() * y_(0, u) * x_(k, u)));
                    });
    b_ = sheet_.add_cell({"b" + number, "b" + subscript(u + 1), {}, {}, Tint::grey, true},
                         recorded(update.after.back(), corrected(b_(), rate_() * y_(0, u))));
    scores_.push_back(in_column(score, u));
    weights_.push_back(in_column(w_, u));
    weights_.back().headed = true;
    biases_.push_back(in_column(b_, u));
    step.grids.insert(step.grids.end(), {score, w_, b_});
    sheet_.steps.push_back(step);
    if (!plot_) return;
    // The point of the line nearest the origin, and far along it both ways. This serves a vertical
    // line too.
    const Formula norm = squared(w_(0)) + squared(w_(1));
    const double reach =
        std::hypot(std::max(-plot_->x.low, plot_->x.high), std::max(-plot_->y.low, plot_->y.high));
    Series& line = plot_->series.emplace_back(Series{Mark::latest_line});
    for (const double end : {-reach, reach}) {
      const Formula along = end / apply(Op::sqrt, norm);
      line.points.emplace_back(-b_() * w_(0) / norm - along * w_(1),
                               -b_() * w_(1) / norm + along * w_(0));
    }
    Series ring{Mark::halos, {{x_(0, u), x_(1, u)}}};
    ring.links = {x_(0, u).cell, x_(1, u).cell, score().cell};
    plot_->series.push_back(ring);
  }

  void start_plot(const Rows& rows) {
    std::vector<Series> classes{{Mark::dots, {}, 1}, {Mark::rings}};
    const auto positive = static_cast<double>(examples_.classes == 2 ? 1 : updates_[0].unit);
    for (size_t r = 0; r < rows.size(); r += divide_up(rows.size(), max_plotted_rows)) {
      const std::vector<float> point = dense_row(examples_.features, rows[r]);
      add_point(classes[examples_.targets[rows[r]] == positive ? 0 : 1], point[0], point[1]);
    }
    const auto name = [&](size_t k) {
      return features_.names.empty() ? "x" + subscript(k + 1) : features_.names[k];
    };
    plot_ = widened(chart(name(0), name(1), classes), 0.15);
    plot_->title = tr("● is +1, ○ is −1, and the line is w·x + b = 0");
    plot_->width = 12;
    plot_->height = 8;
    // With every sample on the sheet, the dots follow edits.
    if (!every_row_) return;
    plot_->series = {{Mark::dots, {}, 1}, {Mark::rings}};
    for (size_t u = 0; u < updates_.size(); ++u) {
      for (const size_t side : {0, 1}) {
        const Formula x{Op::if_positive, {side == 0 ? y_(0, u) : -y_(0, u), x_(0, u), stale()}};
        plot_->series[side].points.emplace_back(x, x_(1, u));
      }
    }
  }

  const Source& source_;
  const Examples& examples_;
  const PerceptronFit& fit_;
  bool every_row_;
  std::vector<PerceptronUpdate> updates_;
  Samples samples_;
  Matrix values_;
  Axis features_;

  Worksheet sheet_;
  GridRef x_, y_, rate_;
  GridRef w_, b_;  // the latest
  Band inputs_, labels_, others_, scores_, weights_, biases_;
  std::optional<Plot> plot_;
};

}  // namespace

Worksheet perceptron_sheet(const Source& source, const Examples& examples, const Rows& rows,
                           const PerceptronFit& fit, bool every_row) {
  return PerceptronSheet(source, examples, fit, every_row).draw(rows);
}

}  // namespace workings
