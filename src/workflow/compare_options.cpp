#include "workflow/compare_options.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

constexpr auto own_option_names =
    name_list("budget", "models", "candidates", "sample", "lengths", "cv");

bool is_shared(const Option& option) {
  return option.group <= OptionGroup::columns || changes_target(option.name) ||
         std::ranges::count(
             name_list("seed", "class-weight", "metric", "threshold", "image", "keep-all"),
             option.name) > 0;
}

std::vector<OptionValues> parse_candidates(const std::string& text, const OptionValues& common) {
  std::vector<OptionValues> candidates;
  for (const std::string& line : split(text, ';')) {
    const OptionValues& own = candidates.emplace_back(parse_options_line(line));
    require_usage(own.contains("model"), tr("each of the --candidates needs its --model"));
    for (const auto& [name, value] : own) {
      const Option& option = option_named(name);
      const bool is_own =
          option.group >= OptionGroup::family && !is_shared(option) && name != "members";
      const bool is_free_loss =
          name == "loss" && !common.contains(name) && !common.contains("quantile");
      require_usage(is_own || is_free_loss || name == "model" || name == "preset",
                    tr("{0} cannot go with {1}", option_text(name), "--candidates"));
    }
    const Kind& kind = kind_named(own.at("model"));
    for (const auto& [name, value] : common) {
      require_usage(!changes_target(name) || takes_option(kind, name),
                    tr("--model {0} does not take {1}", kind.name, option_text(name)));
    }
    candidate_options(own, common);
  }
  return candidates;
}

}  // namespace

bool is_for_compare(const Option& option) {
  return is_shared(option) || std::ranges::count(own_option_names, option.name) > 0;
}

CompareOptions parse_compare_options(OptionValues values) {
  for (const auto& [name, value] : values) {
    require_usage(is_for_compare(option_named(name)),
                  tr("{0} cannot go with {1}", option_text(name), "compare"));
  }
  // A bad value should show before the data is read.
  const auto own =
      std::get<EnsembleOptions>(parse_options(merged(values, {{"model", "ensemble"}})).family);
  forbid_together(own.candidates && !own.models.empty(), "--candidates", "--models");
  for (const std::string_view name : own_option_names) values.erase(std::string(name));
  CompareOptions options;
  options.common = std::move(values);
  options.blends = own.models.empty();
  for (const std::string& name : own.models) {
    const Kind* kind = parse_option<const Kind*>("models", name);
    if (parse_options({{"model", name}}).traits().is_ensemble) {
      options.blends = true;
    } else {
      options.kinds.push_back(kind);
    }
  }
  if (own.candidates) options.candidates = parse_candidates(*own.candidates, options.common);
  options.folds = own.folds.value_or(options.folds);
  options.budget = own.budget.value_or(own.candidates ? HUGE_VAL : options.budget);
  options.sample = own.sample;
  options.lengths = own.lengths;
  require_usage(own.lengths.empty() || (own.lengths.size() == options.candidates.size() &&
                                        std::ranges::max(own.lengths) >= 1),
                tr("--lengths needs a number for each of the --candidates, and not only zeros"));
  return options;
}

CompareOptions as_compare_options(const TrainOptions& options) {
  OptionValues values = format_options(options);
  if (const size_t members = options.traits().members; members > 0) {
    OptionValues own = values;
    std::erase_if(own, [](const auto& option) {
      const Option& known = option_named(option.first);
      return known.name != "model" && known.name != "preset" &&
             (known.group < OptionGroup::family || is_shared(known) || known.name == "members");
    });
    values["candidates"] = format_candidates({own});
    values["cv"] = std::to_string(members);
  }
  std::erase_if(values,
                [](const auto& option) { return !is_for_compare(option_named(option.first)); });
  CompareOptions parsed = parse_compare_options(std::move(values));
  parsed.blends = parsed.only_blends = true;
  return parsed;
}

TrainOptions candidate_options(const OptionValues& own, OptionValues common) {
  const Kind& kind = kind_named(own.at("model"));
  std::erase_if(common, [&](const auto& option) { return !takes_option(kind, option.first); });
  return parse_options(merged(own, common));
}

std::string format_candidates(const std::vector<OptionValues>& candidates) {
  std::vector<std::string> lines;
  for (const OptionValues& own : candidates) lines.push_back(options_line(own));
  return join(lines, "; ");
}

}  // namespace workings
