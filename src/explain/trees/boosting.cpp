#include <deque>
#include <set>

#include "explain/activations.h"
#include "explain/losses.h"
#include "explain/trees/path.h"
#include "sheet/check.h"
#include "sheet/formatting.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t max_listed_samples = 12;

// One tree of gradient boosting. The samples run across, and the leaves down.
class BoostedTreeDrawing {
 public:
  // A sheet of several trees carries the labels, the settings and the scores on from `earlier`.
  BoostedTreeDrawing(Worksheet& sheet, const Source& source, const Examples& examples,
                     const BoostingReplay& replay, size_t index, const BoostedTreeDrawing* earlier)
      : sheet_(sheet),
        source_(source),
        examples_(examples),
        replay_(replay),
        seen_(replay.trees[index]),
        output_((replay.first + index) % seen_.scores_before.size()),
        id_(std::to_string(replay.first + index + 1)),
        title_(tr("Tree {0}", id_)),
        leaf_of_(seen_.rows.size()) {
    find_leaves(seen_.tree, examples.features, seen_.rows, leaf_of_);
    choose_windows();
    draw_givens(earlier);
    draw_derivatives();
    draw_membership();
    draw_update(draw_leaves());
    const auto leaf_text = [&](uint32_t leaf) { return leaf_name(leaf); };
    if (seen_.tree.size() > 1)
      bands_.push_back(floating(tree_picture(source, seen_.tree, std::array{0U}, leaf_text).plot));
    sheet.sections.push_back({title_, bands_});
  }

 private:
  Text leaf_name(uint32_t leaf) const {
    size_t number = 0;
    for (uint32_t node = 0; node <= leaf; ++node) number += seen_.tree.is_leaf(node) ? 1 : 0;
    return tr("leaf {0}", number);
  }

  // Of many samples, those with the largest gradients, and the leaves that they fall into.
  void choose_windows() {
    std::vector<double> sizes;
    for (const double gradient : seen_.gradients) sizes.push_back(std::abs(gradient));
    samples_ = window_on(sizes, sizes.size() <= max_listed_samples ? sizes.size() : usual_window);
    std::set<size_t> leaves;
    for (const size_t s : samples_.shown) {
      samples_.names.push_back(tr("sample {0}", seen_.rows[s] + 1));
      leaves.insert(leaf_of_[s]);
    }
    numbered_ = samples_;
    for (size_t& position : numbered_.shown) position = seen_.rows[position];
    nodes_.assign(leaves.begin(), leaves.end());
    leaves_ = {{}, seen_.tree.leaves()};
    for (size_t number = 0, node = 0; node < seen_.tree.size(); ++node) {
      if (!seen_.tree.is_leaf(static_cast<uint32_t>(node))) continue;
      if (leaves.contains(node)) {
        leaves_.shown.push_back(number);
        leaves_.names.push_back(leaf_name(static_cast<uint32_t>(node)));
      }
      ++number;
    }
  }

  GridRef place_row(GridRef grid, const Text& name, Step& step) {
    bands_.push_back(
        {{Label{{name}}},
         {.content = grid, .lane = "samples", .column_names = bands_.empty(), .headed = false}});
    return step.grids.emplace_back(grid);
  }
  GridRef add_row(const std::string& id, const Text& symbol, const Text& name, Tint tint,
                  Step& step, FunctionRef<Cell(size_t)> make) {
    return place_row(sheet_.add({id + id_, symbol, {}, numbered_, tint},
                                [&](size_t, size_t s) { return make(s); }),
                     name, step);
  }
  void add_step(Step step) {
    step.title = tr("{0} · {1}", title_, step.title);
    sheet_.steps.push_back(std::move(step));
  }

