#include <map>
#include <set>

#include "base/strings.h"
#include "explain/activations.h"
#include "explain/encodings.h"
#include "explain/trees/path.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_inputs_shown_in_full = 16;
constexpr size_t max_drawn_trees = 5;
// Beyond this, the softmax subtracts the largest logit first.
constexpr double large_logit = 30;

// A member is one tree of a forest, or one round of boosting.
class TreesDrawing {
 public:
  TreesDrawing(Worksheet& sheet, const Source& source, const DecisionPaths& walk,
               const Predictions& answers)
      : sheet_(sheet),
        source_(source),
        walk_(walk),
        answers_(answers),
        parts_(walk.parts),
        per_member_(parts_.is_boosted() ? parts_.scores() : 1),
        outputs_(choose_outputs()),
        members_(choose_members()) {
    const std::vector<size_t> drawn = choose_trees();
    const GridRef x = draw_inputs(drawn);
    for (const size_t t : drawn) {
      paths_.emplace(t, draw_path(sheet, {source, parts_.trees[t], walk.paths[t], x, outputs_of(t),
                                          parts_.trees.size() > 1 ? t + 1 : 0, holds_proportions(),
                                          leaf_caption(t)}));
    }
    // A single tree's path joins its sample, so that an edit and its effect are seen together.
    if (parts_.trees.size() == 1) join_last_sections();
    GridRef scores = parts_.is_boosted()        ? draw_running_sum()
                     : parts_.trees.size() == 1 ? draw_leaf_as_answer()
                                                : draw_vote();
    if (parts_.classes == 0) {
      sheet.grids[scores.index].alias = "prediction";
      return;
    }
    if (parts_.is_boosted())
      scores = parts_.classes == 2 ? draw_sigmoid(scores) : draw_softmax(scores);
    draw_answer(scores);
  }

 private:
  bool holds_proportions() const { return parts_.classes > 0 && !parts_.is_boosted(); }
  size_t answer() const { return static_cast<size_t>(answers_.values[0]); }
  Band& last_band() { return sheet_.sections.back().bands.back(); }

  void join_last_sections() {
    Section path = std::move(sheet_.sections.back());
    sheet_.sections.pop_back();
    path.bands.insert(path.bands.begin(), sheet_.sections.back().bands[0]);
    sheet_.sections.back() = std::move(path);
  }

  Axis choose_outputs() const {
    if (walk_.scores.size() == 1) return {};
    std::vector<double> importance = walk_.scores;
    importance[answer()] = HUGE_VAL;
    return name_classes(source_.schema.target, window_on(importance));
  }

  Axis choose_members() const {
    const size_t total = parts_.trees.size() / per_member_;
    Axis members{whole_axis(total <= never_windowed ? total : usual_window).shown, total};
    for (const size_t m : members.shown)
      members.names.push_back(parts_.is_boosted() ? tr("round {0}", m + 1) : tr("tree {0}", m + 1));
    return members;
  }

  size_t tree_of(size_t member, size_t output) const {
    return member * per_member_ + output % per_member_;
  }

  std::vector<size_t> choose_trees() const {
    if (parts_.trees.size() <= max_drawn_trees) return whole_axis(parts_.trees.size()).shown;
    return {tree_of(0, per_member_ > 1 ? answer() : 0)};
  }

  Axis outputs_of(size_t tree) const {
    return per_member_ == 1 ? outputs_
                            : name_classes(source_.schema.target, {{tree % per_member_}, 1});
  }

  Text leaf_caption(size_t t) const {
    const size_t rows = parts_.trees[t].rows(walk_.paths[t].back());
    if (parts_.is_boosted()) {
      return tr(
          "The leaf holds a Newton step, times the learning rate, that lowers the loss of its "
          "{0:training sample|training samples}.",
          rows);
    }
    return holds_proportions()
               ? tr("The leaf holds the class proportions of its {0:training sample|training "
                    "samples}.",
                    rows)
               : tr("The leaf holds the mean of its {0:training sample|training samples}.", rows);
  }

