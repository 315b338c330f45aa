// A network as circles and edges, linked to the cells of its sheet.
#include <set>

#include "explain/network/drawing.h"
#include "sheet/diagram.h"

namespace workings {
namespace {

constexpr size_t most_drawn_columns = 7;
constexpr size_t most_drawn_nodes = 12;

class NetworkDiagram {
 public:
  NetworkDiagram(const Drawing& drawing, std::span<const Wiring> chain)
      : drawing_(drawing), sheet_(drawing.sheet), chain_(chain) {
    for (const Wiring& wiring : chain) {
      for (const BlockDrawing* block : wiring.blocks) {
        for (const Augmented& twin : block->twins) matrices_.insert(twin.weights.index);
      }
      tallest_ = std::max({tallest_, wiring.in.units.size(), wiring.out.units.size()});
      if (wiring.curves.empty()) continue;
      const size_t abreast = wiring.out.units.size() == 1 ? 1 : wiring.in.units.size();
      pitch_ = std::max(pitch_, 80 + 56 * static_cast<double>(abreast));
    }
  }

  bool fits() const { return tallest_ <= most_drawn_nodes; }

  Plot draw() const {
    const bool has_curves =
        std::ranges::any_of(chain_, [](const Wiring& own) { return !own.curves.empty(); });
    Diagram diagram(chain_.size() + 1, tallest_, pitch_, has_curves ? 76 : 38);
    diagram.add_column(heading_of(chain_[0].in), nodes_of(chain_[0].in, {chain_[0].in.row}));
    for (size_t l = 0; l < chain_.size(); ++l) {
      const Wiring& wiring = chain_[l];
      Port shown = wiring.out;
      if (shown.grid.index == drawing_.output.grid.index && drawing_.output.row != nullptr)
        shown.grid = drawing_.y_hat;
      const Band* again = l + 1 < chain_.size() ? chain_[l + 1].in.row : nullptr;
      diagram.add_column(heading_of(shown), nodes_of(shown, {wiring.sums.row, shown.row, again}));
      for (size_t i = 0; i < wiring.in.units.size(); ++i) {
        for (size_t j = 0; j < wiring.out.units.size(); ++j) add_edge(diagram, l, i, j);
        if (!wiring.skipped) continue;
        std::vector<CellId> links;
        link_row(wiring.skipped->index, i, links);
        diagram.add_arc(l, i, links);
      }
    }
    return diagram.finish();
  }

 private:
  Text heading_of(const Port& port) const {
    const Text symbol = sheet_[port.grid].symbol;
    return port.units.omitted() == 0 ? symbol : tr("{0} …", symbol);
  }

  // A neuron stands for its row of every grid in these bands, but for the weights.
  std::vector<Diagram::Node> nodes_of(const Port& port, const std::set<const Band*>& bands) const {
    std::set<size_t> grids;
    for (const Band* band : bands) {
      for (const Item& item : band != nullptr ? std::span(*band) : std::span<const Item>()) {
        const auto* grid = std::get_if<GridRef>(&item.content);
        if (grid != nullptr && sheet_[*grid].rows.shown == port.units.shown &&
            !matrices_.contains(grid->index))
          grids.insert(grid->index);
      }
    }
    std::vector<Diagram::Node> nodes(port.units.size());
    for (size_t j = 0; j < nodes.size(); ++j) {
      if (port.samples.size() == 1) nodes[j].value = port(j, 0);
      link_row(port.grid.index, j, nodes[j].links);
      for (const size_t grid : grids) link_row(grid, j, nodes[j].links);
    }
    return nodes;
  }

  void link_row(size_t grid, size_t row, std::vector<CellId>& links) const {
    const size_t cols = sheet_.grids[grid].cols.size();
    for (size_t c = 0; c < cols; ++c) links.push_back({grid, row * cols + c});
  }

  void add_edge(Diagram& diagram, size_t l, size_t i, size_t j) const {
    const Wiring& wiring = chain_[l];
    std::vector<CellId> links;
    if (wiring.curves.empty()) {
      for (const Augmented& twin : wiring.blocks[0]->twins) links.push_back(twin(j, i).cell);
      return diagram.add_edge(l, i, j, wiring.blocks[0]->parameters(j, i), links);
    }
    link_row(wiring.edge_values[i].index, j, links);
    for (const Augmented& twin : wiring.blocks[i]->twins) link_row(twin.weights.index, j, links);
    diagram.add_edge(l, i, j, std::nullopt, links);
    diagram.add_curve(l, i, j, wiring.curves[i][j], links);
  }

  const Drawing& drawing_;
  const Worksheet& sheet_;
  std::span<const Wiring> chain_;
  std::set<size_t> matrices_;
  size_t tallest_ = 0;
  double pitch_ = drawing_.goes_backward() ? 72 : 96;
};

}  // namespace

void draw_diagrams(Drawing& drawing) {
  std::vector<Section>& sections = drawing.sheet.sections;
  const size_t after_pages = drawing.first_section + drawing.pages.size();
  for (std::span<const Wiring> rest = drawing.wirings; !rest.empty();) {
    size_t count = 1;
    while (count < std::min(rest.size(), most_drawn_columns - 1) && rest[count].continues) ++count;
    const NetworkDiagram diagram(drawing, rest.first(count));
    std::set<size_t> places;
    for (const Wiring& wiring : rest.first(count))
      places.insert(drawing.first_section + wiring.page);
    if (count == drawing.wirings.size() && sections.size() == after_pages + 1)
      places.insert(after_pages);
    if (diagram.fits()) {
      const Band band = floating(diagram.draw());
      for (const size_t place : places) sections[place].bands.push_back(band);
    }
    rest = rest.subspan(count);
  }
}

}  // namespace workings
