#include "workflow/selection/exchange.h"

#include <nlohmann/json.hpp>

#include "formats/model_file.h"

namespace workings {
namespace {

Json write_trial(const Trial& trial) {
  return {{"score", trial.score.mean},
          {"spread", trial.score.spread},
          {"block_losses", trial.block_losses},
          {"folds", trial.folds},
          {"fit_seconds", trial.fit_seconds},
          {"row_seconds", trial.predict_seconds},
          {"bytes", trial.bytes}};
}

Trial read_trial(const JsonReader& node, Metric metric) {
  Trial trial;
  trial.score = {node["score"].number(), node["spread"].number()};
  trial.loss = as_loss(metric, trial.score.mean);
  trial.block_losses = node["block_losses"].numbers();
  trial.folds = node["folds"].count();
  trial.fit_seconds = node["fit_seconds"].number();
  trial.predict_seconds = node["row_seconds"].number();
  trial.bytes = node["bytes"].count();
  return trial;
}

OptionValues read_option_values(const JsonReader& node) {
  OptionValues values;
  for (const std::string& name : node.keys()) values[name] = node[name].text();
  return values;
}

}  // namespace

Json write_ranking(const Ranking& ranking) {
  Json document{{"metric", name_of(ranking.metric)}, {"baseline", write_trial(ranking.baseline)}};
  for (const auto& [options, trial] : ranking.candidates)
    document["candidates"].emplace_back(write_trial(trial))["options"] = options;
  return document;
}

Ranking read_ranking(const JsonReader& document) {
  Ranking ranking;
  ranking.metric = document["metric"].choice<Metric>();
  ranking.baseline = read_trial(document["baseline"], ranking.metric);
  ranking.is_of_kinds = true;
  for (const JsonReader& node : document["candidates"].items()) {
    const Trial trial = read_trial(node, ranking.metric);
    ranking.candidates.push_back({read_option_values(node["options"]), trial});
  }
  return ranking;
}

std::vector<std::string> write_fitted_candidate(const FittedCandidate& fitted) {
  Json description{{"options", fitted.options}};
  std::vector<std::string> parts(1);
  for (const FoldFit& fit : fitted.fits) {
    description["fits"].push_back({{"seconds", fit.fit_seconds}, {"length", fit.length.run}});
    // A decision is stored only with probabilities, which some models get from their calibration.
    Pipeline bare = fit.pipeline;
    bare.decision = {};
    parts.push_back(write_model(bare, ModelFormat::safetensors));
  }
  parts[0] = compact_json(description);
  return parts;
}

FittedCandidate read_fitted_candidate(const std::vector<std::string>& parts) {
  const Json document = parse_json(parts.at(0), "worker");
  const JsonReader description(document, "worker");
  FittedCandidate fitted;
  fitted.options = read_option_values(description["options"]);
  for (const JsonReader& node : description["fits"].items()) {
    FoldFit& fit = fitted.fits.emplace_back();
    fit.pipeline = read_model(parts.at(fitted.fits.size()), "worker");
    fit.fit_seconds = node["seconds"].number();
    fit.length.run = node["length"].count();
  }
  return fitted;
}

}  // namespace workings