  GridRef draw_inputs(const std::vector<size_t>& drawn) {
    std::set<size_t> tested;
    for (const size_t t : drawn) {
      for (const uint32_t node : walk_.paths[t]) tested.insert(parts_.trees[t].rule(node).feature);
    }
    Axis inputs = parts_.inputs <= max_inputs_shown_in_full
                      ? whole_axis(parts_.inputs)
                      : Axis{{tested.begin(), tested.end()}, parts_.inputs};
    for (const size_t input : inputs.shown) inputs.names.push_back(feature_name(source_, input));
    const GridRef x = sheet_.add({"x", "x", inputs, {}, Tint::yellow}, [&](size_t i, size_t) {
      return tree_cell(source_, inputs[i], walk_.row, walk_.features[inputs[i]]);
    });
    sheet_.sections.push_back({tr("The sample"), {{{.content = x, .row_names = Side::left}}}});
    sheet_.steps.push_back({tr("The sample"),
                            with_encodings(tr("A tree only compares values, so it needs no "
                                              "scaling, one-hot encoding or imputation."),
                                           source_, inputs, walk_.row),
                            {x}});
    return x;
  }

  double contribution(size_t member, size_t output) const {
    const size_t t = tree_of(member, output);
    return leaf_output(parts_.trees[t], walk_.paths[t].back(), output);
  }

  // Probabilities are shown as floats, because the engine picks the class by comparing those.
  double mean_of_trees(size_t position) const {
    return holds_proportions() ? as_written(answers_.probabilities(0, outputs_[position]))
                               : walk_.scores[0];
  }

  GridRef draw_leaf_as_answer() {
    const GridRef y_hat = sheet_.add(
        {"y_hat", "ŷ", outputs_, {}, Tint::green},
        [&](size_t o, size_t) { return recorded(mean_of_trees(o), paths_.at(0).leaf_value(o)); });
    last_band().push_back({.content = y_hat, .sign = "→"});
    sheet_.steps.back().grids.push_back(y_hat);
    return y_hat;
  }

  // A column for each shown member.
  GridRef add_leaves() {
    const Grid grid{"leaves",
                    tr("leaf"),
                    outputs_,
                    members_,
                    Tint::plain,
                    false,
                    tr("reached in the same way, in a tree that the sheet has no room for")};
    return sheet_.add(grid, [&](size_t o, size_t m) {
      const auto path = paths_.find(tree_of(members_[m], outputs_[o]));
      if (path == paths_.end()) return outside(contribution(members_[m], outputs_[o]));
      return derived(path->second.leaf_value(per_member_ == 1 ? o : 0));
    });
  }

  std::optional<GridRef> add_other_members(Band& band, Step& step) {
    if (members_.omitted() == 0) return std::nullopt;
    const GridRef others =
        sheet_.add(other_terms_grid("leaves_other", members_, outputs_, {}), [&](size_t o, size_t) {
          return other_terms(members_, [&](size_t m) { return contribution(m, outputs_[o]); });
        });
    band.push_back({.content = others, .sign = "+"});
    step.grids.push_back(others);
    return others;
  }

  GridRef draw_vote() {
    const GridRef leaves = add_leaves();
    Band band{{.content = leaves, .row_names = Side::left, .column_names = true}};
    Step step{tr("Each tree's vote"),
              tr("Each tree was grown on its own bootstrap sample, and chose each split from a "
                 "random subset of the features. So the trees make different errors. A tree's "
                 "counts include a repeated sample only once."),
              {leaves}};
    const std::optional<GridRef> others = add_other_members(band, step);
    const GridRef y_hat =
        sheet_.add({"y_hat", "ŷ", outputs_, {}, Tint::green}, [&](size_t o, size_t) {
          std::vector<Formula> terms;
          for (size_t m = 0; m < members_.size(); ++m) terms.push_back(leaves(o, m));
          if (others) terms.push_back((*others)(o));
          return recorded(mean_of_trees(o), sum_of(terms) / static_cast<double>(members_.total));
        });
    band.push_back({.content = y_hat, .sign = tr("mean")});
    sheet_.sections.push_back({tr("The vote"), {band}});
    sheet_.steps.push_back(step);
    sheet_.steps.push_back(
        {tr("The mean"),
         tr("In the mean of the {0} trees, their errors partly cancel.", members_.total),
         {y_hat},
         {eq("forest_mean")}});
    return y_hat;
  }

