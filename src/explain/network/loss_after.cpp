#include <numeric>

#include "explain/network/drawing.h"

namespace workings {
namespace {

// Each sample's loss, as the engine finds it with the updated parameters.
Matrix losses_after(const Drawing& drawing) {
  Network network = drawing.run.network;
  std::copy_n(drawing.buffer("new_parameters").data, network.parameters().size(),
              network.parameters().data());
  const ConstView recorded_x = drawing.buffer("x");
  Matrix x(recorded_x.rows, recorded_x.cols);
  std::ranges::copy(recorded_x.storage(), x.view().data);
  const NetworkRun again =
      record_learning(network, drawing.source.schema.target, x, all_rows(x.rows()),
                      drawing.run.answers, {.optimizer = Optimizer::sgd}, 0);
  Matrix losses(x.rows(), 1);
  for (size_t s = 0; s < x.rows(); ++s) losses(s, 0) = again.recording["losses"](s, 0);
  return losses;
}

// Copies the forward half of the network's page, grid by grid.
class SecondPass {
 public:
  explicit SecondPass(Drawing& drawing) : sheet_(drawing.sheet) {
    for (const BlockDrawing& block : drawing.blocks) {
      replace(block.parameters.weights, block.updated.weights);
      if (block.parameters.bias) replace(*block.parameters.bias, block.updated.bias.value());
    }
    std::vector<GridRef> grids;
    for (const Band& band : drawing.pages[0].bands) {
      Band& own = bands.emplace_back();
      for (const Item& item : band) {
        if (std::holds_alternative<Divider>(item.content)) break;
        const auto* grid = std::get_if<GridRef>(&item.content);
        if (grid != nullptr && drawing.y_hat_rounded && grid->index == drawing.y_hat_rounded->index)
          continue;
        own.push_back(item);
        if (grid != nullptr) grids.push_back(*grid);
      }
    }
    bands.erase(bands.begin());  // which says "forward"
    std::ranges::sort(grids, {}, &GridRef::index);
    for (const GridRef grid : grids) {
      if (!copies_.contains(grid.index)) copy(grid);
    }
    for (Band& band : bands) {
      for (Item& item : band) {
        if (auto* grid = std::get_if<GridRef>(&item.content)) *grid = copies_.at(grid->index);
      }
    }
  }

  Formula moved(Formula formula) const {
    formula.move_cells([&](CellId id) {
      return copies_.contains(id.grid) ? CellId{copies_.at(id.grid).index, id.index} : id;
    });
    return formula;
  }

  std::vector<Band> bands;
  std::vector<GridRef> added;

 private:
  void replace(GridRef old, GridRef source) {
    copies_[old.index] = added.emplace_back(sheet_.add_echo(source, sheet_[old].id + "_after"));
  }

  void copy(GridRef old) {
    Grid grid = sheet_[old];
    if (!grid.cells[0].is_computed() || grid.id == "x") return replace(old, old);
    const std::vector<Cell> cells = std::exchange(grid.cells, {});
    grid.id += "_after";
    grid.alias.clear();
    grid.symbol = tr("{0}′", grid.symbol);
    copies_[old.index] = added.emplace_back(sheet_.add(grid, [&](size_t r, size_t c) {
      return derived(moved(cells[r * old.cols + c].formula.value()));
    }));
  }

  Worksheet& sheet_;
  std::map<size_t, GridRef> copies_;
};

}  // namespace

void draw_loss_after(Drawing& drawing) {
  Worksheet& sheet = drawing.sheet;
  const auto is_plain = [](const Layer& layer) {
    return layer.as<Dense>() != nullptr && !layer.norm && layer.dropout == 0;
  };
  if (!drawing.run.rule || drawing.style.until != Until::update || !sheet.is_complete() ||
      !std::ranges::all_of(drawing.run.network.layers(), is_plain)) {
    throw Error(
        tr("the loss after an update is shown for a whole training step of a small "
           "network of plain dense layers"));
  }
  SecondPass pass(drawing);
  sheet.steps.push_back({tr("Forward again"),
                         tr("Run the forward pass again on the same input, now with the updated "
                            "weights and biases."),
                         pass.added,
                         {eq("weighted_sum"), eq("activation")}});

  const Matrix losses = losses_after(drawing);
  const GridRef loss = sheet.find("loss").value();
  const Axis& samples = drawing.samples.axis;
  GridRef before = sheet.add_echo(loss, "loss_before");
  GridRef after =
      sheet.add({"loss_after", tr("loss L′"), {}, samples, Tint::blue}, [&](size_t, size_t s) {
        return recorded(as_written(losses(s, 0)), pass.moved(*sheet[loss(0, s).cell].formula));
      });
  Step step{tr("The new loss"),
            tr("Compare the loss before the update with the loss after it. A step against the "
               "gradient lowers the loss, if the learning rate is small enough."),
            {before, after},
            {eq("empirical_risk")}};
  Band comparison{{.content = before, .spacing = Spacing::apart}, {.content = after, .sign = "→"}};
  if (samples.size() > 1) {
    const auto add_mean = [&](const std::string& id, const Text& symbol, GridRef own,
                              ConstView engines) {
      std::vector<Formula> terms;
      double sum = 0;
      for (size_t s = 0; s < samples.size(); ++s) {
        terms.push_back(own(0, s));
        sum += engines(s, 0);
      }
      const auto count = static_cast<double>(samples.size());
      return step.grids.emplace_back(sheet.add_cell({id, symbol, {}, {}, Tint::blue},
                                                    recorded(sum / count, sum_of(terms) / count)));
    };
    pass.bands.push_back(std::move(comparison));
    before = add_mean("risk_before", tr("mean loss R"), before, drawing.buffer("losses"));
    after = add_mean("risk_after", tr("mean loss R′"), after, losses.view());
    comparison = {{before}, {.content = after, .sign = "→"}};
  }
  std::erase_if(pass.bands, [](const Band& band) { return band.empty(); });
  if (samples.size() > 1) pass.bands.emplace_back();
  pass.bands.back().insert(pass.bands.back().end(), comparison.begin(), comparison.end());
  sheet.steps.push_back(step);
  sheet.sections.push_back({tr("After the update"), pass.bands});
}

}  // namespace workings
