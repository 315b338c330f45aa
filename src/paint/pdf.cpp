#include <cairo-pdf.h>

#include "base/strings.h"
#include "paint/flow.h"

namespace workings {
namespace {

constexpr double points_per_pixel = 0.72;  // so cells have type of 10 points
constexpr double page_margin = 56;
constexpr double room_for_headings = 120;  // above a drawing that fills the first page
constexpr double least_upright_scale = 0.72;

// In the layout's pixels. It lies on its side if the sheet is too wide.
Box paper_for(const Worksheet& sheet, Paper paper) {
  Box box = paper == Paper::a4 ? Box{0, 0, 595.28, 841.89} : Box{0, 0, 612, 792};
  box = {0, 0, box.width / points_per_pixel, box.height / points_per_pixel};
  if (least_upright_scale * largest_section(sheet).width > box.width - 2 * page_margin)
    std::swap(box.width, box.height);
  return box;
}

std::vector<std::span<const Piece>> share_among_pages(std::span<const Piece> pieces, double room) {
  std::vector<std::span<const Piece>> pages;
  while (!pieces.empty()) {
    size_t count = 0;
    for (double used = 0; count < pieces.size() && (used += pieces[count].height) <= room;) ++count;
    size_t kept = count;
    while (count < pieces.size() && kept > 0 && pieces[kept - 1].keeps_with_next) --kept;
    pages.push_back(pieces.first(kept > 0 ? kept : std::max<size_t>(count, 1)));
    pieces = pieces.subspan(pages.back().size());
  }
  return pages;
}

}  // namespace

std::string sheet_pdf(const Worksheet& sheet, Press& press) {
  const Box paper = paper_for(sheet, press.paper);
  const Box body{page_margin, page_margin, paper.width - 2 * page_margin,
                 paper.height - 2 * page_margin};
  Typesetter typesetter(press);
  const std::vector<Piece> pieces =
      flow_of(sheet, {body.width, body.height - room_for_headings, true}, typesetter);
  const auto pages = share_among_pages(pieces, body.height);

  std::string bytes;
  const Surface pdf = owned(cairo_pdf_surface_create_for_stream(
      append_bytes, &bytes, paper.width * points_per_pixel, paper.height * points_per_pixel));
  const std::string title = printable(typesetter.say(sheet.title));
  cairo_pdf_surface_set_metadata(pdf.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
  Canvas canvas(pdf, typesetter);
  for (size_t page = 0; page < pages.size(); ++page) {
    canvas.within({0, 0}, points_per_pixel, [&] {
      for (double y = body.y; const Piece& piece : pages[page]) {
        canvas.within({body.x, y}, 1, [&] { piece.paint(canvas); });
        y += piece.height;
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
