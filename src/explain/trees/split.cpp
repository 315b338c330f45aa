#include <cmath>

#include "base/strings.h"
#include "explain/trees/path.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_listed_rows = 12;
constexpr size_t max_candidates = 3;
constexpr size_t window_classes = 5;

// Some of the node's samples, as positions in its list.
using Group = std::vector<size_t>;

class SplitDrawing {
 public:
  SplitDrawing(const Source& source, const Examples& examples, const SplitReplay& replay)
      : source_(source), examples_(examples), replay_(replay), samples_(replay.split.samples) {
    const Group all = whole_axis(samples_.size()).shown;
    weighted_ = std::ranges::any_of(samples_, [](const Sample& own) { return own.weight != 1; });
    choose_candidates();
    if (examples.classes > 0) choose_classes(all);
    sheet.sections.push_back({tr("The node")});
    if (samples_.size() <= max_listed_rows) list_rows();
    Step step{tr("Impurity before"),
              tr("{0} {1}", place_caption(), impurity_caption()),
              {},
              {impurity_equation()}};
    parent_ = draw_impurity("", {}, {all}, step);
    sheet.steps.push_back(step);
    std::vector<Formula> gains;
    for (const size_t candidate : candidates_.shown) gains.push_back(draw_candidate(candidate)());
    draw_choice(gains);
  }

  Worksheet sheet;

 private:
  // Each grid has a column for each group.
  struct Impurities {
    GridRef size;
    GridRef impurity;
  };

  std::vector<Band>& bands() { return sheet.sections.back().bands; }
  const SplitRule& rule(size_t candidate) const { return replay_.split.candidates[candidate].rule; }

  // The worksheet's arg max takes the first of equal gains. So a candidate that ties with the
  // chosen one and comes before it is not shown.
  void choose_candidates() {
    const auto& [node, samples, candidates, chosen] = replay_.split;
    std::vector<double> gains;
    for (const auto& candidate : candidates) {
      const bool in_the_way = gains.size() < chosen && candidate.gain >= candidates[chosen].gain;
      gains.push_back(in_the_way ? -HUGE_VAL : candidate.gain);
    }
    gains[chosen] = HUGE_VAL;
    candidates_ = window_on(
        gains,
        std::min<size_t>(max_candidates, gains.size() - std::ranges::count(gains, -HUGE_VAL)));
  }

  void choose_classes(const Group& all) {
    std::vector<double> weights;
    for (size_t c = 0; c < examples_.classes; ++c) weights.push_back(weight_of(all, c));
    const size_t present = weights.size() - std::ranges::count(weights, 0);
    classes_ =
        window_on(weights, weights.size() <= never_windowed ? never_windowed
                                                            : std::min(present, window_classes));
    classes_ = name_classes(source_.schema.target, classes_);
  }

  double weight_of(const Group& group, std::optional<size_t> label = {}) const {
    double sum = 0;
    for (const size_t i : group) {
      if (!label || samples_[i].target == static_cast<double>(*label)) sum += samples_[i].weight;
    }
    return sum;
  }

  Text place_caption() const {
    const Text here =
        replay_.split.node == 0
            ? tr("The tree starts with {0:sample|samples}.", samples_.size())
            : tr("The splits above send {0:sample|samples} to this node.", samples_.size());
    return weighted_
               ? tr("{0} Each counts by its weight, or as often as the bootstrap drew it.", here)
               : here;
  }

  Text impurity_caption() const {
    if (replay_.criterion == Criterion::squared_error)
      return tr("The impurity is the variance: the mean squared distance from their mean.");
    return replay_.criterion == Criterion::gini
               ? tr("The Gini impurity, 1 − Σ p², is the probability that two samples drawn with "
                    "replacement differ in class.")
               : tr("The entropy, −Σ p log₂ p, is the average number of bits needed to encode a "
                    "sample's class.");
  }

  Equation impurity_equation() const {
    if (replay_.criterion == Criterion::squared_error) return eq("variance_impurity");
    return replay_.criterion == Criterion::gini ? eq("gini") : eq("entropy");
  }

  void list_rows() {
    Rows rows;
    for (const Sample& sample : samples_) rows.push_back(sample.row);
    const Axis across = samples_of(rows, true).axis;
    Axis inputs = whole_axis(candidates_.size());
    for (const size_t c : candidates_.shown)
      inputs.names.push_back(feature_name(source_, rule(c).feature));
    const GridRef x = sheet.add({"x", "x", inputs, across, Tint::yellow}, [&](size_t i, size_t r) {
      const size_t feature = rule(candidates_[i]).feature;
      std::vector<double> scratch;
      Cell cell = tree_cell(source_, feature, rows[r],
                            raw_row(examples_.features, rows[r], scratch)[feature]);
      cell.origin = Origin::constant;
      return cell;
    });
    const Target& target = source_.schema.target;
    const Choices classes = class_choices(target);
    targets_ =
        sheet.add({"y", "y", {{0}, 1, {target.name}}, across, Tint::yellow}, [&](size_t, size_t r) {
          return given(samples_[r].target, examples_.classes == 0 ? nullptr : classes);
        });
    std::vector<GridRef> grids{x, *targets_};
    if (weighted_) {
      grids.push_back(
          sheet.add({"weight", tr("weight"), {{0}, 1, {tr("weight")}}, across, Tint::grey},
                    [&](size_t, size_t r) { return constant(samples_[r].weight); }));
    }
    for (const GridRef grid : grids) {
      const bool first = grid.index == x.index;
      bands().push_back({{.content = grid,
                          .lane = "rows",
                          .row_names = Side::left,
                          .column_names = first,
                          .headed = false}});
    }
    sheet.steps.push_back(
        {tr("The samples"), tr("Which split separates these samples best?"), grids});
  }

