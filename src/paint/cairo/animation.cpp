// The frames of the animation: a heading, one section, and a caption over a cell's arithmetic.
#include "base/matrix.h"
#include "base/strings.h"
#include "paint/cairo/equations.h"
#include "paint/cairo/flow.h"
#include "paint/cairo/gif.h"
#include "sheet/editing.h"
#include "sheet/formatting.h"

namespace workings {
namespace {

constexpr double edge = 16;
constexpr double heading_height = 44;
constexpr double arithmetic_height = 34;
constexpr double formulas_height = 52;
constexpr size_t most_slider_frames = 12;
constexpr double least_frame_scale = 0.7;
constexpr size_t slow_cells = 3;   // of a step, shown one by one
constexpr size_t fast_frames = 6;  // for the rest of it
const TextStyle caption_style{15};

class Animator {
 public:
  Animator(const Worksheet& sheet, RenderContext& context)
      : sheet_(sheet),
        typesetter_(context),
        viewport_(viewport_for(sheet)),
        image_(image_surface(viewport_.right() + edge, viewport_.bottom() + footer_height())),
        canvas_(image_, typesetter_),
        gif_(image_) {
    for (size_t g = 0; g < sheet.grids.size(); ++g) {
      for (CellId id{g}; id.index < sheet.grids[g].cells.size(); ++id.index) {
        if (sheet[id].is_computed()) state_.unfilled.insert(id);
      }
    }
  }

  std::string run() {
    for (step_ = 0; step_ < sheet_.steps.size(); ++step_) play(sheet_.steps[step_]);
    return gif_.finish();
  }

 private:
  static Box viewport_for(const Worksheet& sheet) {
    const Box largest = largest_section(sheet);
    return {edge, heading_height + edge / 2, std::ceil(std::clamp(largest.width, 760.0, 1200.0)),
            std::ceil(std::clamp(largest.height, 240.0, 640.0))};
  }

  double footer_height() {
    double tallest = 0;
    for (const Step& step : sheet_.steps) {
      tallest = std::max(
          tallest,
          typesetter_.measure(typesetter_.localize(step.caption), caption_style, viewport_.width)
              .height);
    }
    return std::min(tallest, 200.0) + formulas_height + arithmetic_height + 1.5 * edge;
  }

  void play(const Step& step) {
    state_.current.reset();
    state_.grids_in_step.clear();
    for (const GridRef grid : step.grids) {
      state_.grids_in_step.insert(grid.index);
      if (sheet_[grid].tint == Tint::echo)
        std::erase_if(state_.unfilled, [&](CellId cell) { return cell.grid == grid.index; });
    }
    const std::vector<CellId> cells = sheet_.cells_filled_in(step);
    const double reading =
        static_cast<double>(display_width(typesetter_.localize(step.caption))) / 22;
    const bool stands_still = cells.empty() || has_blanks(sheet_);
    const Section& section = sheet_.sections[sheet_.section_of(step)];
    // The slider runs once, for the first step that shows its section.
    const bool slides = played_.insert(&section).second;
    add_frame(section, 1 + (stands_still ? reading : reading / 2),
              slides ? 0 : section.slider.first_shown);
    const size_t stops = slides ? section.slider.stops.size() : 0;
    const size_t leap = divide_up(stops, most_slider_frames);
    for (size_t stop = stops > 1 ? 1 + (stops - 2) % leap : stops; stop < stops; stop += leap)
      add_frame(section, stop + 1 == stops ? 2.5 : 0.7, stop);
    const size_t stride = 1 + (cells.size() - std::min(cells.size(), slow_cells + 1)) / fast_frames;
    for (size_t i = 0; i < cells.size() && !stands_still; ++i) {
      state_.unfilled.erase(cells[i]);
      state_.current = cells[i];
      const size_t left = cells.size() - 1 - i;
      if (i >= slow_cells && left % stride != 0) continue;
      const bool is_end = left == 0 && step_ + 1 == sheet_.steps.size();
      const double seconds = i < slow_cells || left == 0 ? 1.2 : 0.4;
      add_frame(sheet_.sections[sheet_.section_of({.grids = {{cells[i].grid}}})],
                is_end ? 5 : seconds);
    }
  }

