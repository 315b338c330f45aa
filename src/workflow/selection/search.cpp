#include "pipeline/selection/search.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

constexpr size_t most_combinations = 10'000;
// These change the question, and not the answer.
constexpr auto unsearchable = name_list("target", "task", "holdout", "refit", "one-class");

void require_searchable(const std::string& name, const OptionValues& given) {
  const auto option = std::ranges::find(all_options(), name, &Option::name);
  if (option == all_options().end()) throw UsageError(tr("there is no option {0}", quote(name)));
  if (option->group == OptionGroup::reading || option->group == OptionGroup::estimators ||
      std::ranges::count(unsearchable, name) > 0)
    throw UsageError(tr("--{0} changes what is scored, so it cannot be searched", name));
  if (given.contains(name)) throw UsageError(tr("--{0} is both searched and given", name));
}

}  // namespace

std::string options_line(const OptionValues& values) {
  std::vector<std::string> words;
  for (const Option& option : all_options()) {
    const auto found = values.find(option.name);
    if (found == values.end()) continue;
    const bool is_flag = option.value_name.empty();
    if (!is_flag || found->second == "true") words.push_back("--" + option.name);
    if (!is_flag) words.push_back(found->second);
  }
  return join(words, " ");
}

OptionValues merged(OptionValues own, const OptionValues& common) {
  own.insert(common.begin(), common.end());
  return own;
}

std::vector<OptionValues> search_grid(const std::vector<std::string>& lists,
                                      const OptionValues& common, bool from_model) {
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
    if (grid.size() * values.size() > most_combinations)
      throw UsageError(tr("--search has more than {0} combinations", most_combinations));
    for (const OptionValues& earlier : std::exchange(grid, {})) {
      for (const std::string& value : values) grid.push_back(merged({{name, value}}, earlier));
    }
  }
  for (const OptionValues& own : grid) parse_options(merged(own, common), from_model);
  return grid;
}

std::vector<Tried> search(const Folds& folds, const std::vector<OptionValues>& grid,
                          const OptionValues& common, const Pipeline* start,
                          const ProgressListener& listener, Notes& notes) {
  std::vector<Tried> tried;
  for (size_t i = 0; i < grid.size(); ++i) {
    try {
      const TrainOptions options = parse_options(merged(grid[i], common), start != nullptr);
      const ProgressListener own = part_of(listener, i, grid.size());
      tried.push_back({grid[i], folds.run(options, own, start)});
      tried.back().trial.sample = {};
    } catch (const Interrupted&) {
      const auto best = std::ranges::max_element(
          tried, {}, [](const Tried& own) { return own.trial.score.mean; });
      if (best != tried.end())
        notes.push_back(
            tr("the best of the {0} tried so far is {1}", tried.size(), options_line(best->own)));
      throw;
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (i + 1 == grid.size() && tried.empty()) throw;
      notes.push_back(tr("skipped {0}: {1}", options_line(grid[i]), error.message()));
    }
  }
  std::ranges::stable_sort(tried, std::greater{},
                           [](const Tried& own) { return own.trial.score.mean; });
  return tried;
}

}  // namespace workings
