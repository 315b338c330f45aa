#pragma once

#include "sheet/check.h"
#include "sheet/window.h"

namespace workings::test {

// z = w · x = 4 × 3 + 0.5 × (−2) = 11, then a class from the sign of z, and a bar for z. `name`
// stands for a user's text: it is the title, the name of the first input and the second class.
inline Worksheet sample_sheet(const std::string& name = "height") {
  Worksheet sheet;
  sheet.title = name;
  sheet.summary = tr("missing");
  const GridRef x = sheet.add({"x", "x", {{0, 1}, 2, {name, "age"}}},
                              [](size_t row, size_t) { return given(row == 0 ? 3 : -2); });
  const GridRef w = sheet.add({"w", "w", {}, whole_axis(2), Tint::yellow},
                              [](size_t, size_t col) { return given(col == 0 ? 4 : 0.5); });
  const GridRef z =
      sheet.add_cell({"z", "z", {}, {}, Tint::blue}, recorded(11, w(0, 0) * x(0) + w(0, 1) * x(1)));
  const GridRef answer =
      sheet.add_cell({"answer", "y", {}, {}, Tint::orange},
                     recorded(1, {Op::if_positive, {z(), 1, 0}}, choices_of({"other", name})));
  const Plot bar{.x = {0, 22},
                 .width = 4,
                 .height = 1,
                 .axes_through_origin = false,
                 .series = {{Mark::bars, {{z(), 0.5}}}}};
  const Band inputs{{.content = x, .row_names = Side::left}, {w}, {z}};
  sheet.sections = {{"Forward pass", {inputs, Band{{answer}, {bar}}}}};
  sheet.steps = {{"Sum", "Multiply and add.", {z}}, {"Decide", "Take the sign.", {answer}}};
  return checked(std::move(sheet));
}

}  // namespace workings::test
