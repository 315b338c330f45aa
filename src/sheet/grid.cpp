#include "sheet/grid.h"

namespace workings {

std::vector<double> shades_of(const Grid& grid) {
  double brightest = 0;
  for (const Cell& cell : grid.cells) brightest = cell.value > brightest ? cell.value : brightest;
  std::vector<double> shades;
  for (const Cell& cell : grid.cells) shades.push_back(cell.value > 0 ? cell.value / brightest : 0);
  return shades;
}

}  // namespace workings