  GridRef add(Step& step, const Grid& grid, Worksheet::CellMaker make) {
    return step.grids.emplace_back(sheet.add(grid, make));
  }

  // The weighted mean of term(y) over a group, as a formula if the rows are listed.
  Cell weighted_mean(const Group& group, const Formula& size,
                     FunctionRef<Formula(Formula)> term) const {
    std::vector<Formula> terms;
    for (const size_t i : group) {
      const Formula own = term(targets_ ? (*targets_)(0, i) : Formula(samples_[i].target));
      terms.push_back(samples_[i].weight == 1 ? own : samples_[i].weight * own);
    }
    const Formula mean = sum_of(std::move(terms)) / size;
    return targets_ ? derived(mean) : outside(sheet.evaluate(mean).value);
  }

  Impurities draw_variances(const std::string& id, const Axis& children,
                            const std::vector<Group>& groups, Step& step) {
    const GridRef size = add(step, {"n" + id, "n", {}, children},
                             [&](size_t, size_t g) { return constant(weight_of(groups[g])); });
    const GridRef mean = add(step, {"mean" + id, tr("mean"), {}, children}, [&](size_t, size_t g) {
      return weighted_mean(groups[g], size(0, g), [](const Formula& y) { return y; });
    });
    // If the rows are not listed, no cell depends on the mean, so it is made a constant.
    for (Cell& cell : sheet.grids[mean.index].cells)
      cell.origin = targets_ ? cell.origin : Origin::constant;
    const GridRef variance = add(
        step, {"impurity" + id, tr("impurity"), {}, children, Tint::blue}, [&](size_t, size_t g) {
          return weighted_mean(groups[g], size(0, g),
                               [&](const Formula& y) { return squared(y - mean(0, g)); });
        });
    bands().push_back({{.content = size, .column_names = true},
                       {.content = mean, .column_names = true},
                       {.content = variance, .sign = "→", .column_names = true}});
    return {size, variance};
  }

  // The group's weight in one class, as a formula if the rows are listed.
  Cell count_of(const Group& group, size_t label) const {
    if (!targets_) return given(weight_of(group, label));
    std::vector<Formula> terms;
    for (const size_t i : group)
      terms.push_back(
          {Op::if_equal, {(*targets_)(0, i), static_cast<double>(label), samples_[i].weight, 0}});
    return derived(sum_of(terms));
  }

  Formula impurity_term(const Formula& p) const {
    if (replay_.criterion == Criterion::gini) return squared(p);
    return {Op::if_positive, {p, -p * apply(Op::ln, p) / apply(Op::ln, 2), 0}};
  }

  Impurities draw_impurity(const std::string& id, const Axis& children,
                           const std::vector<Group>& groups, Step& step) {
    if (examples_.classes == 0) return draw_variances(id, children, groups, step);
    const bool by_gini = replay_.criterion == Criterion::gini;
    const GridRef counts =
        add(step,
            {"counts" + id, tr("count"), classes_, children, targets_ ? Tint::plain : Tint::yellow},
            [&](size_t c, size_t g) { return count_of(groups[g], classes_[c]); });
    const GridRef size = add(step, {"n" + id, "n", {}, children}, [&](size_t, size_t g) {
      return classes_.omitted() == 0 ? derived(sum_of(sheet.column(counts, g)))
                                     : outside(weight_of(groups[g]));
    });
    const GridRef proportions =
        add(step, {"p" + id, "p", classes_, children},
            [&](size_t c, size_t g) { return derived(counts(c, g) / size(0, g)); });
    const GridRef terms =
        add(step, {"terms" + id, by_gini ? "p²" : "−p log₂ p", classes_, children},
            [&](size_t c, size_t g) { return derived(impurity_term(proportions(c, g))); });
    bands().push_back(
        {{.content = counts, .lane = "counts", .row_names = Side::left, .column_names = true},
         {.content = proportions, .sign = "÷ n", .column_names = true},
         {.content = terms, .sign = "→", .lane = "terms", .column_names = true}});
    Band foot{{.content = size, .lane = "counts"}};
    std::optional<GridRef> others;
    if (classes_.omitted() > 0) {
      others =
          add(step, other_terms_grid("terms" + id + "_other", classes_, {}, children),
              [&](size_t, size_t g) {
                return other_terms(classes_, [&](size_t c) {
                  return sheet.evaluate(impurity_term(weight_of(groups[g], c) / size(0, g))).value;
                });
              });
      foot.push_back({*others});
    }
    const GridRef impurity = add(step, {"impurity" + id, tr("impurity"), {}, children, Tint::blue},
                                 [&](size_t, size_t g) {
                                   std::vector<Formula> cells = sheet.column(terms, g);
                                   if (others) cells.push_back((*others)(0, g));
                                   return derived(by_gini ? 1 - sum_of(cells) : sum_of(cells));
                                 });
    foot.push_back({.content = impurity, .lane = "terms"});
    bands().push_back(foot);
    return {size, impurity};
  }

