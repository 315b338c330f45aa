// The frames of the animation: a heading, one section, and a caption over a cell's arithmetic.
#include "base/strings.h"
#include "paint/flow.h"
#include "paint/gif.h"
#include "sheet/rework.h"
#include "sheet/spelling.h"

namespace workings {
namespace {

constexpr double edge = 16;
constexpr double heading_height = 44;
constexpr double arithmetic_height = 34;
constexpr double least_film_scale = 0.7;
constexpr size_t slow_cells = 3;   // of a step, shown one by one
constexpr size_t fast_frames = 6;  // for the rest of it
const TypeStyle caption_type{15};

class Projector {
 public:
  Projector(const Worksheet& sheet, Press& press)
      : sheet_(sheet),
        typesetter_(press),
        stage_(stage_for(sheet)),
        image_(image_surface(stage_.right() + edge, stage_.bottom() + footer_height())),
        canvas_(image_, typesetter_),
        gif_(image_) {
    for (const Section& section : sheet.sections) pages_.push_back(lay_out(sheet, section));
    for (size_t g = 0; g < sheet.grids.size(); ++g) {
      for (CellId id{g}; id.index < sheet.grids[g].cells.size(); ++id.index) {
        if (sheet[id].is_computed()) moment_.unfilled.insert(id);
      }
    }
  }

  std::string run() {
    for (step_ = 0; step_ < sheet_.steps.size(); ++step_) play(sheet_.steps[step_]);
    return gif_.finish();
  }

 private:
  static Box stage_for(const Worksheet& sheet) {
    const Box largest = largest_section(sheet);
    return {edge, heading_height + edge / 2, std::ceil(std::clamp(largest.width, 760.0, 1200.0)),
            std::ceil(std::clamp(largest.height, 240.0, 640.0))};
  }

  double footer_height() {
    double tallest = 0;
    for (const Step& step : sheet_.steps) {
      tallest = std::max(
          tallest,
          typesetter_.measure(typesetter_.say(step.caption), caption_type, stage_.width).height);
    }
    return std::min(tallest, 200.0) + arithmetic_height + 1.5 * edge;
  }

  void play(const Step& step) {
    moment_.current.reset();
    moment_.grids_in_step.clear();
    for (const GridRef grid : step.grids) {
      moment_.grids_in_step.insert(grid.index);
      if (sheet_[grid].tint == Tint::echo)
        std::erase_if(moment_.unfilled, [&](CellId cell) { return cell.grid == grid.index; });
    }
    const std::vector<CellId> turns = sheet_.turns_of(step);
    const double reading = static_cast<double>(display_width(typesetter_.say(step.caption))) / 22;
    const bool stands_still = turns.empty() || has_blanks(sheet_);
    shoot(sheet_.section_of(step), 1 + (stands_still ? reading : reading / 2));
    const size_t stride = 1 + (turns.size() - std::min(turns.size(), slow_cells + 1)) / fast_frames;
    for (size_t turn = 0; turn < turns.size() && !stands_still; ++turn) {
      moment_.unfilled.erase(turns[turn]);
      moment_.current = turns[turn];
      const size_t left = turns.size() - 1 - turn;
      if (turn >= slow_cells && left % stride != 0) continue;
      const bool is_end = left == 0 && step_ + 1 == sheet_.steps.size();
      const double seconds = turn < slow_cells || left == 0 ? 1.2 : 0.4;
      shoot(sheet_.section_of({.grids = {{turns[turn].grid}}}), is_end ? 5 : seconds);
    }
  }

  // The middle of what the step is working on.
  Spot focus(const Page& page) const {
    const size_t grid = moment_.current                 ? moment_.current->grid
                        : moment_.grids_in_step.empty() ? 0
                                                        : *moment_.grids_in_step.rbegin();
    for (const auto& [own, box] : page.grids) {
      if (own.index == grid) return {box.x + box.width / 2, box.y + box.height / 2};
    }
    return {0, 0};
  }

  void paint_stage(const Page& page) {
    const double scale = std::clamp(
        std::min(stage_.width / page.width, stage_.height / page.height), least_film_scale, 1.0);
    // Centred if it fits, and else moved to bring the focus into view.
    const auto shift = [&](double room, double length, double middle) {
      const double spare = room - scale * length;
      return std::round(spare >= 0 ? spare / 2 : std::clamp(room / 2 - scale * middle, spare, 0.0));
    };
    const Spot middle = focus(page);
    const Spot origin{stage_.x + shift(stage_.width, page.width, middle.x) + 0.5,
                      stage_.y + shift(stage_.height, page.height, middle.y) + 0.5};
    canvas_.clipped(stage_, [&] {
      canvas_.within(origin, scale, [&] { paint_page(canvas_, sheet_, page, moment_); });
    });
  }

  void shoot(size_t section, double seconds) {
    const Step& step = sheet_.steps[step_];
    canvas_.clear();
    const double half = stage_.width / 2;
    canvas_.write(typesetter_.say(sheet_.title), {edge, 0, half, heading_height},
                  {20, colours::ink, Face::bold});
    canvas_.write(
        typesetter_.say(tr("{0} / {1} · {2}", step_ + 1, sheet_.steps.size(), step.title)),
        {edge + half, 0, half, heading_height}, {16, colours::computed, Face::bold, Align::right});
    for (const double y : {heading_height, stage_.bottom() + edge / 2})
      canvas_.fill({0, y, stage_.right() + edge, 1}, colours::rule);
    paint_stage(pages_[section]);
    canvas_.paragraph(typesetter_.say(step.caption), {edge, stage_.bottom() + edge, stage_.width},
                      caption_type);
    if (moment_.current) {
      const double top =
          cairo_image_surface_get_height(image_.get()) - arithmetic_height - edge / 4;
      canvas_.write(typesetter_.say(arithmetic(sheet_, *moment_.current)),
                    {edge, top, stage_.width, arithmetic_height},
                    {18, colours::computed, Face::maths});
    }
    gif_.add_frame(std::min(seconds, 15.0));
  }

  const Worksheet& sheet_;
  Typesetter typesetter_;
  Box stage_;
  Surface image_;
  Canvas canvas_;
  GifWriter gif_;
  std::vector<Page> pages_;
  Moment moment_;
  size_t step_ = 0;
};

}  // namespace

std::string sheet_gif(const Worksheet& sheet, Press& press) {
  return Projector(sheet, press).run();
}

}  // namespace workings
