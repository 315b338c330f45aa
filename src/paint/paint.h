#pragma once

#include <set>

#include "sheet/worksheet.h"

// A worksheet as a document, a picture or a film. Each function gives a file's bytes.
namespace workings {

enum class Paper { a4, letter };
constexpr auto names_of(Paper) { return name_list("a4", "letter"); }

// What sheets are written with.
struct Press {
  Language language = Language::en;
  Paper paper = Paper::a4;
  std::set<std::string> unprintable;  // the texts so far with a letter that no font has
};

// Each section, and under it the words of its steps.
std::string sheet_pdf(const Worksheet& sheet, Press& press);
// The sections alone, one under another.
std::string sheet_png(const Worksheet& sheet, Press& press);
std::string sheet_svg(const Worksheet& sheet, Press& press);
// The cells filling in, with captions.
std::string sheet_gif(const Worksheet& sheet, Press& press);

// PNG files have this many pixels to each of the layout's.
inline constexpr double png_density = 2;
std::string plot_png(const Worksheet& sheet, const Plot& plot, Press& press);

}  // namespace workings
