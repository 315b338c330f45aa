#pragma once

#include <variant>

#include "sheet/plot.h"

// What stands beside what on a sheet. layout.h turns this into positions.
namespace workings {

enum class TextRole : uint8_t { symbol, sign, name, label, code, prose, title };
constexpr auto names_of(TextRole) {
  return name_list("symbol", "sign", "name", "label", "code", "prose", "title");
}

struct Label {
  std::vector<Text> lines;
  TextRole role = TextRole::label;
};

// Prose in lines of at most this many letters.
Label paragraph(const Text& text, size_t letters);

// A line down the whole section. Each band that has one keeps its items to either side.
struct Divider {};

// How far an item is from the one before it.
enum class Spacing : uint8_t { near, touching, apart };
enum class Side : uint8_t { none, left, right };

struct Item {
  std::variant<GridRef, Label, Plot, Divider> content;
  Spacing spacing = Spacing::near;
  Text sign;         // written in the gap before it, such as "ReLU" or "="
  std::string lane;  // items of one lane start at the same x, and their cells are as wide
  Side row_names = Side::none;
  bool column_names = false;
  bool headed = true;
  bool floats = false;  // a plot that goes wherever the rest of the section leaves room for it
};

// A horizontal row of items, aligned at the top.
using Band = std::vector<Item>;

// A band for a plot that floats.
inline Band floating(Plot plot) { return {{.content = std::move(plot), .floats = true}}; }

// It moves all the plots of a section through their frames.
struct Slider {
  std::vector<Text> stops;  // such as "γ = 0.5"; none if the section stands still
  size_t first_shown = 0;
};

// A part of a sheet that is best seen whole: a screen, or a page.
struct Section {
  Text title;
  std::vector<Band> bands;
  Slider slider;
  // Words in place of bands. The first column heads the rows. If the first cell is empty, the first
  // row heads the columns.
  std::vector<std::vector<Text>> table;
};

Section at_frame(Section section, size_t frame);
// For print: a few of its frames, side by side or one under another.
Section as_stills(const Section& section);

}  // namespace workings
