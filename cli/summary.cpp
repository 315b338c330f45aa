#include "summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "base/text_table.h"
#include "explain/families/ensemble.h"
#include "render/render.h"

namespace workings::cli {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr size_t max_classes_in_matrix = 12;

Lines confusion_grid(const ClassMetrics& metrics, const Target& target, const Console& console) {
  const size_t classes = target.classes.size();
  const auto matrix = metrics.confusion_matrix(classes);
  Lines grid{{console.say(tr("true ↓  predicted →"))}};
  for (size_t row = 0; row < classes; ++row) {
    grid[0].push_back(shortened(target.classes[row], std::max<size_t>(5, 60 / classes)));
    grid.push_back({shortened(target.classes[row], 24)});
    for (const size_t count : matrix[row])
      grid.back().push_back(count > 0 ? std::to_string(count) : "·");
  }
  return grid;
}

Lines commonest_mistakes(const ClassMetrics& metrics, const Target& target,
                         const Console& console) {
  std::vector<std::pair<std::pair<size_t, size_t>, size_t>> cells(metrics.confusion.begin(),
                                                                  metrics.confusion.end());
  std::erase_if(cells, [](const auto& cell) { return cell.first.first == cell.first.second; });
  if (cells.empty()) return {};
  std::ranges::stable_sort(cells, std::greater{}, [](const auto& cell) { return cell.second; });
  cells.resize(std::min<size_t>(cells.size(), 8));
  Lines grid{{console.say(tr("commonest mistakes: true → predicted")), console.say(tr("rows"))}};
  for (const auto& [cell, count] : cells) {
    grid.push_back({shortened(target.classes[cell.first], 30) + " → " +
                        shortened(target.classes[cell.second], 30),
                    std::to_string(count)});
  }
  return grid;
}

Lines residual_grid(const RegressionMetrics& metrics, const Console& console) {
  Lines grid{{console.say(tr("percentile"))}, {console.say(tr("true − predicted"))}};
  for (size_t q = 0; q < metrics.residuals.size(); ++q) {
    grid[0].push_back(fmt::format("{:g}", 100 * RegressionMetrics::quantiles[q]));
    grid[1].push_back(format_metric(metrics.residuals[q]));
  }
  return grid;
}

// Clusters run down, since there may be many.
Lines cluster_grid(const ClusterMetrics& metrics, const Console& console) {
  Lines grid{{console.say(tr("cluster")), console.say(tr("rows"))}};
  for (const size_t size : metrics.sizes)
    grid.push_back({std::to_string(grid.size()), std::to_string(size)});
  const size_t labels = metrics.sizes_by_label.size();
  if (labels > max_classes_in_matrix) return grid;
  for (const auto& [label, sizes] : metrics.sizes_by_label) {
    grid[0].push_back(shortened(label, std::max<size_t>(5, 60 / labels)));
    for (size_t c = 0; c < sizes.size(); ++c)
      grid[c + 1].push_back(sizes[c] > 0 ? std::to_string(sizes[c]) : "·");
  }
  return grid;
}

}  // namespace

std::string facts_text(const Facts& facts, const Console& console) {
  Lines grid;
  for (const auto& [label, words] : facts) grid.push_back({console.say(label), console.say(words)});
  return text_table(grid, "l");
}

std::string members_text(const Pipeline& pipeline, const Console& console) {
  if (!pipeline.is_ensemble()) return "";
  return listing_text(member_listing(pipeline), console.language) + '\n';
}

std::string errors_text(const Metrics& metrics, const Target& target, const Console& console) {
  Lines grid;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    grid = target.classes.size() <= max_classes_in_matrix
               ? confusion_grid(*classes, target, console)
               : commonest_mistakes(*classes, target, console);
  } else if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    grid = cluster_grid(*clusters, console);
  } else {
    grid = residual_grid(std::get<RegressionMetrics>(metrics.figures), console);
  }
  return text_table(grid, "lr", "  ");
}

}  // namespace workings::cli
