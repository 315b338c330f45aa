#pragma once

#include <array>

#include "sheet/grid.h"

// The light theme of web/page.css, as 0xRRGGBB.
namespace workings::colours {

using Colour = uint32_t;

inline constexpr Colour white = 0xffffff, ink = 0x1d2127, faint = 0x5f6672, rule = 0xdedbd2,
                        line = 0xb4b9c2, accent = 0x1c5cd4, computed = 0x10408f, red = 0xc03a28,
                        inactive = 0xcdd1d7, shade = 0x8fb0dc;
inline constexpr std::array<Colour, names_of(Tint{}).size()> tints{
    white, 0xfdf0c0, 0xd6efdb, 0xdbe8fb, 0xfde1c6, 0xe9eaed, 0xf1efe8};
inline constexpr std::array<Colour, 8> of_series{0x1f7fc4, 0xe69f00, 0x009e73, 0xd55e00,
                                                 0xcc79a7, 0x56b4e9, 0xb5a800, 0x8c8c8c};

constexpr Colour of(Tint tint) { return tints[static_cast<size_t>(tint)]; }

inline Colour of_digits(const Grid& grid, const Cell& cell) {
  if (cell.is_wrong) return red;
  return grid.tint == Tint::echo ? faint : cell.is_computed() ? computed : ink;
}

constexpr unsigned channel(Colour colour, unsigned from_red) {
  return (colour >> (16 - 8 * from_red)) & 0xff;
}

// Linear interpolation of each channel.
constexpr Colour between(Colour from, Colour to, double fraction) {
  Colour mixed = 0;
  for (unsigned c = 0; c < 3; ++c)
    mixed = mixed << 8 | static_cast<Colour>(std::lerp(channel(from, c), channel(to, c), fraction));
  return mixed;
}

}  // namespace workings::colours
