#include <cairo-pdf.h>

#include "base/strings.h"
#include "paint/cairo/flow.h"

namespace workings {
namespace {

constexpr double points_per_pixel = 0.72;  // so that the text of cells is 10 points
constexpr double page_margin = 56;
constexpr double room_for_headings = 120;  // above a drawing that fills the first page
constexpr double least_portrait_scale = 0.72;

// In the layout's pixels. The page is landscape if the sheet is too wide for portrait.
Box paper_for(const Worksheet& sheet, Paper paper) {
  Box box = paper == Paper::a4 ? Box{0, 0, 595.28, 841.89} : Box{0, 0, 612, 792};
  box = {0, 0, box.width / points_per_pixel, box.height / points_per_pixel};
  if (least_portrait_scale * largest_section(sheet).width > box.width - 2 * page_margin)
    std::swap(box.width, box.height);
  return box;
}

std::vector<std::span<const Flowable>> paginate(std::span<const Flowable> flowables, double room) {
  std::vector<std::span<const Flowable>> pages;
  while (!flowables.empty()) {
    size_t count = 0;
    for (double used = 0; count < flowables.size() && (used += flowables[count].height) <= room;)
      ++count;
    size_t kept = count;
    while (count < flowables.size() && kept > 0 && flowables[kept - 1].keeps_with_next) --kept;
    pages.push_back(flowables.first(kept > 0 ? kept : std::max<size_t>(count, 1)));
    flowables = flowables.subspan(pages.back().size());
  }
  return pages;
}

}  // namespace

std::string sheet_pdf(const Worksheet& sheet, RenderContext& context) {
  const Box paper = paper_for(sheet, context.paper);
  const Box body{page_margin, page_margin, paper.width - 2 * page_margin,
                 paper.height - 2 * page_margin};
  Typesetter typesetter(context);
  const std::vector<Flowable> flowables =
      flow_of(sheet, {body.width, body.height - room_for_headings, true}, typesetter);
  const auto pages = paginate(flowables, body.height);

  std::string bytes;
  const Surface pdf = owned(cairo_pdf_surface_create_for_stream(
      append_bytes, &bytes, paper.width * points_per_pixel, paper.height * points_per_pixel));
  const std::string title = printable(typesetter.localize(sheet.title));
  cairo_pdf_surface_set_metadata(pdf.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
  Canvas canvas(pdf, typesetter);
  for (size_t page = 0; page < pages.size(); ++page) {
    canvas.within({0, 0}, points_per_pixel, [&] {
      for (double y = body.y; const Flowable& flowable : pages[page]) {
        canvas.within({body.x, y}, 1, [&] { flowable.paint(canvas); });
        y += flowable.height;
      }
      const Box foot{body.x, body.bottom() + 10, body.width, 16};
      canvas.write(title, {foot.x, foot.y, foot.width - 80, foot.height}, {11, colours::faint});
      canvas.write(std::to_string(page + 1) + " / " + std::to_string(pages.size()), foot,
                   {11, colours::faint, Face::plain, Align::right});
    });
    canvas.end_page();
  }
  cairo_surface_finish(pdf.get());
  return bytes;
}

}  // namespace workings
