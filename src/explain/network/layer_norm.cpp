#include "kernels/layer_norm.h"

#include <cmath>

#include "explain/network/part.h"
#include "sheet/window.h"

namespace workings {
namespace {

class LayerNormPart final : public Part {
 public:
  LayerNormPart(Drawing& drawing, const LayerNorm& norm, const Naming& name, const Port& x)
      : Part(drawing), norm_(norm), name_(name), x_(x), count_(static_cast<double>(x.units.total)) {
    draw_statistics();
    normalized_ = port_after(x, name.number, "normal" + name.number, "ẑ");
    normalized_.buffer = "normalized" + name.number;
    drawing.fill(normalized_, Tint::plain, {.sign = "→"},
                 [&](size_t j, size_t s) { return (x(j, s) - mean_(0, s)) / deviation(s); });
    drawing.add_step(name, tr("normalize"),
                     tr("Subtract the mean, and divide by the square root of the variance. A tiny "
                        "ε prevents division by 0."),
                     {normalized_.grid}, {eq("layer_normalize")});

    drawing.opening_step = sheet_.steps.size();
    drawing.add_step(name, tr("scale and shift"),
                     tr("Multiply each row by its γ, and add its β. Training learns both, so each "
                        "feature can still have the scale and the mean that suit it."),
                     {}, {eq("layer_scale")});
    block_ = &drawing.add_block({norm.scale,
                                 {name.number, "", tr("{0}, layer norm", name.title)},
                                 {},
                                 x.units,
                                 {"gamma", "beta"},
                                 {"γ", "β"},
                                 false});
    out_ = port_after(x, name.number, "u" + name.number, "u");
    // A training step needs the width of the page for its gradients.
    if (drawing.goes_backward() || x.samples.size() > 3) out_.row = &drawing.new_band();
    block_->parameters.place_in(*out_.row, {.spacing = Spacing::apart});
    drawing.fill(out_, Tint::green, {.sign = "→"}, [&](size_t j, size_t s) {
      return block_->parameters(j, 0) * normalized_(j, s) + block_->parameters(j, 1);
    });
    sheet_.steps.back().grids.push_back(out_.grid);
  }

  GridRef backward(GridRef error) override {
    draw_scale_gradients(drawing_, *block_, normalized_, out_, error);
    if (!x_.takes_error) return {};
    std::vector<GridRef> grids;
    const GridRef g = drawing_.add_values(
        "", {"g" + name_.number, "g", x_.units, x_.samples},
        [&](size_t j, size_t s) { return block_->parameters(j, 0) * error(j, s); });
    x_.row->push_back({.content = grids.emplace_back(g), .lane = "g"});
    const ConstView errors = drawing_.buffer(out_.error_buffer);
    const ConstView normal = drawing_.buffer(normalized_.buffer);
    const auto g_at = [&](size_t j, size_t row) {
      return static_cast<double>(norm_.scale.weights(drawing_.parameters())(0, j)) * errors(row, j);
    };
    const GridRef mean = add_mean({"g_mean", tr("mean of g")}, g, g_at, grids);
    const GridRef along = add_mean(
        {"g_along", tr("mean of gẑ")},
        [&](size_t j, size_t s) { return g(j, s) * normalized_(j, s); },
        [&](size_t j, size_t row) { return g_at(j, row) * normal(row, j); }, grids);
    const GridRef before = drawing_.add_error(x_, {.sign = "→"}, [&](size_t j, size_t s) {
      std::vector<Formula> terms{(g(j, s) - mean(0, s) - normalized_(j, s) * along(0, s)) /
                                 deviation(s)};
      for (const GridRef path : other_paths) terms.push_back(path(j, s));
      return sum_of(terms);
    });
    grids.push_back(before);
    Text caption =
        tr("Multiply the gradient by γ to get g. Each input also affects its column's mean and "
           "variance, so g loses its mean and its component along ẑ. Divide the rest by the "
           "standard deviation.");
    if (!other_paths.empty())
      caption =
          tr("{0} The gradient that reached it by another path is added, unchanged.", caption);
    drawing_.add_step(name_, tr("back through {0}", tr("layer norm")), caption, grids,
                      {eq("layer_norm_error")});
    return before;
  }

 private:
  struct Mean {
    std::string id;
    Text symbol;
    std::optional<kernels::RowStatistic> recorded_as;
  };

  Formula deviation(size_t s) const {
    return apply(Op::sqrt, variance_(0, s) + LayerNorm::epsilon);
  }

  // Down each column. `value` is the term of a unit that is not shown, in a row of the buffers.
  GridRef add_mean(const Mean& mean, CellFormula term, FunctionRef<double(size_t, size_t)> value,
                   std::vector<GridRef>& grids) {
    const std::string id = mean.id + name_.number;
    std::optional<GridRef> others;
    if (x_.units.omitted() > 0) {
      others = grids.emplace_back(sheet_.add(
          other_terms_grid(id + "_other", x_.units, {}, x_.samples), [&](size_t, size_t s) {
            return other_terms(x_.units, [&](size_t j) { return value(j, x_.samples[s]); });
          }));
    }
    const GridRef grid = sheet_.add({id, mean.symbol, {}, x_.samples}, [&](size_t, size_t s) {
      std::vector<Formula> terms;
      for (size_t j = 0; j < x_.units.size(); ++j) terms.push_back(term(j, s));
      if (others) terms.push_back((*others)(0, s));
      const Formula formula = sum_of(terms) / count_;
      return mean.recorded_as
                 ? recorded(as_written(statistic(x_.samples[s], *mean.recorded_as)), formula)
                 : derived(formula);
    });
    Band& band = *bands_[bands_used_++ % 2];
    band.push_back({.content = grid, .lane = mean.recorded_as ? lane_ : "g"});
    if (others) band.push_back({*others});
    return grids.emplace_back(grid);
  }

  float statistic(size_t row, kernels::RowStatistic which) const {
    return drawing_.buffer("statistics" + name_.number)(row, which);
  }

  void draw_statistics() {
    lane_ = x_.row->back().lane;
    bands_ = {&drawing_.new_band(), &drawing_.new_band()};
    const ConstView x = drawing_.buffer(x_.buffer);
    std::vector<GridRef> grids;
    mean_ = add_mean(
        {"mean", "μ", kernels::row_mean}, x_, [&](size_t j, size_t row) { return x(row, j); },
        grids);
    variance_ = add_mean(
        {"variance", "σ²", kernels::row_variance},
        [&](size_t j, size_t s) { return squared(x_(j, s) - mean_(0, s)); },
        [&](size_t j, size_t row) {
          return std::pow(x(row, j) - statistic(row, kernels::row_mean), 2);
        },
        grids);
    drawing_.add_step(name_, tr("mean and variance"),
                      tr("Layer normalization treats each column on its own. The mean of its "
                         "values is μ, and their mean squared distance from μ is the variance σ²."),
                      grids, {eq("layer_mean"), eq("layer_variance")});
  }

  LayerNorm norm_;
  Naming name_;
  Port x_;
  double count_;
  std::string lane_;              // of x
  std::array<Band*, 2> bands_{};  // under x, each for one mean in each direction
  size_t bands_used_ = 0;
  GridRef mean_;
  GridRef variance_;
  Port normalized_;
  BlockDrawing* block_ = nullptr;
};

}  // namespace

PartPtr draw_core(Drawing& drawing, const LayerNorm& norm, const Naming& name, const Port& in,
                  const Axis&) {
  return std::make_unique<LayerNormPart>(drawing, norm, name, in);
}

}  // namespace workings
