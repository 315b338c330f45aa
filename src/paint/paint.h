#pragma once

#include <set>

#include "sheet/worksheet.h"

// Draws worksheets as PDF, PNG, SVG and GIF.
namespace workings {

enum class Paper { a4, letter };
constexpr auto names_of(Paper) { return name_list("a4", "letter"); }

// The settings for writing worksheets to files, and what the writing found to warn about.
struct RenderContext {
  Language language = Language::en;
  Paper paper = Paper::a4;
  std::set<std::string> unprintable;  // texts with a character that no installed font has
};

// A PNG has this many pixels for each pixel of the layout.
inline constexpr double png_density = 2;

// Each function returns the bytes of a file.
struct Painter {
  // Each section, followed by the captions of its steps.
  std::string (*pdf)(const Worksheet&, RenderContext&);
  // The sections without captions, one under another.
  std::string (*png)(const Worksheet&, RenderContext&);
  std::string (*svg)(const Worksheet&, RenderContext&);
  // An animation of the cells being filled in.
  std::string (*gif)(const Worksheet&, RenderContext&);
  // One of the sheet's plots by itself.
  std::string (*plot_png)(const Worksheet&, const Plot&, RenderContext&);
};

// Cairo and Pango depend on about 40 libraries, and loading them takes longer than most commands.
// So the code in cairo/ is a plug-in, which the first drawing loads, or else throws.
const Painter& painter();

}  // namespace workings