  Plot running_sum_plot(GridRef running) const {
    const size_t output = per_member_ > 1 ? answer() : 0;
    const size_t position = outputs_.find(output).value();
    double sum = parts_.base_scores[output];
    Plot plot{.title = tr("round by round"),
              .x = {0, static_cast<double>(members_.total)},
              .y = {0, 0},
              .width = 7,
              .series = {{Mark::line, {{0, sum}}}, {Mark::dots}}};
    plot.y.include(sum);
    for (size_t m = 0; m < members_.total; ++m) {
      plot.y.include(sum += contribution(m, output));
      const auto round = static_cast<double>(m + 1);
      plot.series[0].points.emplace_back(round, m < members_.size() ? running(position, m) : sum);
      if (m < members_.size()) plot.series[1].points.emplace_back(round, running(position, m));
    }
    if (plot.y.low == plot.y.high) plot.y.high = 1;
    return plot;
  }

  GridRef draw_running_sum() {
    const GridRef start =
        sheet_.add({"start", tr("start"), outputs_, {}, Tint::grey, true},
                   [&](size_t o, size_t) { return given(parts_.base_scores[outputs_[o]]); });
    const GridRef leaves = add_leaves();
    const GridRef running =
        sheet_.add({"running", tr("sum"), outputs_, members_}, [&](size_t o, size_t m) {
          Formula sum = start(o);
          for (size_t before = 0; before <= m; ++before) sum = sum + leaves(o, before);
          return recorded(walk_.after_round[m][outputs_[o]], sum);
        });
    Band band{{.content = running, .lane = "rounds", .row_names = Side::left}};
    Step step{tr("The running sum"),
              tr("Add the leaves up, round by round."),
              {running},
              {eq("boosting_sum")}};
    const std::optional<GridRef> others = add_other_members(band, step);
    const GridRef score =
        sheet_.add({"score", tr("score"), outputs_, {}, Tint::green}, [&](size_t o, size_t) {
          const Formula last = running(o, members_.size() - 1);
          return recorded(walk_.scores[outputs_[o]], others ? last + (*others)(o) : last);
        });
    band.push_back({.content = score, .sign = "="});
    step.grids.push_back(score);
    sheet_.sections.push_back(
        {tr("The running sum"),
         {{{.content = start, .row_names = Side::left},
           {.content = leaves, .sign = "+", .lane = "rounds", .column_names = true},
           {running_sum_plot(running), Spacing::apart}},
          band}});
    sheet_.steps.push_back(
        {tr("Each round's step"),
         tr("The score starts from the constant with the lowest loss. Each round's tree was fitted "
            "to the gradient of the loss that the earlier rounds left."),
         {start, leaves}});
    sheet_.steps.push_back(step);
    return score;
  }

  GridRef add_probabilities(FunctionRef<Formula(size_t)> formula) {
    const GridRef y_hat =
        sheet_.add({"y_hat", "ŷ", outputs_, {}, Tint::green}, [&](size_t o, size_t) {
          return recorded(as_written(answers_.probabilities(0, outputs_[o])), formula(o));
        });
    last_band().push_back({.content = y_hat, .lane = "rounds", .row_names = Side::left});
    return y_hat;
  }

