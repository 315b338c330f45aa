#include <cmath>

#include "explain/network/part.h"
#include "sheet/window.h"

namespace workings {
namespace {

class NormPart final : public Part {
 public:
  NormPart(Drawing& drawing, const BatchNorm& norm, const Naming& name, const Port& z)
      : Part(drawing),
        norm_(norm),
        name_(name),
        z_(z),
        suffix_(name.number + "n"),
        count_(static_cast<double>(z.samples.total)),
        uses_batch_(drawing.run.rule && z.samples.total > 1),
        block_(drawing.add_block({norm.scale,
                                  {name.number, name.index, tr("{0}, batch norm", name.title)},
                                  {},
                                  z.units,
                                  {"gamma", "beta"},
                                  {"γ", "β"},
                                  false})) {
    draw_statistics();
    normalized_ = {.id = "normal" + name.number,
                   .symbol = "ẑ" + name.index,
                   .buffer = "normalized" + suffix_,
                   .units = z.units,
                   .samples = z.samples,
                   .row = &drawing.new_band()};
    normalized_.row->push_back({Label{{tr("batch norm")}}});
    drawing.fill(normalized_, Tint::plain, {.spacing = Spacing::apart},
                 [&](size_t j, size_t s) { return (z(j, s) - mean_(j)) / deviation(j); });
    drawing.add_step(name, tr("normalize"),
                     tr("Subtract the mean, and divide by the square root of the variance. A tiny "
                        "ε prevents division by 0."),
                     {normalized_.grid}, {eq("normalize")});

    block_.parameters.place_in(*normalized_.row, {.spacing = Spacing::apart});
    out_ = normalized_;
    out_.id = "u" + name.number;
    out_.symbol = "u" + name.index;
    out_.buffer = "z" + suffix_;
    out_.error_buffer = "delta" + suffix_;
    out_.error_lane = "du";
    drawing.fill(out_, Tint::plain, {.sign = "→"}, [&](size_t j, size_t s) {
      return block_.parameters(j, 0) * normalized_(j, s) + block_.parameters(j, 1);
    });
    drawing.add_step(name, tr("scale and shift"),
                     tr("u = γ × ẑ + β. Training learns γ and β, so each neuron can still have the "
                        "variance and the mean that suit it."),
                     {out_.grid}, {eq("scale_and_shift")});
  }

  GridRef backward(GridRef error) override {
    draw_scale_gradients(drawing_, block_, normalized_, out_, error);
    const Augmented& gradients = block_.gradients;
    const GridRef delta =
        drawing_.add_error(z_, {.spacing = Spacing::apart}, [&](size_t j, size_t s) {
          const Formula own = uses_batch_ ? error(j, s) - gradients(j, 1) / count_ -
                                                normalized_(j, s) * gradients(j, 0) / count_
                                          : error(j, s);
          return block_.parameters(j, 0) / deviation(j) * own;
        });
    drawing_.add_step(name_, tr("back through {0}", tr("batch norm")),
                      uses_batch_
                          ? tr("Each z also affects the batch's mean and variance. So the error's "
                               "mean and its component along ẑ are subtracted from it, and the "
                               "rest is multiplied by γ over the standard deviation.")
                          : tr("The error is multiplied by γ over the standard deviation."),
                      {delta}, {uses_batch_ ? eq("norm_error") : eq("fixed_norm_error")});
    return delta;
  }

  void finish() override {
    if (!uses_batch_ || drawing_.run.rule->optimizer == Optimizer::lbfgs) return;
    Section section{tr("{0} · {1}", name_.title, tr("running statistics")), {{}, {}}};
    std::vector<GridRef> grids;
    for (const size_t which : {0, 1}) {
      const std::string id = (which == 0 ? "running_mean" : "running_variance") + name_.number;
      const Text symbol = which == 0 ? tr("running\nmean") : tr("running\nvariance");
      const GridRef old = add_running(id, symbol, which);
      const GridRef batch = sheet_.add_echo(which == 0 ? mean_ : variance_, id + "_batch");
      const GridRef updated =
          sheet_.add({id + "_new", symbol, z_.units, {}, Tint::green}, [&](size_t j, size_t) {
            const Formula fresh = which == 0 ? batch(j) : batch(j) * count_ / (count_ - 1);
            return recorded(running(drawing_.buffer("new_parameters").data, which, j),
                            (1 - BatchNorm::momentum) * old(j) + BatchNorm::momentum * fresh);
          });
      section.bands[which] = {{.content = old, .lane = "old", .row_names = Side::left},
                              {batch, Spacing::apart, {}, "batch"},
                              {.content = updated, .sign = "→", .lane = "new"}};
      grids.insert(grids.end(), {old, batch, updated});
    }
    sheet_.sections.push_back(section);
    drawing_.add_step(
        name_, tr("running statistics"),
        tr("Prediction has no batch, so training keeps running averages for it: 0.9 of the old, "
           "and 0.1 of this batch's. The factor n/(n − 1) corrects a small batch's variance."),
        grids, {eq("running_mean"), eq("running_variance")});
  }

 private:
  Formula deviation(size_t j) const { return apply(Op::sqrt, variance_(j) + BatchNorm::epsilon); }

