#include "sheet/section.h"

#include <set>

#include "base/strings.h"

namespace workings {
namespace {

bool has_frames(const Item& item) {
  const auto* plot = std::get_if<Plot>(&item.content);
  // A title or a cursor that moves is no reason to print a plot several times.
  return plot != nullptr && !plot->frames.empty() &&
         std::ranges::any_of(plot->frames[0].series,
                             [](const Series& own) { return own.mark != Mark::cursor; });
}

}  // namespace

Label paragraph(const Text& text, size_t letters) {
  Label label{.role = TextRole::prose};
  for (size_t line = 0;; ++line) {
    bool is_used = false;
    const Text words = Text::in_each([&](Language language) {
      const std::vector<std::string> lines = wrapped(text.in(language), letters);
      is_used |= line < lines.size();
      return line < lines.size() ? lines[line] : "";
    });
    if (!is_used) return label;
    label.lines.push_back(words);
  }
}

Section at_frame(Section section, size_t frame) {
  section.slider = {};
  for (Band& band : section.bands) {
    for (Item& item : band) {
      if (auto* plot = std::get_if<Plot>(&item.content)) *plot = plot->at_frame(frame);
    }
  }
  return section;
}

Section as_stills(const Section& section) {
  const Slider& slider = section.slider;
  if (slider.stops.empty()) return section;
  const size_t last = slider.stops.size() - 1;
  const bool starts_inside = slider.first_shown > 0 && slider.first_shown < last;
  const std::set<size_t> frames{0, starts_inside ? slider.first_shown : last / 2, last};
  Section stills{section.title};
  Band unchanging;
  for (const Band& band : section.bands) {
    for (const Item& item : band) {
      if (!has_frames(item)) {
        unchanging.push_back(item);
        continue;
      }
      Band& own = stills.bands.emplace_back();
      for (const size_t frame : frames) {
        Plot plot = std::get<Plot>(item.content).at_frame(frame);
        const Text& stop = slider.stops[frame];
        plot.title = plot.title.empty() ? stop : tr("{0} · {1}", stop, plot.title);
        const double scale = std::min(1.0, 9 / plot.width);
        plot.width *= scale;
        plot.height *= scale;
        own.push_back({std::move(plot), Spacing::apart});
      }
    }
  }
  if (stills.bands.empty()) return at_frame(section, last);
  if (!unchanging.empty())
    stills.bands.push_back(at_frame({.bands = {unchanging}}, slider.first_shown).bands[0]);
  return stills;
}

}  // namespace workings
