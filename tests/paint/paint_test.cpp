// Each file is decoded by something other than Cairo and cgif: libpng, giflib, Poppler or Expat.
#include "paint/paint.h"

#include <gif_lib.h>
#include <gmock/gmock.h>
#include <png.h>

#include "paint/colours.h"
#include "sheet/layout.h"
#include "support/errors.h"
#include "support/program.h"
#include "support/sample_sheet.h"
#include "xlsx/xml.h"

namespace workings {
namespace {

using colours::Colour;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr Colour rgb(Colour red, Colour green, Colour blue) {
  return red << 16 | green << 8 | blue;
}

struct Image {
  size_t width = 0;
  size_t height = 0;
  std::vector<Colour> pixels;

  double area_of(Colour colour) const {
    return static_cast<double>(std::ranges::count(pixels, colour));
  }
};

Image decode_png(const std::string& bytes) {
  png_image png{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()), 0);
  png.format = PNG_FORMAT_RGB;
  std::vector<uint8_t> channels(size_t{3} * png.width * png.height);
  EXPECT_NE(png_image_finish_read(&png, nullptr, channels.data(), 0, nullptr), 0);
  Image image{png.width, png.height};
  for (size_t i = 0; i < channels.size(); i += 3)
    image.pixels.push_back(rgb(channels[i], channels[i + 1], channels[i + 2]));
  return image;
}

// What a viewer shows after each frame, which holds only the pixels that changed.
std::vector<Image> decode_gif(const std::string& path) {
  const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      DGifOpenFileName(path.c_str(), nullptr),
      [](GifFileType* file) { DGifCloseFile(file, nullptr); });
  if (!gif || DGifSlurp(gif.get()) != GIF_OK) return {};
  Image screen{static_cast<size_t>(gif->SWidth), static_cast<size_t>(gif->SHeight)};
  screen.pixels.resize(screen.width * screen.height);
  std::vector<Image> frames;
  for (int f = 0; f < gif->ImageCount; ++f) {
    GraphicsControlBlock control{};
    DGifSavedExtensionToGCB(gif.get(), f, &control);
    const GifImageDesc& area = gif->SavedImages[f].ImageDesc;
    for (int i = 0; i < area.Width * area.Height; ++i) {
      const int index = gif->SavedImages[f].RasterBits[i];
      if (index == control.TransparentColor) continue;
      const auto [red, green, blue] = gif->SColorMap->Colors[index];
      screen.pixels.at((area.Top + i / area.Width) * screen.width + area.Left + i % area.Width) =
          rgb(red, green, blue);
    }
    frames.push_back(screen);
  }
  return frames;
}

class Paint : public test::ProgramTest {
 protected:
  // What one of Poppler's tools prints for the sheet's PDF.
  std::string poppler(const std::string& command) {
    folder.write("sheet.pdf", painter().pdf(sheet, context));
    const test::Outcome outcome = shell(command);
    EXPECT_EQ(outcome.err, "");
    return outcome.out;
  }
  Plot& bar() { return std::get<Plot>(sheet.sections[0].bands[1][1].content); }

  Worksheet sheet = test::sample_sheet();
  RenderContext context;
};

TEST_F(Paint, APngFillsEachGridWithItsTintAndWritesInIt) {
  const Image image = decode_png(painter().png(sheet, context));
  EXPECT_EQ(image.width, 2 * (560 + 2 * 24));
  EXPECT_EQ(image.pixels.at(0), colours::white);
  for (const auto& [grid, box] : lay_out(sheet, sheet.sections[0]).grids) {
    if (sheet[grid].tint == Tint::plain) continue;
    // Borders cover less than a tenth of a cell, so anything more is its text.
    const double tinted =
        image.area_of(colours::of(sheet[grid].tint)) / (4 * box.width * box.height);
    EXPECT_GT(tinted, 0.6) << sheet[grid].id;
    EXPECT_LT(tinted, 0.93) << sheet[grid].id;
  }
  EXPECT_GT(image.area_of(colours::computed), 100);
}

TEST_F(Paint, ABarIsAsLongAsItsCellSays) {
  const Image image = decode_png(painter().plot_png(sheet, bar(), context));
  ASSERT_EQ(image.width, 256);
  ASSERT_EQ(image.height, 64);
  const auto middle = std::span(image.pixels).subspan(32 * image.width, image.width);
  EXPECT_THAT(middle.first(128), testing::Each(colours::accent));  // 11 of 22
  EXPECT_THAT(middle.last(128), testing::Each(colours::white));
}