  // Uses the rule that prediction uses, not the search's ranks, so that the checker compares the
  // two.
  std::vector<Group> partition(const SplitRule& split_rule) const {
    Tree stump(0);
    stump.split(0, split_rule, 0, 0);
    std::vector<Group> children(2);
    std::vector<double> scratch;
    for (size_t i = 0; i < samples_.size(); ++i)
      children[stump.next(0, raw_row(examples_.features, samples_[i].row, scratch)) - 1].push_back(
          i);
    return children;
  }

  GridRef draw_candidate(size_t candidate) {
    const size_t number = candidates_.find(candidate).value() + 1;
    const std::string id = std::to_string(number);
    const Text condition = rule_text(source_, rule(candidate));
    const Text title = tr("Candidate {0}", number);
    sheet.sections.push_back({tr("{0}: {1}?", title, condition)});
    Step step{tr("{0} · {1}", title, tr("the child nodes")),
              tr("The best split on this feature is: {0}? It divides the samples between two child "
                 "nodes, each with its own impurity.",
                 condition),
              {},
              {impurity_equation()}};
    const Axis children{{0, 1}, 2, {tr("yes"), tr("no")}};
    const auto [size, impurity] = draw_impurity(id, children, partition(rule(candidate)), step);
    sheet.steps.push_back(step);
    step = {tr("{0} · {1}", title, tr("gain")),
            tr("Average the children's impurities, weighted by their numbers of samples. The gain "
               "is the "
               "impurity before the split minus that average."),
            {},
            {eq("gain")}};
    const GridRef before = step.grids.emplace_back(sheet.add_echo(parent_.impurity, "before" + id));
    sheet.grids[before.index].symbol = tr("before");
    const Formula mixed =
        (size(0, 0) * impurity(0, 0) + size(0, 1) * impurity(0, 1)) / (size(0, 0) + size(0, 1));
    const GridRef after = add(step, {"after" + id, tr("after"), {}, {}, Tint::blue},
                              [&](size_t, size_t) { return derived(mixed); });
    const GridRef gain =
        add(step, {"gain" + id, tr("gain"), {}, {}, Tint::green}, [&](size_t, size_t) {
          return recorded(replay_.split.candidates[candidate].gain, before() - after());
        });
    bands().back().insert(bands().back().end(), {{before, Spacing::apart},
                                                 {.content = after, .sign = "−"},
                                                 {.content = gain, .sign = "="}});
    sheet.steps.push_back(step);
    return gain;
  }

  void draw_choice(const std::vector<Formula>& gains) {
    Axis rows = whole_axis(gains.size());
    for (const size_t c : candidates_.shown) rows.names.push_back(rule_text(source_, rule(c)));
    Step step{tr("The choice"), tr("Of the {0:feature|features} tried, the one with the largest "
                                   "gain wins. Each child node is then split in the same way.",
                                   replay_.split.candidates.size())};
    const GridRef listed = add(step, {"gains", tr("gain"), rows, {}, Tint::echo},
                               [&](size_t c, size_t) { return derived(gains[c]); });
    const GridRef chosen =
        add(step, {"chosen", tr("chosen"), {}, {}, Tint::green}, [&](size_t, size_t) {
          return recorded(static_cast<double>(candidates_.find(replay_.split.chosen).value()),
                          {Op::arg_max, sheet.column(listed)}, choices_of(rows.names));
        });
    sheet.sections.push_back(
        {step.title,
         {{{.content = listed, .row_names = Side::left}, {.content = chosen, .sign = "→"}}}});
    step.formulas = {eq("best_split")};
    sheet.steps.push_back(step);
  }

  const Source& source_;
  const Examples& examples_;
  const SplitReplay& replay_;
  const std::vector<Sample>& samples_;
  bool weighted_ = false;
  Axis candidates_;
  Axis classes_;
  std::optional<GridRef> targets_;  // if the rows are listed
  Impurities parent_;
};

}  // namespace

Worksheet split_sheet(const Source& source, const Examples& examples, const SplitReplay& replay) {
  SplitDrawing drawing(source, examples, replay);
  return checked(std::move(drawing.sheet));
}

}  // namespace workings