  double running(const float* flat, size_t which, size_t j) const {
    return as_written(norm_.running.weights(flat)(which, z_.units[j]));
  }

  GridRef add_running(const std::string& id, const Text& symbol, size_t which) {
    return sheet_.add({id, symbol, z_.units, {}, Tint::grey}, [&](size_t j, size_t) {
      return given(running(drawing_.parameters(), which, j));
    });
  }

  // The mean of `term` over the batch; `value` is the same for a row that is not shown.
  GridRef add_mean(const std::string& id, const Text& symbol, size_t which, CellFormula term,
                   FunctionRef<double(double z, double mean)> value, std::vector<GridRef>& grids) {
    const ConstView statistics = drawing_.buffer("statistics" + suffix_);
    std::optional<GridRef> others;
    if (z_.samples.omitted() > 0) {
      const ConstView z = drawing_.buffer(z_.buffer);
      others = grids.emplace_back(sheet_.add(
          other_terms_grid(id + "_other", z_.samples, z_.units, {}), [&](size_t j, size_t) {
            const double mean = statistics(0, z_.units[j]);
            Cell cell =
                other_terms(z_.samples, [&](size_t s) { return value(z(s, z_.units[j]), mean); });
            // The mean is rounded to a float.
            if (which == 1) cell.error_bound += count_ * 1e-7 * mean * mean;
            return cell;
          }));
      z_.row->push_back({*others});
    }
    const GridRef mean = sheet_.add({id, symbol, z_.units}, [&](size_t j, size_t) {
      std::vector<Formula> terms;
      for (size_t s = 0; s < z_.samples.size(); ++s) terms.push_back(term(j, s));
      if (others) terms.push_back((*others)(j));
      return recorded(as_written(statistics(which, z_.units[j])), sum_of(terms) / count_);
    });
    z_.row->push_back({mean});
    return grids.emplace_back(mean);
  }

  void draw_statistics() {
    const std::string mean_id = "mean" + name_.number;
    const std::string variance_id = "variance" + name_.number;
    if (!uses_batch_) {
      mean_ = add_running(mean_id, "μ", 0);
      variance_ = add_running(variance_id, "σ²", 1);
      z_.row->insert(z_.row->end(), {{mean_}, {variance_}});
      return drawing_.add_step(name_, tr("running statistics"),
                               tr("Here there is no batch to measure, so batch norm uses the "
                                  "running mean μ and running variance σ² from training."),
                               {mean_, variance_});
    }
    std::vector<GridRef> grids;
    mean_ = add_mean(
        mean_id, "μ", 0, z_, [](double z, double) { return z; }, grids);
    variance_ = add_mean(
        variance_id, "σ²", 1, [&](size_t j, size_t s) { return squared(z_(j, s) - mean_(j)); },
        [](double z, double mean) { return std::pow(z - mean, 2); }, grids);
    drawing_.add_step(
        name_, tr("the batch's statistics"),
        tr("Batch normalization takes each neuron's sums over the whole batch, along its row. "
           "Their mean is μ, and their mean squared distance from μ is the variance σ²."),
        grids, {eq("batch_mean"), eq("batch_variance")});
  }

  BatchNorm norm_;
  Naming name_;
  Port z_;
  std::string suffix_;
  double count_;
  bool uses_batch_;  // its statistics, and not the running ones
  BlockDrawing& block_;
  GridRef mean_;
  GridRef variance_;
  Port normalized_;
};

}  // namespace

void draw_scale_gradients(Drawing& drawing, BlockDrawing& block, const Port& normalized,
                          const Port& out, GridRef error) {
  std::vector<GridRef> grids;
  std::optional<Augmented> others;
  if (out.samples.omitted() > 0) {
    const ConstView errors = drawing.buffer(out.error_buffer);
    const ConstView normal = drawing.buffer(normalized.buffer);
    others = drawing.add_other_rows(block, out.samples, [&](size_t j, size_t i, size_t s) {
      return errors(s, out.units[j]) * (i == 0 ? normal(s, out.units[j]) : 1.0);
    });
    others->place_in(*out.row, {.spacing = Spacing::apart});
    others->list_in(grids);
  }
  drawing.add_gradients(block, [&](size_t j, size_t i) {
    std::vector<Formula> terms;
    for (size_t s = 0; s < out.samples.size(); ++s)
      terms.push_back(i == 0 ? error(j, s) * normalized(j, s) : error(j, s));
    if (others) terms.push_back((*others)(j, i));
    return sum_of(terms);
  });
  block.gradients.place_in(*out.row, {.spacing = Spacing::apart});
  block.gradients.list_in(grids);
  drawing.add_step(block.name, tr("gradients of γ and β"),
                   tr("γ multiplied ẑ, and β was only added. So add up the error times ẑ for γ, "
                      "and the error alone for β."),
                   grids, {eq("gamma_gradient"), eq("beta_gradient")});
}

PartPtr draw_batch_norm(Drawing& drawing, const BatchNorm& norm, const Naming& name,
                        const Port& in) {
  return std::make_unique<NormPart>(drawing, norm, name, in);
}

}  // namespace workings