  void draw_givens(const BoostedTreeDrawing* earlier) {
    Step step{tr("the scores so far"),
              replay_.first == 0 && earlier == nullptr
                  ? tr("Before the first tree, every sample has the same score F: the constant "
                       "with the lowest loss.")
                  : tr("A sample's score F is the starting constant plus all the earlier trees."),
              {},
              {eq("boosting_sum")}};
    if (samples_.omitted() > 0)
      step.caption =
          tr("{0} Of this tree's {1} samples, the {2} with the largest gradients are shown.",
             step.caption, samples_.total, samples_.size());
    draw_split_features(step);
    if (earlier != nullptr) {
      y_ = place_row(sheet_.add_echo(earlier->y_, "y" + id_), tr("label y"), step);
      scores_ = place_row(sheet_.add_echo(earlier->new_scores_, "F" + id_), tr("score F"), step);
      rate_ = sheet_.add_echo(earlier->rate_, "lr" + id_);
      l2_ = sheet_.add_echo(earlier->l2_, "l2_" + id_);
      return add_step(step);
    }
    const Target& target = source_.schema.target;
    const Choices classes = examples_.classes > 0 ? class_choices(target) : nullptr;
    y_ = add_row("y", "y", tr("label y"), Tint::yellow, step, [&](size_t s) {
      return given(examples_.targets[seen_.rows[samples_[s]]], classes);
    });
    const size_t outputs = seen_.scores_before.size();
    scores_ =
        add_row("F", "F",
                outputs == 1 ? tr("score F") : tr("score F of {0}", quote(target.classes[output_])),
                Tint::plain, step,
                [&](size_t s) { return given(seen_.scores_before[output_][samples_[s]]); });
    rate_ = sheet_.add_cell({"lr" + id_, "α", {}, {}, Tint::yellow}, given(replay_.rate));
    l2_ = sheet_.add_cell({"l2_" + id_, "λ", {}, {}, Tint::yellow}, given(replay_.l2));
    add_step(step);
  }

  // The features that the shown samples' paths test, from the top of the tree down.
  void draw_split_features(Step& step) {
    constexpr size_t most_features = 4;
    const Tree& tree = seen_.tree;
    std::vector<bool> is_on_a_path(tree.size());
    for (const size_t leaf : nodes_) is_on_a_path[leaf] = true;
    for (auto node = static_cast<uint32_t>(tree.size()); node-- > 0;) {
      if (!tree.is_leaf(node))
        is_on_a_path[node] = is_on_a_path[tree.left(node)] || is_on_a_path[tree.left(node) + 1];
    }
    std::set<size_t> drawn;
    for (uint32_t node = 0; node < tree.size() && drawn.size() < most_features; ++node) {
      if (tree.is_leaf(node) || !is_on_a_path[node] || !drawn.insert(tree.feature(node)).second)
        continue;
      const size_t feature = tree.feature(node);
      const Text name = feature_name(source_, feature);
      add_row(node == 0 ? "x" : "x" + std::to_string(drawn.size()) + "_", name, name, Tint::yellow,
              step, [&](size_t s) {
                const Row row = seen_.rows[samples_[s]];
                std::vector<double> scratch;
                Cell cell = tree_cell(source_, feature, row,
                                      raw_row(examples_.features, row, scratch)[feature]);
                cell.origin = Origin::constant;
                return cell;
              });
    }
  }

  // The sigmoid of the score, or its softmax among the scores of all the classes.
  GridRef draw_probabilities(Step& step) {
    std::optional<GridRef> others;
    if (examples_.classes > 2) {
      others = add_row("F_other", tr("other classes"), tr("Σ exp(F) of the other classes"),
                       Tint::plain, step, [&](size_t s) {
                         return other_terms({{output_}, examples_.classes}, [&](size_t c) {
                           return std::exp(seen_.scores_before[c][samples_[s]]);
                         });
                       });
    }
    return add_row("p", "p", tr("probability p"), Tint::green, step, [&](size_t s) {
      const Formula score = scores_(0, s);
      const Formula power = apply(Op::exp, score);
      return derived(
          others ? power / (power + (*others)(0, s))
                 : activation_formula(Activation::sigmoid, score, sheet_.evaluate(score).value));
    });
  }

