#pragma once

#include "sheet/plot.h"

namespace workings {

// Columns of circles, joined by edges. Each of them lights up with its cells.
class Diagram {
 public:
  struct Node {
    std::optional<Formula> value;
    std::vector<CellId> links;
  };

  // `tallest` is the most nodes in a column. The distances are in pixels.
  Diagram(size_t columns, size_t tallest, double column_pitch, double row_pitch = 38);

  // From left to right.
  void add_column(const Text& heading, const std::vector<Node>& nodes);
  // From a node of `column` to a node of the next.
  void add_edge(size_t column, size_t from, size_t to, const std::optional<Formula>& weight,
                const std::vector<CellId>& links);
  // From a node of `column` to the same node of the next, arching over the edge between them.
  void add_arc(size_t column, size_t node, const std::vector<CellId>& links);
  // A small copy of `curve` on that edge.
  void add_curve(size_t column, size_t from, size_t to, const Plot& curve,
                 const std::vector<CellId>& links);

  Plot finish() const;

 private:
  std::pair<double, double> centre_of(size_t column, size_t node) const;

  double column_pitch_;
  double row_pitch_;
  std::vector<size_t> sizes_;  // of the columns
  Plot plot_;                  // with the edges, whose units are pixels
  std::vector<Series> on_top_;
};

}  // namespace workings
