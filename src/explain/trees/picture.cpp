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

class Picture {
 public:
  Picture(const PathView& view, const DrawnPath& path) : view_(view), path_(path) {
    // The path's first splits are expanded, and then the others breadth first.
    for (size_t q = 0; q + 1 < view.nodes.size() && q < max_ends - 2; ++q) open(view.nodes[q]);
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

 private:
  bool is_open(uint32_t node) const { return std::ranges::count(opened_, node) > 0; }

  void open(uint32_t node) {
    if (view_.tree.is_leaf(node) || is_open(node) || opened_.size() + 1 == max_ends) return;
    opened_.push_back(node);
    shown_.insert(shown_.end(), {view_.tree.left(node), view_.tree.left(node) + 1});
  }

  Text end_text(uint32_t node) const {
    if (!view_.tree.is_leaf(node)) return "…";
    const std::span<const LeafValue> values = view_.tree.values(node);
    if (values.empty()) return "0";
    const LeafValue best = std::ranges::max(values, {}, &LeafValue::value);
    if (!view_.holds_proportions) return short_number(best.value);
    return cut_short(view_.source.schema.target.classes[best.output], max_letters);
  }

  // Lays out a subtree, and returns its root's x.
  double place(uint32_t node, size_t depth) {
    const auto y = static_cast<double>(depth);
    depth_ = std::max(depth_, y);
    if (!is_open(node)) {
      plot.annotations.push_back({ends_ + 0.5, y, end_text(node)});
      return ends_++ + 0.5;
    }
    const uint32_t left = view_.tree.left(node);
    const std::array xs{place(left, depth + 1), place(left + 1, depth + 1)};
    const double x = (xs[0] + xs[1]) / 2;
    for (const uint32_t side : {0, 1}) {
      plot.series.push_back({Mark::line, {{x, y + gap}, {xs[side], y + 1 - gap}}});
      if (depth + 1 >= view_.nodes.size() || view_.nodes[depth + 1] != left + side) continue;
      plot.series.push_back({Mark::path,
                             {{path_.unless_rerouted(x, depth + 1), y + gap},
                              {path_.unless_rerouted(xs[side], depth + 1), y + 1 - gap}}});
    }
    if (depth == 0) {
      plot.annotations.push_back({(x + xs[0]) / 2, 0.5, tr("yes")});
      plot.annotations.push_back({(x + xs[1]) / 2, 0.5, tr("no")});
    }
    plot.annotations.push_back(
        {x, y, cut_short(rule_text(view_.source, view_.tree.rule(node)), 2 * max_letters - 2)});
    return x;
  }

  const PathView& view_;
  const DrawnPath& path_;
  std::vector<uint32_t> opened_;
  std::vector<uint32_t> shown_;
  double ends_ = 0;
  double depth_ = 0;
};

}  // namespace

Plot tree_picture(const PathView& view, const DrawnPath& path) { return Picture(view, path).plot; }

}  // namespace workings
