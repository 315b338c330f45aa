#include "base/strings.h"
#include "explain/trees/path.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr size_t max_ends = 6;
constexpr double end_width = 4.2;  // in cell heights
constexpr double level_height = 1.7;
constexpr size_t max_letters = 18;
constexpr double gap = 0.16;  // between a branch and the words at its ends, in levels

// A text that fits is returned as it is, so that a lesson can still rename its parts.
Text cut_short(const Text& text, size_t letters) {
  const auto cut = [&](Language language) { return shortened(text.in(language), letters); };
  const auto fits = [&](Language language) { return cut(language) == text.in(language); };
  return std::ranges::all_of(all_values<Language>(), fits) ? text : Text::in_each(cut);
}

class TreeLayout {
 public:
  TreeLayout(const Source& source, const Tree& tree, std::span<const uint32_t> first_nodes,
             FunctionRef<Text(uint32_t)> leaf_text)
      : source_(source), tree_(tree), leaf_text_(leaf_text) {
    // The first few are expanded, and then the others breadth first.
    for (const uint32_t node : first_nodes.first(std::min(first_nodes.size(), max_ends - 2)))
      open(node);
    size_t next = 0;
    while (next < shown_.size()) open(shown_[next++]);  // open() appends to shown_
    place(0, 0);
    plot.x = {0, ends_};
    plot.y = {depth_ + 0.3, -0.3};
    plot.width = ends_ * end_width;
    plot.height = (depth_ + 0.6) * level_height;
    plot.axes_through_origin = false;
  }

  Plot plot;
  std::vector<TreePicture::Branch> branches;

 private:
  bool is_open(uint32_t node) const { return std::ranges::count(opened_, node) > 0; }

  void open(uint32_t node) {
    if (tree_.is_leaf(node) || is_open(node) || opened_.size() + 1 == max_ends) return;
    opened_.push_back(node);
    shown_.insert(shown_.end(), {tree_.left(node), tree_.left(node) + 1});
  }

  // Lays out a subtree, and returns its root's x.
  double place(uint32_t node, size_t depth) {
    const auto y = static_cast<double>(depth);
    depth_ = std::max(depth_, y);
    if (!is_open(node)) {
      plot.annotations.push_back(
          {ends_ + 0.5, y, tree_.is_leaf(node) ? cut_short(leaf_text_(node), max_letters) : "…"});
      return ends_++ + 0.5;
    }
    const uint32_t left = tree_.left(node);
    const std::array xs{place(left, depth + 1), place(left + 1, depth + 1)};
    const double x = (xs[0] + xs[1]) / 2;
    for (const uint32_t side : {0, 1}) {
      plot.series.push_back({Mark::line, {{x, y + gap}, {xs[side], y + 1 - gap}}});
      branches.push_back({left + side, plot.series.back().points});
    }
    if (depth == 0) {
      plot.annotations.push_back({(x + xs[0]) / 2, 0.5, tr("yes")});
      plot.annotations.push_back({(x + xs[1]) / 2, 0.5, tr("no")});
    }
    plot.annotations.push_back(
        {x, y, cut_short(rule_text(source_, tree_.rule(node)), 2 * max_letters - 2)});
    return x;
  }

  const Source& source_;
  const Tree& tree_;
  FunctionRef<Text(uint32_t)> leaf_text_;
  std::vector<uint32_t> opened_;
  std::vector<uint32_t> shown_;
  double ends_ = 0;
  double depth_ = 0;
};

}  // namespace

TreePicture tree_picture(const Source& source, const Tree& tree,
                         std::span<const uint32_t> first_nodes,
                         FunctionRef<Text(uint32_t)> leaf_text) {
  const TreeLayout layout(source, tree, first_nodes, leaf_text);
  return {layout.plot, layout.branches};
}

Text leaf_summary(const Tree& tree, uint32_t leaf, const Target& target, bool holds_proportions) {
  const std::span<const LeafValue> values = tree.values(leaf);
  if (values.empty()) return "0";
  const LeafValue best = std::ranges::max(values, {}, &LeafValue::value);
  return holds_proportions ? target.classes[best.output] : short_number(best.value);
}

Plot path_picture(const Worksheet& sheet, const PathView& view, const DrawnPath& path) {
  TreePicture picture = tree_picture(view.source, view.tree, view.nodes, [&](uint32_t leaf) {
    return leaf_summary(view.tree, leaf, view.source.schema.target, view.holds_proportions);
  });
  for (TreePicture::Branch& branch : picture.branches) {
    for (auto& point : branch.points) {
      point.first = follow_tree(sheet, view, path, [&](uint32_t node) {
        return node == branch.node ? std::optional(point.first) : std::nullopt;
      });
    }
    if (branch.points[0].first.op != Op::stale)
      picture.plot.series.push_back({Mark::path, branch.points});
  }
  return picture.plot;
}

}  // namespace workings
