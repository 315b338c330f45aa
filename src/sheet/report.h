#pragma once

#include "sheet/worksheet.h"

// A page of plots and tables, to be read from top to bottom.
namespace workings {

struct Listing {
  std::vector<std::vector<Text>> rows;  // the first is the header
  size_t word_columns = 1;              // leading columns of text; the rest hold numbers
  // Either of these is empty, or has an entry for each row after the first.
  std::vector<std::vector<double>> shades;  // of the numbers, from −1 (bad) to 1 (good)
  std::vector<Worksheet> sheets;            // to open from the row
  bool ends_in_words = false;               // the last column holds text too
};

// One plot, or several frames with a slider, which is labelled with the current frame's title.
struct Animation {
  std::vector<Plot> frames;
  size_t first_shown = 0;
};

struct Figure {
  Text title;
  Text caption;
  std::variant<Animation, Listing> content;
};

inline Figure figure(Text title, Text caption, Plot plot) {
  return {std::move(title), std::move(caption), Animation{{std::move(plot)}}};
}

struct Chapter {
  std::string id;
  Text title;
  std::vector<Figure> figures;
};

// Lines of "Label   words".
using Facts = std::vector<std::pair<Text, Text>>;

struct Report {
  Text title;
  Facts facts;
  std::vector<Text> warnings;
  std::vector<Text> notes;
  std::vector<Chapter> chapters;
  Facts summary;  // in plain words, to be read first
};

}  // namespace workings
