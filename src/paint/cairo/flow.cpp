#include "paint/cairo/flow.h"

#include "paint/cairo/equations.h"
#include "sheet/formatting.h"
#include "sheet/narration.h"

namespace workings {
namespace {

constexpr double least_print_scale = 0.6;
constexpr double least_scale_for_height = 0.75;

// Cuts `length` into intervals of at most `room`, between the boxes wherever possible.
std::vector<Interval> cut_between(const std::vector<Interval>& boxes, double length, double room) {
  std::vector<Interval> intervals;
  for (double start = 0; start < length; start = intervals.back().high) {
    double end = length <= start + room + 1 ? length : start;
    for (const Interval& box : boxes) {
      const double at = box.high + 2;
      const bool is_clear = std::ranges::none_of(
          boxes, [&](const Interval& other) { return other.low < at && at < other.high; });
      if (is_clear && at <= start + room) end = std::max(end, at);
    }
    intervals.push_back({start, end > start ? end : start + room});
  }
  return intervals;
}

std::vector<Box> tiles_of(const Page& page, double width, double height) {
  std::vector<Box> boxes;
  for (const PlacedText& text : page.texts) boxes.push_back(text.box);
  // A heading stays with what is under it.
  const auto with_heading = [](Box box) {
    return Box{box.x, box.y - 3, box.width, box.height + 3};
  };
  for (const PlacedGrid& grid : page.grids) boxes.push_back(with_heading(grid.box));
  for (const PlacedPlot& plot : page.plots) boxes.push_back(with_heading(plot.box));
  std::vector<Interval> vertical;
  for (const Box& box : boxes) vertical.push_back({box.y, box.bottom()});
  std::vector<Box> tiles;
  for (const Interval down : cut_between(vertical, page.height, height)) {
    std::vector<Interval> horizontal;
    double used = 0;
    for (const Box& box : boxes) {
      if (box.bottom() <= down.low || box.y >= down.high) continue;
      horizontal.push_back({box.x, box.right()});
      used = std::max(used, box.right() + 2);
    }
    for (const Interval across : cut_between(horizontal, used, width))
      tiles.push_back({across.low, down.low, across.high - across.low, down.high - down.low});
  }
  return tiles;
}

class Flow {
 public:
  Flow(const Worksheet& sheet, const FlowOptions& options, Typesetter& typesetter)
      : sheet_(sheet), options_(options), typesetter_(typesetter) {
    add_words(sheet.title, {24, colours::ink, Face::bold}, 0);
    add_words(sheet.summary, {14, colours::faint}, 6);
    for (const auto& [section, steps] : reading_order(sheet)) {
      add_section(sheet.sections[section]);
      flowables.back().keeps_with_next = options.with_steps && !steps.empty();
      for (size_t i = 0; i < steps.size() && options.with_steps; ++i) add_step(steps[i]);
    }
    if (!options.with_steps || sheet.terms.empty()) return;
    add_words(tr("Terms"), {15, colours::faint, Face::bold}, 22);
    for (const auto& [name, definition] : sheet.terms) {
      add_words(tr("{0}: {1}", name, definition), {12.5}, 6);
      flowables.back().keeps_with_next = false;
    }
  }

  std::vector<Flowable> flowables;

 private:
  void add_words(const Text& words, const TextStyle& style, double above) {
    const std::string text = typesetter_.localize(words);
    const Box box{0, above, options_.width};
    flowables.push_back({above + typesetter_.measure(text, style, box.width).height,
                         [=](Canvas& canvas) { canvas.paragraph(text, box, style); }, true});
  }

  void add_section(const Section& section) {
    constexpr double gap = 8;
    add_words(section.title, {15, colours::faint, Face::bold}, 22);
    const auto stills = std::make_shared<Section>(as_stills(section));
    const auto page = std::make_shared<Page>(lay_out(sheet_, *stills));
    double scale = std::clamp(options_.width / page->width, least_print_scale, 1.0);
    if (const double down = options_.most_height / page->height; down >= least_scale_for_height)
      scale = std::min(scale, down);
    for (const Box& tile : tiles_of(*page, options_.width / scale, options_.most_height / scale)) {
      const double left = std::max(0.0, options_.width - scale * page->width) / 2;
      const auto paint = [=, &sheet = sheet_, plots_owner = stills](Canvas& canvas) {
        canvas.within({left - scale * tile.x, gap - scale * tile.y}, scale,
                      [&] { canvas.clipped(tile, [&] { paint_page(canvas, sheet, *page); }); });
      };
      flowables.push_back({scale * tile.height + 2 * gap, paint});
    }
  }

  // Its title on the left, and on the right its caption, its formulas and one cell's arithmetic.
  void add_step(size_t index) {
    constexpr double gap = 5;
    const Step& step = sheet_.steps[index];
    const std::string number = std::to_string(index + 1);
    const std::string heading =
        typesetter_.localize(sheet_.sections[sheet_.section_of(step)].title);
    const std::string title =
        typesetter_.localize(step.title) == heading ? "" : typesetter_.localize(step.title);
    const std::string caption = typesetter_.localize(step.caption);
    const std::optional<CellId> cell = best_example(sheet_, step);
    const std::string example = cell ? typesetter_.localize(arithmetic(sheet_, *cell)) : "";
    if (caption.empty() && example.empty() && step.formulas.empty()) return;
    const TextStyle bold{12.5, colours::ink, Face::bold};
    const TextStyle plain{12.5};
    const TextStyle maths{12.5, colours::computed, Face::maths};
    const Box left{28, gap, 0.22 * options_.width};
    const double indent = title.empty() ? left.x : left.right() + 12;
    const Box right{indent, gap, options_.width - indent};
    Box under = right;
    under.y += typesetter_.measure(caption, plain, right.width).height + 3;
    const MathBox formulas = typeset(step.formulas, 14, right.width, typesetter_);
    const CanvasPoint baseline{right.x, under.y + 2 + formulas.ascent};
    if (!step.formulas.empty()) under.y += formulas.height() + 7;
    const double height =
        std::max(under.y + typesetter_.measure(example, maths, under.width).height,
                 gap + typesetter_.measure(title, bold, left.width).height);
    flowables.push_back({height + gap, [=](Canvas& canvas) {
                           canvas.line({0, 0}, {right.right(), 0}, {colours::rule});
                           canvas.paragraph(number, {0, gap}, bold);
                           canvas.paragraph(title, left, bold);
                           canvas.paragraph(caption, right, plain);
                           formulas.paint(canvas, baseline);
                           canvas.paragraph(example, under, maths);
                         }});
  }

  const Worksheet& sheet_;
  const FlowOptions& options_;
  Typesetter& typesetter_;
};

}  // namespace

std::vector<Flowable> flow_of(const Worksheet& sheet, const FlowOptions& options,
                              Typesetter& typesetter) {
  return Flow(sheet, options, typesetter).flowables;
}

Box largest_section(const Worksheet& sheet) {
  Box largest;
  for (const Section& section : sheet.sections) {
    const Section stills = as_stills(section);
    const Page page = lay_out(sheet, stills);
    largest = {0, 0, std::max(largest.width, page.width), std::max(largest.height, page.height)};
  }
  return largest;
}

}  // namespace workings
