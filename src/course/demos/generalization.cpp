// How a model's complexity bears on its error for new samples.
#include "course/demos/demos.h"
#include "sheet/chart.h"

namespace workings {
namespace {

// The error rate of a classifier, or the RMSE of a regression.
double error_of(const Metrics& metrics) {
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures))
    return 1 - classes->accuracy;
  return metrics.find(Metric::rmse).value_or(NAN);
}

// Curves over the sweep's values, with a line at the slider's stop.
Plot over_sweep(const OptionSweep& sweep, const Text& up, std::vector<Series> series) {
  Plot plot = chart({}, up, std::move(series));
  plot.y.low = 0;
  plot.x_axis = sweep.axis();
  plot.y_axis = linear_axis(up, plot.y);
  plot.height = 9;
  for (const auto& tick : plot.x_axis.ticks)
    plot.frames.push_back(
        {.series = {{Mark::cursor, {{tick.at, plot.y.low}, {tick.at, plot.y.high}}}}});
  return plot;
}

std::vector<double> predictions_for(const Pipeline& pipeline, const Table& table) {
  Notes notes;
  const TestSet set = make_test_set(pipeline.schema, table, {}, notes);
  return predict_rows(pipeline, table, set.encoded(), all_rows(table.rows)).values;
}

}  // namespace

Section validation_curve_demo(const Table& table, const OptionValues& options,
                              const OptionSweep& sweep) {
  std::vector<Series> errors{{Mark::trace, {}, 3, tr("training set")},
                             {Mark::trace, {}, 4, tr("cross-validation")}};
  bool classifies = false;
  for (size_t stop = 0; stop < sweep.values.size(); ++stop) {
    const auto study = study_of(table, sweep.applied(options, stop));
    const Folds folds(table, study->set, study->options, Folds::default_count, false);
    classifies = study->pipeline.schema.target.task == Task::classification;
    add_point(errors[0], static_cast<double>(stop), error_of(study->metrics));
    add_point(errors[1], static_cast<double>(stop), error_of(folds.run(study->options).metrics));
  }
  Plot model = swept_boundary(table, {tr("training set"), options}, sweep);
  model.width = 11;
  model.height = 9;
  Plot curves = over_sweep(sweep, classifies ? tr("error rate") : "RMSE", errors);
  if (classifies) curves.y_axis = in_percent(curves.y_axis);
  return gallery({model, curves}, 2, sweep.slider());
}

Section resamples_demo(const std::vector<Table>& sets, const Table& truth,
                       const OptionValues& options, const OptionSweep& sweep) {
  if (truth.columns.size() != 2 || truth.rows < 2)
    throw Error(tr("this figure needs two columns of numbers"));
  const auto x = [&](Row r) { return truth.columns[0].number(r); };
  Series true_curve{Mark::dashes, {}, 0, tr("the true function")};
  for (Row r = 0; r < truth.rows; ++r) add_point(true_curve, x(r), truth.columns[1].number(r));
  Plot fits = widened(chart(truth.columns[0].name(), truth.columns[1].name(), {true_curve}), 0);
  fits.height = 9;
  std::vector<Series> errors{{Mark::trace, {}, 1, tr("squared bias")},
                             {Mark::trace, {}, 2, tr("variance")},
                             {Mark::trace, {}, 3, tr("their sum")}};
  for (size_t stop = 0; stop < sweep.values.size(); ++stop) {
    PlotFrame& frame = fits.frames.emplace_back();
    std::vector<Moments> answers(truth.rows);
    for (const Table& set : sets) {
      const std::vector<double> own =
          predictions_for(study_of(set, sweep.applied(options, stop))->pipeline, truth);
      Series& fit = frame.series.emplace_back(
          Series{Mark::contour, {}, 8, tr("a model of one training set")});
      for (Row r = 0; r < truth.rows; ++r) {
        answers[r].add(own[r]);
        add_point(fit, x(r), own[r]);
        fits.y = {std::min(fits.y.low, own[r]), std::max(fits.y.high, own[r])};
      }
    }
    Series& mean = frame.series.emplace_back(Series{Mark::line, {}, 4, tr("the models' mean")});
    Moments squared_bias;
    Moments variance;
    for (Row r = 0; r < truth.rows; ++r) {
      add_point(mean, x(r), answers[r].mean());
      squared_bias.add(std::pow(answers[r].mean() - truth.columns[1].number(r), 2));
      variance.add(std::pow(answers[r].deviation(), 2));
    }
    const auto at = static_cast<double>(stop);
    add_point(errors[0], at, squared_bias.mean());
    add_point(errors[1], at, variance.mean());
    add_point(errors[2], at, squared_bias.mean() + variance.mean());
  }
  fits.y_axis = linear_axis(fits.y_axis.name, fits.y);
  return gallery({fits, over_sweep(sweep, tr("squared error"), errors)}, 2, sweep.slider());
}

}  // namespace workings
