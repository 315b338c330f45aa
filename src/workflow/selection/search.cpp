#include "workflow/selection/search.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

constexpr size_t max_combinations = 10'000;
// These change what is scored, so their scores could not be compared.
constexpr auto unsearchable = name_list("target", "task", "holdout", "refit", "one-class", "group",
                                        "time", "metric", "positive", "quantile");

void require_searchable(const std::string& name, const OptionValues& given) {
  const OptionGroup group = option_named(name).group;
  if (group == OptionGroup::reading || group == OptionGroup::hidden ||
      std::ranges::count(unsearchable, name) > 0)
    throw UsageError(tr("--{0} changes what is scored, so it cannot be searched", name));
  if (given.contains(name)) throw UsageError(tr("--{0} is both searched and given", name));
}

}  // namespace

std::vector<OptionValues> search_grid(const std::vector<std::string>& lists,
                                      const OptionValues& common, bool has_start) {
  std::vector<OptionValues> grid(1);
  for (const std::string& list : lists) {
    const size_t sign = list.find('=');
    if (sign == std::string::npos)
      throw UsageError(tr("--search takes an option and its values, such as C=1,10,100"));
    const std::string name = list.substr(0, sign);
    require_searchable(name, common);
    require_usage(!grid[0].contains(name), tr("--{0} is searched twice", name));
    const std::vector<std::string> values =
        split(list.substr(sign + 1), list.find('/') == std::string::npos ? ',' : '/');
    if (grid.size() * values.size() > max_combinations)
      throw UsageError(tr("--search has more than {0} combinations", max_combinations));
    for (const OptionValues& earlier : std::exchange(grid, {})) {
      for (const std::string& value : values) grid.push_back(merged({{name, value}}, earlier));
    }
  }
  for (const OptionValues& own : grid) parse_options(merged(own, common), has_start);
  return grid;
}

std::vector<Candidate> search(const Folds& folds, const std::vector<OptionValues>& grid,
                              const OptionValues& common, const Pipeline* start,
                              const ProgressListener& listener, Notes& notes) {
  std::vector<Candidate> tried;
  for (size_t i = 0; i < grid.size(); ++i) {
    try {
      const TrainOptions options = parse_options(merged(grid[i], common), start != nullptr);
      const ProgressListener own = part_of(listener, i, grid.size());
      tried.push_back({grid[i], folds.run(options, own, start)});
      // Only the best one's models and predictions are needed.
      const Candidate* best = &*std::ranges::min_element(tried, {}, &Candidate::loss);
      for (Candidate& other : tried) {
        if (&other != best) other.trial = other.trial.summary();
      }
    } catch (const Interrupted&) {
      const auto best = std::ranges::min_element(tried, {}, &Candidate::loss);
      if (best != tried.end())
        notes.emplace_back(NoteCode::candidate_skipped,
                           tr("the best of the {0} tried so far is {1}", tried.size(),
                              options_line(best->options)));
      throw;
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (i + 1 == grid.size() && tried.empty()) throw;
      notes.emplace_back(NoteCode::candidate_skipped,
                         tr("skipped {0}: {1}", options_line(grid[i]), error.message()));
    }
  }
  std::ranges::stable_sort(tried, {}, &Candidate::loss);
  return tried;
}

}  // namespace workings