  // The middle of what the step is working on.
  CanvasPoint focus(const Page& page) const {
    const size_t grid = state_.current                 ? state_.current->grid
                        : state_.grids_in_step.empty() ? 0
                                                       : *state_.grids_in_step.rbegin();
    for (const auto& [own, box] : page.grids) {
      if (own.index == grid) return {box.x + box.width / 2, box.y + box.height / 2};
    }
    return {0, 0};
  }

  void paint_viewport(const Page& page) {
    const double scale =
        std::clamp(std::min(viewport_.width / page.width, viewport_.height / page.height),
                   least_frame_scale, 1.0);
    // Centred if it fits, and else moved to bring the focus into view.
    const auto shift = [&](double room, double length, double middle) {
      const double spare = room - scale * length;
      return std::round(spare >= 0 ? spare / 2 : std::clamp(room / 2 - scale * middle, spare, 0.0));
    };
    const CanvasPoint middle = focus(page);
    const CanvasPoint origin{viewport_.x + shift(viewport_.width, page.width, middle.x) + 0.5,
                             viewport_.y + shift(viewport_.height, page.height, middle.y) + 0.5};
    canvas_.clipped(viewport_, [&] {
      canvas_.within(origin, scale, [&] { paint_page(canvas_, sheet_, page, state_); });
    });
  }

  void add_frame(const Section& section, double seconds, size_t stop = 0) {
    const Step& step = sheet_.steps[step_];
    canvas_.clear();
    const double half = viewport_.width / 2;
    canvas_.write(typesetter_.localize(sheet_.title), {edge, 0, half, heading_height},
                  {20, colours::ink, Face::bold});
    canvas_.write(
        typesetter_.localize(tr("{0} / {1} · {2}", step_ + 1, sheet_.steps.size(), step.title)),
        {edge + half, 0, half, heading_height}, {16, colours::computed, Face::bold, Align::right});
    for (const double y : {heading_height, viewport_.bottom() + edge / 2})
      canvas_.fill({0, y, viewport_.right() + edge, 1}, colours::rule);
    const Section still = at_frame(section, stop);
    paint_viewport(lay_out(sheet_, still));
    const double top = cairo_image_surface_get_height(image_.get()) - arithmetic_height - edge / 4;
    const MathBox formulas = typeset(step.formulas, 17, viewport_.width, typesetter_);
    formulas.paint(canvas_,
                   {edge, top - (formulas_height + formulas.height()) / 2 + formulas.ascent});
    if (!section.slider.stops.empty()) {
      canvas_.write(typesetter_.localize(section.slider.stops[stop]),
                    {edge, top, viewport_.width, arithmetic_height},
                    {18, colours::computed, Face::bold});
    }
    canvas_.paragraph(typesetter_.localize(step.caption),
                      {edge, viewport_.bottom() + edge, viewport_.width}, caption_style);
    if (state_.current) {
      canvas_.write(typesetter_.localize(arithmetic(sheet_, *state_.current)),
                    {edge, top, viewport_.width, arithmetic_height},
                    {18, colours::computed, Face::maths});
    }
    gif_.add_frame(std::min(seconds, 15.0));
  }

  const Worksheet& sheet_;
  Typesetter typesetter_;
  Box viewport_;
  Surface image_;
  Canvas canvas_;
  GifWriter gif_;
  std::set<const Section*> played_;
  FillState state_;
  size_t step_ = 0;
};

}  // namespace

std::string sheet_gif(const Worksheet& sheet, RenderContext& context) {
  return Animator(sheet, context).run();
}

}  // namespace workings