  // One sample's gradient and hessian, before its weight.
  std::pair<Formula, Formula> derivatives_at(size_t s, std::optional<GridRef> p) const {
    const Formula score = scores_(0, s);
    const Formula y = y_(0, s);
    if (p) {
      const auto label = static_cast<double>(examples_.classes == 2 ? 1 : output_);
      const Formula own = (*p)(0, s);
      return {own - Formula(Op::if_equal, {y, label, 1, 0}), own * (1 - own)};
    }
    const Formula gradient = gradient_formula(replay_.loss, score, y);
    if (replay_.loss.kind == Loss::poisson) return {gradient, apply(Op::exp, score)};
    if (replay_.loss.kind == Loss::gamma) return {gradient, y * apply(Op::exp, -score)};
    return {gradient, 1};
  }

  void draw_derivatives() {
    Step step{
        tr("gradients and hessians"),
        examples_.classes > 0
            ? tr("For the cross-entropy, the gradient g is the probability minus the label, "
                 "p − y, and the hessian h is p(1 − p).")
        : replay_.loss.kind == Loss::squared
            ? tr("For the squared loss, the gradient g is F − y, which is minus the residual. "
                 "The hessian h, the second derivative, is 1.")
            : tr("The gradient g and the hessian h are the first and second derivatives of "
                 "each sample's loss with respect to its score."),
        {},
        {eq("boosting_gradient"), eq("boosting_hessian")}};
    if (examples_.classes > 0)
      step.caption = tr("{0} Here y is 1 for {1}, and otherwise 0.", step.caption,
                        quote(source_.schema.target.classes[examples_.classes == 2 ? 1 : output_]));
    if (!examples_.weights.empty())
      step.caption =
          tr("{0} Both are multiplied by the sample's weight, relative to the mean weight.",
             step.caption);
    const std::optional<GridRef> p =
        examples_.classes > 0 ? std::optional(draw_probabilities(step)) : std::nullopt;
    const auto weighted = [&](size_t s, const Formula& own) {
      const double weight =
          examples_.weights.empty() ? 1 : examples_.weights[seen_.rows[samples_[s]]];
      return weight == 1 ? own : weight * own;
    };
    gradients_ = add_row("g", "g", tr("gradient g"), Tint::blue, step, [&](size_t s) {
      return recorded(seen_.gradients[samples_[s]], weighted(s, derivatives_at(s, p).first));
    });
    hessians_ = add_row("h", "h", tr("hessian h"), Tint::blue, step, [&](size_t s) {
      const Formula formula = weighted(s, derivatives_at(s, p).second);
      return formula.cells().empty() ? constant(seen_.hessians[samples_[s]])
                                     : recorded(seen_.hessians[samples_[s]], formula);
    });
    add_step(step);
  }

  void draw_membership() {
    const GridRef members = sheet_.add(
        {"member" + id_, tr("member"), leaves_, numbered_},
        [&](size_t l, size_t s) { return constant(leaf_of_[samples_[s]] == nodes_[l] ? 1 : 0); });
    sheet_.grids[members.index].is_picture = true;
    bands_.push_back(
        {{.content = members, .lane = "samples", .row_names = Side::left, .headed = false}});
    add_step({tr("the tree"),
              tr("The tree is grown one split at a time. Each is chosen for its gain, which puts "
                 "samples with similar gradients together. A 1 marks the leaf that each sample "
                 "falls into."),
              {members},
              {eq("boosting_gain")}});
  }

  // A column with each leaf's sum of `values`.
  GridRef add_sums(const std::string& letter, GridRef values, const std::vector<double>& all,
                   Band& band, Step& step) {
    std::optional<GridRef> others;
    if (samples_.omitted() > 0) {
      others = step.grids.emplace_back(sheet_.add(
          other_terms_grid(letter + id_ + "_other", samples_, leaves_, {}), [&](size_t l, size_t) {
            return other_terms(samples_,
                               [&](size_t s) { return leaf_of_[s] == nodes_[l] ? all[s] : 0; });
          }));
      sheet_.grids[others->index].symbol = tr("other samples");
      sheet_.grids[others->index].note =
          tr("the sum over this leaf's samples that the sheet has no room for");
      band.push_back({*others});
    }
    const GridRef sums =
        sheet_.add({letter + id_, letter, leaves_, {}, Tint::blue}, [&](size_t l, size_t) {
          std::vector<Formula> terms;
          for (size_t s = 0; s < samples_.size(); ++s) {
            if (leaf_of_[samples_[s]] == nodes_[l]) terms.push_back(values(0, s));
          }
          if (others) terms.push_back((*others)(l));
          return derived(sum_of(terms));
        });
    band.push_back({sums});
    return step.grids.emplace_back(sums);
  }

