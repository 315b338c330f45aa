#include "workflow/ranking.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t max_plotted = 20;

bool is_percentage(Metric metric) {
  return metric == Metric::accuracy || metric == Metric::balanced_accuracy;
}

std::string format_estimate(const Estimate& score, Metric metric) {
  return format_score(score.mean, metric) + " ± " + format_score(score.spread, metric);
}

// In the largest of these units, each a thousand times the last, that leaves at least 1.
std::string with_unit(double value, std::span<const char* const> units) {
  for (; units.size() > 1 && value >= 1000; value /= 1000) units = units.subspan(1);
  return fmt::format("{:.{}f} {}", value, value < 10 ? 1 : 0, units[0]);
}

OptionValues without_kind(OptionValues own) {
  own.erase("model");
  return own;
}

Text describe_options(const Candidate& candidate, bool is_of_kinds) {
  Text line = options_line(is_of_kinds ? without_kind(candidate.options) : candidate.options);
  if (candidate.trial.is_complete()) return line;
  const Text dropped = tr("(dropped after {0} folds)", candidate.trial.folds);
  return line.empty() ? dropped : tr("{0} {1}", line, dropped);
}

// A kind is enough, if there is only one of it.
Text name_among(const std::vector<Candidate>& ranking, const Candidate& tried) {
  const auto same_kind = [&](const Candidate& other) {
    return other.options.at("model") == tried.options.at("model");
  };
  if (tried.options.contains("model") && std::ranges::count_if(ranking, same_kind) == 1)
    return tried.options.at("model");
  return options_line(tried.options);
}

Plot ranking_plot(const Ranking& ranking) {
  const auto& [ranked, baseline, metric, kinds] = ranking;
  Series means{.mark = Mark::dots, .colour = 1};
  std::vector<Series> series;
  PlotAxis names;
  for (const Candidate& tried : std::span(ranked).first(std::min(ranked.size(), max_plotted))) {
    // One that is far worse than no model would squeeze the others together.
    if (!names.ticks.empty() && tried.loss() > 1.4 * baseline.loss) break;
    const auto [mean, spread] = tried.trial.score;
    const double place = static_cast<double>(names.ticks.size()) + 0.5;
    names.ticks.push_back({place, name_among(ranked, tried)});
    const Bounds possible = lower_is_better(metric) ? Bounds{.low = 0} : Bounds{.high = 1};
    series.push_back({Mark::line,
                      {{std::max(possible.low, mean - spread), place},
                       {std::min(possible.high, mean + spread), place}},
                      1});
    add_point(means, mean, place);
  }
  series.push_back(means);
  Plot plot = chart(describe_metric(metric), {}, series);
  const auto count = static_cast<double>(names.ticks.size());
  plot.y = {count, 0};
  plot.y_axis = names;
  plot.height = 1.6 + 0.8 * count;
  if (is_percentage(metric)) plot.x_axis = in_percent(plot.x_axis);
  return plot;
}

}  // namespace

std::string format_score(double score, Metric metric) {
  if (is_percentage(metric)) return percent(score);
  const double size = std::abs(score);
  if (is_for_regression(metric) && lower_is_better(metric))  // in the target's own units
    return size >= 1000 && size < 1e12 ? fmt::format("{:.0f}", score)
                                       : fmt::format("{:.4g}", score);
  if (size < 0.0005) return "0.000";
  return size < 10 ? fmt::format("{:.3f}", score) : fmt::format("{:.2g}", score);
}

std::string format_size(size_t bytes) {
  return with_unit(static_cast<double>(bytes) / 1000, std::array{"kB", "MB", "GB"});
}

std::string format_duration(double seconds) {
  return with_unit(seconds * 1e6, std::array{"µs", "ms", "s"});
}

Text describe_best_score(const Ranking& ranking) {
  return tr("{0} of {1}", describe_metric(ranking.metric),
            format_estimate(ranking.candidates[0].trial.score, ranking.metric));
}

Listing ranking_listing(const Ranking& ranking) {
  const auto& [ranked, baseline, metric, kinds] = ranking;
  Listing listing{{{"", tr("model"), describe_metric(metric), tr("fit"), tr("per row"), tr("size"),
                    tr("options")}},
                  2};
  for (size_t i = 0; i < ranked.size(); ++i) {
    const auto& [own, trial] = ranked[i];
    const bool tied = i > 0 && !is_significantly_better(ranked[0].trial, trial);
    listing.rows.push_back({std::to_string(i + 1) + (tied ? " ≈" : ""),
                            kinds ? own.at("model") : "", format_estimate(trial.score, metric),
                            format_duration(trial.fit_seconds),
                            format_duration(trial.predict_seconds), format_size(trial.bytes),
                            describe_options(ranked[i], kinds)});
  }
  listing.rows.push_back({"", kinds ? tr("baseline") : "", format_estimate(baseline.score, metric),
                          "", "", "", kinds ? "" : tr("baseline")});
  listing.ends_in_words = kinds;
  // One kind's options are short, and are what tells its candidates apart.
  for (size_t r = 0; !kinds && r < listing.rows.size(); ++r) {
    std::vector<Text>& row = listing.rows[r];
    row[1] = row.back();
    row.resize(row.size() - 2);
  }
  return listing;
}

Chapter ranking_chapter(Text title, const Ranking& ranking) {
  const Figure table{tr("The ranking"), ranking_verdict(ranking), ranking_listing(ranking)};
  const Figure plot = figure(tr("Scores and their spread"),
                             tr("Each line reaches one standard deviation of the folds' scores to "
                                "either side. The best of "
                                "many scores is a little optimistic."),
                             ranking_plot(ranking));
  return {"ranking", std::move(title), {table, plot}};
}

Text ranking_verdict(const Ranking& ranking) {
  const std::vector<Candidate>& ranked = ranking.candidates;
  const Trial& baseline = ranking.baseline;
  const Candidate& best = ranked[0];
  if (!is_significantly_better(best.trial, baseline)) {
    if (ranking.metric == Metric::accuracy && best.trial.metrics.find(Metric::auc) &&
        baseline.score.mean > 0.6) {
      return tr(
          "No accuracy is clearly above the baseline's, which is usual if one class is rare. "
          "--metric auc shows whether the columns help to find it.");
    }
    return best.loss() < 0.75 * baseline.loss
               ? tr("On so few rows, the lead over the baseline could be luck.")
               : tr("Nothing is clearly better than the baseline: these columns may not tell the "
                    "target.");
  }
  if (ranked.size() == 1) return tr("It clearly beats the baseline, but had no rival.");
  if (ranked[1].loss() < best.loss()) {
    return tr(
        "The first score allows for the luck of choosing among many models. The others do not, so "
        "they can look better than they are.");
  }
  const auto is_behind = [&](const Candidate& other) {
    return is_significantly_better(best.trial, other.trial);
  };
  return std::ranges::all_of(std::span(ranked).subspan(1), is_behind)
             ? tr("The best is clearly ahead: {0}.", name_among(ranked, best))
             : tr("On these rows, the best cannot be told apart from those marked ≈.");
}

}  // namespace workings
