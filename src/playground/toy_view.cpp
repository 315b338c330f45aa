#include "playground/toy_view.h"

#include <algorithm>

#include "playground/diagrams.h"
#include "render/page.h"

namespace workings {
namespace {

constexpr size_t boundary_side = 100;
constexpr size_t neuron_side = 24;

// How far a row is from getting another answer: 0 on the boundary, and 1 outside a margin.
double certainty(const Predictions& predictions, size_t row, const ScoreTraits& traits) {
  const bool has_probabilities = predictions.probabilities.cols() > 0;
  const ConstView values =
      (has_probabilities ? predictions.probabilities : predictions.scores).view();
  if (values.cols == 1) return std::min(1.0F, std::abs(values(row, 0)));
  const auto answer = static_cast<size_t>(predictions.values[row]);
  float least = 1;
  for (size_t c = 0; c < values.cols; ++c) {
    if (traits.class_pairs.empty()) {
      if (c != answer) least = std::min(least, std::abs(values(row, answer) - values(row, c)));
    } else if (traits.class_pairs[c].first == answer || traits.class_pairs[c].second == answer) {
      least = std::min(least, std::abs(values(row, c)));
    }
  }
  return least;
}

// The loss that the model minimizes, or else the simplest measure of its errors.
std::pair<Text, double> loss_of(const Metrics& metrics, const Model& model) {
  if (const auto* values = std::get_if<RegressionMetrics>(&metrics.figures))
    return {tr("Mean squared error"), values->rmse * values->rmse};
  if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures))
    return {tr("Inertia per point"), clusters->inertia / static_cast<double>(metrics.rows)};
  const auto& classes = std::get<ClassMetrics>(metrics.figures);
  // A leaf's proportions can be 0, which would make the cross-entropy infinite.
  if (classes.log_loss && !model.score_traits().are_probabilities)
    return {tr("Cross-entropy"), *classes.log_loss};
  return {tr("Error rate"), 1 - classes.accuracy};
}

// For each of the model's classes or clusters.
std::vector<size_t> colours_of(const Target& target) {
  std::vector<size_t> colours;
  for (const std::string& name : target.classes)
    colours.push_back(target.task == Task::clustering ? colours.size() : toy_label(name));
  return colours;
}

}  // namespace

ToyView::Pixels::Pixels(const ToyRun& run, size_t side)
    : table(toy_table(toy_pixels(side, run.is_regression()), run.is_regression())),
      rows(all_rows(table.rows)) {
  const Schema& schema = run.pipeline().schema;
  Notes unshown;
  features = encode(schema, table, match_columns(schema, table, std::nullopt), unshown);
}

ToyView::ToyView(const ToyRun& run)
    : run_(run),
      fine_(run, (run.is_regression() ? 4 : 1) * boundary_side),
      coarse_(run, neuron_side) {}

void ToyView::add_scores(Json& frame) const {
  const Pipeline& pipeline = run_.pipeline();
  const TrainingSet& set = run_.set();
  frame["testRows"] = set.rows.held_out;
  for (const Rows* rows : {&set.rows.train, &set.rows.held_out}) {
    if (rows->empty()) continue;
    const Metrics metrics = measure(set.schema.target, set.truth, *rows,
                                    predict_rows(pipeline, run_.table(), set.examples, *rows));
    const auto [name, loss] = loss_of(metrics, pipeline.model);
    frame["lossName"] = words(name);
    frame["losses"].push_back(loss);
    if (const auto accuracy = metrics.find(Metric::accuracy))
      frame["accuracies"].push_back(*accuracy);
  }
}

// A regression's curve, or else a colour and a certainty for each pixel.
Json ToyView::boundary(Reply& reply) const {
  const Pipeline& pipeline = run_.pipeline();
  const Predictions answers = predict_rows(pipeline, fine_.table, fine_.features, fine_.rows);
  if (run_.is_regression()) return {{"curve", answers.values}};
  const ScoreTraits traits = pipeline.model.score_traits();
  const std::vector<size_t> colours = colours_of(pipeline.schema.target);
  std::string pixels;
  for (size_t r = 0; r < answers.values.size(); ++r) {
    pixels += static_cast<char>(colours[static_cast<size_t>(answers.values[r])]);
    pixels += static_cast<char>(std::lround(255 * certainty(answers, r, traits)));
  }
  return {{"side", boundary_side}, {"pixels", reply.attach(pixels)}};
}

Reply ToyView::frame() const {
  const Pipeline& pipeline = run_.pipeline();
  Reply reply;
  Json frame{{"length", run_.length()},
             {"isFinished", run_.is_finished()},
             {"description", words(pipeline.model.describe())},
             {"support", run_.support()},
             {"colours", colours_of(pipeline.schema.target)},
             {"boundary", boundary(reply)}};
  if (const auto epoch = run_.epoch()) frame["epoch"] = *epoch;
  add_scores(frame);
  if (const auto* network = pipeline.model.find<Network>(); network && !network->transformer())
    frame["network"] = network_diagram(*network, coarse_.features, neuron_side, reply);
  if (const auto* trees = pipeline.model.find<TreeEnsemble>())
    frame["tree"] = tree_diagram(*trees, pipeline.schema, run_.table());
  if (const auto* centroids = pipeline.model.find<Centroids>()) {
    for (size_t c = 0; c < centroids->outputs(); ++c)
      frame["centroids"].push_back(centroids->centroid(c));
    frame["clusters"] =
        predict_rows(pipeline, run_.table(), run_.set().examples, all_rows(run_.table().rows))
            .values;
  }
  reply.json = std::move(frame);
  return reply;
}

}  // namespace workings