  GridRef draw_leaves() {
    Band& band = bands_.back();
    Step step{tr("the leaves"),
              tr("Add up each leaf's gradients G and hessians H. Its value f is the Newton step "
                 "−G / (H + λ), shrunk by the learning rate α. For the squared loss with λ = 0, "
                 "that is α times the leaf's mean residual."),
              {rate_, l2_},
              {eq("boosting_gradient_sum"), eq("boosting_hessian_sum"), eq("boosting_leaf")}};
    const GridRef g = add_sums("G", gradients_, seen_.gradients, band, step);
    const GridRef h = add_sums("H", hessians_, seen_.hessians, band, step);
    const GridRef values =
        sheet_.add({"leaf" + id_, "f", leaves_, {}, Tint::green, true}, [&](size_t l, size_t) {
          constexpr double least = QuantizedGradients::min_hessian;
          const Formula curvature =
              sheet_.evaluate(h(l)).value < least ? Formula(Op::max, {h(l), least}) : h(l);
          return recorded(leaf_output(seen_.tree, static_cast<uint32_t>(nodes_[l]), output_),
                          -rate_() * g(l) / (curvature + l2_()));
        });
    band.push_back({.content = values, .sign = "→"});
    bands_.front().insert(bands_.front().end(), {{rate_, Spacing::apart}, {l2_}});
    step.grids.push_back(values);
    add_step(step);
    return values;
  }

  void draw_update(GridRef values) {
    Step step{tr("the new scores"),
              tr("Each sample adds the value of its leaf to its score. The next tree is fitted to "
                 "the gradients that remain."),
              {},
              {eq("boosting_update")}};
    new_scores_ = add_row("F_new", "F′", tr("new score F′"), Tint::green, step, [&](size_t s) {
      const size_t leaf = std::ranges::find(nodes_, leaf_of_[samples_[s]]) - nodes_.begin();
      return recorded(seen_.scores_after[samples_[s]], scores_(0, s) + values(leaf));
    });
    add_step(step);
  }

  Worksheet& sheet_;
  const Source& source_;
  const Examples& examples_;
  const BoostingReplay& replay_;
  const WatchedTree& seen_;
  size_t output_;
  std::string id_;
  Text title_;
  std::vector<uint32_t> leaf_of_;  // for each of the tree's samples
  Axis samples_;                   // by their positions among the tree's
  Axis numbered_;                  // the same, by their rows in the table
  Axis leaves_;
  std::vector<size_t> nodes_;  // of the shown leaves
  std::vector<Band> bands_;
  GridRef y_, scores_, rate_, l2_, gradients_, hessians_, new_scores_;
};

}  // namespace

Worksheet boosting_sheet(const Source& source, const Examples& examples,
                         const BoostingReplay& replay) {
  Worksheet sheet;
  std::deque<BoostedTreeDrawing> drawings;
  for (size_t t = 0; t < replay.trees.size(); ++t) {
    // A later tree goes on from the same row of scores only if it has the same samples.
    const WatchedTree& own = replay.trees[t];
    if (t > 0 && (own.scores_before.size() > 1 || own.rows != replay.trees[0].rows ||
                  own.rows.size() > max_listed_samples))
      break;
    drawings.emplace_back(sheet, source, examples, replay, t, t > 0 ? &drawings.back() : nullptr);
  }
  return checked(std::move(sheet));
}

}  // namespace workings
