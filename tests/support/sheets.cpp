#include "support/sheets.h"

#include <algorithm>

#include "sheet/layout.h"

namespace workings::test {

testing::AssertionResult is_laid_out(const Worksheet& sheet) {
  std::vector<int> places(sheet.grids.size());
  for (const Section& section : sheet.sections) {
    const Page page = lay_out(sheet, section);
    std::vector<Box> boxes;
    for (const PlacedGrid& grid : page.grids) {
      boxes.push_back(grid.box);
      ++places[grid.grid.index];
    }
    for (const PlacedText& text : page.texts) boxes.push_back(text.box);
    for (const PlacedPlot& plot : page.plots) boxes.push_back(plot.box);
    const auto shared = [](double a, double a_size, double b, double b_size) {
      return std::min(a + a_size, b + b_size) - std::max(a, b) > 0.01;
    };
    for (const Box& a : boxes) {
      const auto touches = [&](const Box& b) {
        return &a != &b && shared(a.x, a.width, b.x, b.width) &&
               shared(a.y, a.height, b.y, b.height);
      };
      if (std::min(a.x, a.y) >= 0 && a.x + a.width <= page.width && a.y + a.height <= page.height &&
          std::ranges::none_of(boxes, touches)) {
        continue;
      }
      return testing::AssertionFailure() << section.title.in(Language::en) << " at " << a.x << ", "
                                         << a.y << ", of size " << a.width << " × " << a.height;
    }
  }
  for (size_t g = 0; g < places.size(); ++g) {
    if (places[g] != 1) return testing::AssertionFailure() << sheet.grids[g].id << " has no place";
  }
  return testing::AssertionSuccess();
}

}  // namespace workings::test
