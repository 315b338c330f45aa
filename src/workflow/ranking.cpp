#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "explain/report/report.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t most_plotted = 20;

Text metric_name(const std::string& metric) {
  if (metric == "r2") return "R²";
  return metric == "accuracy" ? tr("accuracy") : tr("balanced accuracy");
}

std::string spell_score(double score, const std::string& metric) {
  if (metric != "r2") return percent(score);
  if (std::abs(score) < 0.0005) return "0.000";
  return std::abs(score) < 10 ? fmt::format("{:.3f}", score) : fmt::format("{:.2g}", score);
}

std::string spell_estimate(const Estimate& score, const std::string& metric) {
  return spell_score(score.mean, metric) + " ± " + spell_score(score.spread, metric);
}

// In the largest of these units, each a thousand times the last, that leaves at least 1.
std::string with_unit(double value, std::span<const char* const> units) {
  for (; units.size() > 1 && value >= 1000; value /= 1000) units = units.subspan(1);
  return fmt::format("{:.{}f} {}", value, value < 10 ? 1 : 0, units[0]);
}

std::string duration(double seconds) {
  return with_unit(seconds * 1e6, std::array{"µs", "ms", "s"});
}

OptionValues without_kind(OptionValues own) {
  own.erase("model");
  return own;
}

// A kind is enough, if there is only one of it.
Text name_among(const std::vector<Tried>& ranking, const Tried& tried) {
  const auto same_kind = [&](const Tried& other) {
    return other.own.at("model") == tried.own.at("model");
  };
  if (tried.own.contains("model") && std::ranges::count_if(ranking, same_kind) == 1)
    return tried.own.at("model");
  return options_line(tried.own);
}

}  // namespace

Text describe_estimate(const Estimate& estimate, const std::string& metric) {
  return tr("{0} of {1}", metric_name(metric), spell_estimate(estimate, metric));
}

Listing ranking_listing(const std::vector<Tried>& ranking, const Trial& baseline,
                        const std::string& metric, const std::vector<size_t>& sizes) {
  const bool kinds = !sizes.empty();
  Listing listing{{{"", kinds ? tr("model") : "", tr("options"), metric_name(metric), tr("fit"),
                    tr("per row"), tr("size")}},
                  3};
  for (size_t i = 0; i < ranking.size(); ++i) {
    const auto& [own, trial] = ranking[i];
    const bool tied = i > 0 && !is_clearly_better(ranking[0].trial, trial);
    listing.rows.push_back(
        {std::to_string(i + 1) + (tied ? " ≈" : ""), kinds ? own.at("model") : "",
         options_line(kinds ? without_kind(own) : own), spell_estimate(trial.score, metric),
         duration(trial.fit_seconds), duration(trial.predict_seconds),
         kinds ? with_unit(static_cast<double>(sizes[i]) / 1000, std::array{"kB", "MB", "GB"})
               : ""});
  }
  listing.rows.push_back({"", kinds ? tr("baseline") : "", kinds ? "" : tr("baseline"),
                          spell_estimate(baseline.score, metric), "", "", ""});
  if (kinds) return listing;
  for (std::vector<Text>& row : listing.rows) {
    row.pop_back();
    row.erase(row.begin() + 1);
  }
  listing.word_columns = 2;
  return listing;
}

Plot ranking_plot(const std::vector<Tried>& ranking, const Trial& baseline,
                  const std::string& metric) {
  Series means{.mark = Mark::dots, .colour = 1};
  std::vector<Series> series;
  PlotAxis names;
  for (const Tried& tried : std::span(ranking).first(std::min(ranking.size(), most_plotted))) {
    // One that is far worse than no model would squeeze the others together.
    if (!names.ticks.empty() && tried.trial.score.mean < baseline.score.mean - 0.2) break;
    const auto [mean, spread] = tried.trial.score;
    const double place = static_cast<double>(names.ticks.size()) + 0.5;
    names.ticks.push_back({place, name_among(ranking, tried)});
    series.push_back(
        {Mark::line, {{mean - spread, place}, {std::min(1.0, mean + spread), place}}, 1});
    add_point(means, mean, place);
  }
  series.push_back(means);
  Plot plot = chart(metric_name(metric), {}, series);
  const auto count = static_cast<double>(names.ticks.size());
  plot.y = {count, 0};
  plot.y_axis = names;
  plot.height = 1.6 + 0.8 * count;
  if (metric != "r2") plot.x_axis = in_percent(plot.x_axis);
  return plot;
}

Chapter ranking_chapter(Text title, Listing listing, Text verdict, Plot plot) {
  return {"ranking",
          std::move(title),
          {{tr("The ranking"), std::move(verdict), std::move(listing)},
           figure(tr("Scores and their spread"),
                  tr("Each line reaches one deviation of the folds to either side. The best of "
                     "many scores is a little lucky."),
                  std::move(plot))}};
}

Text ranking_verdict(const std::vector<Tried>& ranking, const Trial& baseline) {
  const Tried& best = ranking[0];
  if (!is_clearly_better(best.trial, baseline)) {
    constexpr double large_lead = 0.15;
    return best.trial.score.mean > baseline.score.mean + large_lead
               ? tr("On so few rows, the lead over the baseline could be luck.")
               : tr("Nothing is clearly better than the baseline: these columns may not tell the "
                    "target.");
  }
  if (ranking.size() == 1) return tr("It clearly beats the baseline, but had no rival.");
  const auto is_behind = [&](const Tried& other) {
    return is_clearly_better(best.trial, other.trial);
  };
  return std::ranges::all_of(std::span(ranking).subspan(1), is_behind)
             ? tr("The best is clearly ahead: {0}.", name_among(ranking, best))
             : tr("On these rows, the best cannot be told apart from those marked ≈.");
}

}  // namespace workings