TEST_F(Paint, AGifFillsInTheCellsInTheOrderOfTheSteps) {
  const std::vector<Image> frames =
      decode_gif(folder.write("sheet.gif", painter().gif(sheet, context)));
  ASSERT_EQ(frames.size(), 4);  // each step's opening, and its one cell
  EXPECT_EQ(frames[0].width, 760 + 2 * 16);
  const auto shows = [&](Tint tint) {
    std::vector<bool> shown;
    for (const Image& frame : frames) shown.push_back(frame.area_of(colours::of(tint)) > 400);
    return shown;
  };
  EXPECT_THAT(shows(Tint::yellow), ElementsAre(true, true, true, true));
  EXPECT_THAT(shows(Tint::blue), ElementsAre(false, true, true, true));
  EXPECT_THAT(shows(Tint::orange), ElementsAre(false, false, false, true));
}

TEST_F(Paint, APdfHoldsItsTextOnThePaperThatWasAskedFor) {
  sheet = test::sample_sheet("<b>(a\\&");
  const std::string text = poppler("pdftotext -layout sheet.pdf -");
  for (const char* part : {"<b>(a\\&", "Forward pass", "Multiply and add.", "0.5 × (−2) = 11"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(poppler("pdfinfo sheet.pdf"), HasSubstr("595.28 x 841.89 pts"));
  context = {Language::zh, Paper::letter};
  EXPECT_THAT(poppler("pdfinfo sheet.pdf"), HasSubstr("612 x 792 pts"));
  EXPECT_THAT(poppler("pdftotext sheet.pdf -"), HasSubstr("缺失"));
}

TEST_F(Paint, APdfBreaksALongSheetIntoPagesAndTurnsForAWideOne) {
  for (int i = 0; i < 40; ++i)
    sheet.steps.push_back({"More", "caption " + std::to_string(i), {}, {}, 0});
  const std::string last_page = poppler("pdftotext -f 2 sheet.pdf -");
  EXPECT_THAT(last_page, HasSubstr("caption 39"));
  EXPECT_THAT(last_page, testing::ContainsRegex("2 ?/ ?2"));
  EXPECT_THAT(last_page, Not(HasSubstr("Forward pass")));
  bar().width = 32;
  EXPECT_THAT(poppler("pdfinfo sheet.pdf"), HasSubstr("841.89 x 595.28 pts"));
}

TEST_F(Paint, AnSvgIsWellFormedAndHasAShapeForEachCell) {
  const std::string svg = painter().svg(test::sample_sheet("</svg><&"), context);
  XmlReader xml(
      [rest = std::string_view(svg)](void* to, size_t count) mutable {
        const size_t copied = rest.copy(static_cast<char*>(to), count);
        rest.remove_prefix(copied);
        return copied;
      },
      Error("not well formed"));
  EXPECT_THAT(std::string(xml.next().value()["viewBox"]), testing::StartsWith("0 0 608 "));
  size_t yellow_cells = 0;
  size_t glyphs = 0;
  while (const auto tag = xml.next()) {
    // The red of 0xfdf0c0 as a percentage, and then its green.
    const size_t red = tag->content.find("rgb(99.2");
    yellow_cells += red != std::string::npos && tag->content.find("94.1", red) < red + 20 ? 1 : 0;
    glyphs += tag->starts("use") ? 1 : 0;
  }
  EXPECT_EQ(yellow_cells, 2);
  EXPECT_GT(glyphs, 40);
}

TEST_F(Paint, ATextThatNoFontHasIsReported) {
  painter().svg(sheet, context);
  EXPECT_THAT(context.unprintable, ElementsAre());
  painter().svg(test::sample_sheet("a\U0010FFFD"), context);
  EXPECT_THAT(context.unprintable, ElementsAre("a\U0010FFFD"));
}

TEST_F(Paint, AnErrorInThePluginReachesTheCaller) {
  bar().width = 1000;
  EXPECT_THAT(test::error_of([&] { painter().plot_png(sheet, bar(), context); }),
              HasSubstr("cannot draw the sheet"));
}

TEST_F(Paint, OnlyDrawingNeedsThePlugin) {
  const std::string linked = shell("ldd \"$(command -v workings)\"").out;
  EXPECT_THAT(linked, HasSubstr("libc.so"));
  for (const char* library : {"cairo", "pango", "cgif"})
    EXPECT_THAT(linked, Not(HasSubstr(library)));
  shell("mkdir bin; cp \"$(command -v workings)\" bin");
  EXPECT_EQ(shell("bin/workings lesson neuron -o sheet.html").status, 0);
  const test::Outcome outcome = shell("bin/workings lesson neuron -o sheet.png");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("reinstall Workings"));
  EXPECT_THAT(outcome.err, HasSubstr("libworkings-paint.so"));
}

}  // namespace
}  // namespace workings
