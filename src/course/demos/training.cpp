#include "base/strings.h"
#include "course/demos/demos.h"
#include "explain/network/health.h"
#include "explain/report/chapters.h"
#include "sheet/chart.h"
#include "sheet/formatting.h"
#include "sheet/window.h"

namespace workings {
namespace {

std::shared_ptr<const Study> network_study(const Table& table, const OptionValues& options) {
  auto study = study_of(table, options);
  if (!study->options.traits().is_gradient_trained) throw Error(tr("this figure needs a network"));
  return study;
}

// Over whole powers of ten.
Plot log_chart(const Text& across, const Text& up, std::vector<Series> series) {
  Plot plot = chart({}, {}, std::move(series));
  plot.y = {std::floor(plot.y.low), std::ceil(plot.y.high)};
  plot.x_axis = linear_axis(across, plot.x, true);
  plot.y_axis = log_axis(up, plot.y);
  plot.width = 15;
  return plot;
}

}  // namespace

std::shared_ptr<const Study> study_of(const Table& table, OptionValues options) {
  options.insert({{"holdout", "0"}, {"textbook", "true"}});
  Notes notes;
  return train({.data = table, .options = parse_options(options), .keep_study = true}, notes).study;
}

Plot swept_boundary(const Table& table, const DemoRun& run, const OptionSweep& sweep) {
  std::vector<PlotFrame> frames;
  Plot plot;
  for (size_t stop = 0; stop < std::max<size_t>(1, sweep.values.size()); ++stop) {
    const auto study = study_of(table, sweep.applied(run.options, stop));
    const Schema& schema = study->pipeline.schema;
    plot = boundary_plot(
        *study, {schema, table, match_columns(schema, table, study->options.columns.target)});
    plot.title = run.name;
    if (const auto* classes = std::get_if<ClassMetrics>(&study->metrics.figures))
      plot.title = tr("{0}: accuracy {1}", run.name, percent(classes->accuracy, 0));
    if (const auto* clusters = std::get_if<ClusterMetrics>(&study->metrics.figures))
      plot.title = tr("{0}: inertia {1}", run.name, brief_number(clusters->inertia));
    plot.annotations.clear();
    if (schema.target.task == Task::clustering) {
      for (Series& cluster : plot.series) cluster.name = {};  // one legend cannot fit every k
    } else if (schema.target.classes.size() == 2 && plot.series.size() >= 2) {
      // Two classes can then be told apart in grey.
      plot.series[0].mark = Mark::rings;
      plot.series[1].mark = Mark::discs;
    }
    frames.push_back({plot.title, plot.series, plot.picture, plot.picture_colours});
  }
  if (sweep.values.empty()) return plot;
  plot.series.clear();
  plot.picture.clear();
  plot.picture_colours.clear();
  plot.frames = frames;
  return plot;
}

Section boundary_demo(const Table& table, const DemoRuns& runs, const OptionSweep& sweep) {
  std::vector<Plot> plots;
  for (const DemoRun& run : runs) {
    Plot& plot = plots.emplace_back(swept_boundary(table, run, sweep));
    plot.width = runs.size() > 2 ? 8 : 11;
    plot.height = runs.size() > 2 ? 7.5 : 9;
  }
  return gallery(std::move(plots), 3, sweep.slider());
}

Section loss_demo(const Table& table, const DemoRuns& runs) {
  std::vector<Series> series;
  Series lowest{Mark::rings, {}, 0, tr("the best epoch")};
  Text measure;
  for (const auto& [name, options] : runs) {
    const LearningCurve curve = learning_curve(*network_study(table, options));
    measure = curve.measure == LearningCurve::Measure::rmse ? Text("RMSE") : tr("cross-entropy");
    Series training{Mark::trace, {}, series.size() + 1, name};
    Series held_out{Mark::trace, {}, series.size() + 2, tr("validation set")};
    for (const auto& point : curve.points) {
      add_point(training, static_cast<double>(point.count), point.training);
      add_point(held_out, static_cast<double>(point.count), point.validation);
    }
    series.push_back(training);
    if (held_out.points.empty()) continue;
    series.push_back(held_out);
    lowest.points.push_back(*std::ranges::min_element(
        held_out.points, {}, [](const auto& point) { return point.second.number; }));
  }
  if (!lowest.points.empty()) series.push_back(lowest);
  Plot plot = chart(tr("epochs"), measure, std::move(series));
  plot.y.low = 0;
  plot.y_axis = linear_axis(measure, plot.y);
  plot.width = 15;
  return gallery({plot}, 1);
}

Section gradient_demo(const Table& table, const DemoRuns& runs) {
  std::vector<Series> series;
  for (auto [name, options] : runs) {
    options["epochs"] = "1";
    options.emplace("lr", "1e-30");  // only the initial gradient is shown, and it may explode
    Series line{Mark::trace, {}, series.size() + 1, name};
    const Health start = network_health(*network_study(table, options)).front();
    for (double layer = 1; const LayerHealth& own : start)
      add_point(line, layer++, std::log10(own.gradient));
    series.push_back(line);
  }
  return gallery({log_chart(tr("layer"), tr("gradient norm"), std::move(series))}, 1);
}

Section penalty_demo(const Table& table, const std::vector<double>& strengths) {
  std::vector<Plot> plots;
  for (const std::string penalty : {"l2", "l1"}) {
    std::vector<Series> lines;
    for (const double strength : strengths) {
      const auto study = study_of(table, {{"model", "linear"}, {penalty, format_number(strength)}});
      const Schema& schema = study->pipeline.schema;
      const auto weights = study->pipeline.model.get<LinearModel>().weights(0);
      const Source source{schema, table, match_columns(schema, table, {})};
      for (const Text& name : name_features(source, whole_axis(weights.size())).names) {
        if (lines.size() < weights.size())
          lines.push_back({Mark::trace, {}, lines.size() + 1, name});
      }
      for (size_t k = 0; k < lines.size(); ++k)
        add_point(lines[k], std::log10(strength), weights[k]);
    }
    Plot& plot = plots.emplace_back(chart({}, tr("weight"), std::move(lines)));
    plot.title = penalty == "l1" ? tr("lasso (L1)") : tr("ridge (L2)");
    plot.x_axis = log_axis("λ", plot.x);
    plot.width = 10;
  }
  return gallery(std::move(plots), 2);
}

}  // namespace workings