  GridRef draw_sigmoid(GridRef score) {
    outputs_ = name_classes(source_.schema.target, whole_axis(2));
    sheet_.sections.back().bands.emplace_back();
    const GridRef y_hat = add_probabilities([&](size_t c) {
      const Formula z = c == 1 ? score() : -score();
      return activation_formula(Activation::sigmoid, z, sheet_.evaluate(z).value);
    });
    sheet_.steps.push_back(
        {tr("Probabilities"),
         tr("The score is the logit (log-odds) of {0}. The sigmoid turns it into a probability.",
            quote(source_.schema.target.classes[1])),
         {y_hat},
         {eq("sigmoid")}});
    return y_hat;
  }

  GridRef draw_softmax(GridRef score) {
    const double top = walk_.scores[answer()];
    const double shift = std::abs(top) > large_logit ? top : 0;
    const GridRef exps = sheet_.add({"exp", "exp", outputs_}, [&](size_t o, size_t) {
      return derived(apply(Op::exp, shift == 0 ? score(o) : score(o) - shift));
    });
    last_band().push_back({.content = exps, .sign = "→"});
    Step step{tr("Softmax"),
              tr("Raise e to each score, add up, and divide each by the sum. The results ŷ are "
                 "probabilities: all positive, with a total of 1."),
              {exps},
              {eq("softmax")}};
    std::vector<Formula> terms = sheet_.column(exps);
    sheet_.sections.back().bands.emplace_back();
    if (outputs_.omitted() > 0) {
      const GridRef others = sheet_.add_cell(
          other_terms_grid("exp_other", outputs_, {}, {}),
          other_terms(outputs_, [&](size_t c) { return std::exp(walk_.scores[c] - shift); }));
      last_band().push_back({others});
      step.grids.push_back(others);
      terms.push_back(others());
    }
    step.grids.push_back(add_probabilities([&](size_t o) { return exps(o) / sum_of(terms); }));
    sheet_.steps.push_back(step);
    return step.grids.back();
  }

  void draw_answer(GridRef y_hat) {
    const GridRef prediction =
        sheet_.add_cell({"prediction", tr("prediction"), {}, {}, Tint::green},
                        recorded(static_cast<double>(outputs_.find(answer()).value()),
                                 {Op::arg_max, sheet_.column(y_hat)},
                                 class_choices(source_.schema.target, outputs_)));
    last_band().push_back({bars_beside(y_hat, outputs_.size())});
    last_band().push_back({prediction});
    sheet_.steps.push_back({tr("The answer"),
                            tr("The prediction is the class with the largest ŷ."),
                            {prediction},
                            {eq("argmax")}});
  }

  Worksheet& sheet_;
  const Source& source_;
  const DecisionPaths& walk_;
  const Predictions& answers_;
  const TreeEnsemble::Parts& parts_;
  size_t per_member_;  // trees
  Axis outputs_;
  Axis members_;
  std::map<size_t, DrawnPath> paths_;
};

}  // namespace

DecisionPaths record_decision_paths(const TreeEnsemble& model, const Features& features, Row row) {
  DecisionPaths walk{model.parts(), row, {}, std::vector<double>(model.parts().scores())};
  std::vector<double> scratch;
  const double* cells = raw_row(features, row, scratch);
  walk.features.assign(cells, cells + model.inputs());
  model.score(cells, walk.scores);
  for (size_t round = 1; model.parts().is_boosted() && round <= never_windowed; ++round)
    model.score(cells, walk.after_round.emplace_back(walk.scores), round * walk.scores.size());
  for (const Tree& tree : model.parts().trees) {
    std::vector<uint32_t>& path = walk.paths.emplace_back(1, 0);
    while (!tree.is_leaf(path.back())) path.push_back(tree.next(path.back(), cells));
  }
  return walk;
}

Worksheet trees_sheet(const Source& source, const DecisionPaths& walk, const Predictions& answers,
                      Worksheet earlier) {
  const TreesDrawing drawing(earlier, source, walk, answers);
  return checked(std::move(earlier));
}

}  // namespace workings
