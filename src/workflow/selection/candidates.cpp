#include "workflow/selection/candidates.h"

#include <algorithm>

namespace workings {
namespace {

TrainOptions default_options(const Kind& kind) { return parse_options({{"model", kind.name}}); }

bool suits(const Kind& kind, Task task) {
  return default_options(kind).traits().inputs.task.value_or(task) == task;
}

// Text gives thousands of features to a kind that takes them, and only a few to the others.
bool gets_terms(const Kind& kind, const TrainingSet& whole) {
  return whole.schema.has_text() && default_options(kind).traits().inputs.takes_sparse;
}

// Empty if the kind is quick enough.
Text why_too_slow(const Cost& cost, const TrainingSet& whole) {
  if (whole.rows.train.size() > cost.max_rows)
    return tr("too slow on more than {0} rows", cost.max_rows);
  if (whole.schema.width() > cost.max_features)
    return tr("too slow on more than {0} features", cost.max_features);
  const auto* sparse = std::get_if<SparseRows<float>>(&whole.examples.features);
  const size_t cells =
      sparse != nullptr ? sparse->values.size() / sparse->rows() : whole.schema.width();
  if (std::pow(whole.rows.train.size(), cost.exponent) * static_cast<double>(cells) > cost.max_work)
    return tr("too slow on {0} rows of {1} features", whole.rows.train.size(), cells);
  return {};
}

// These change what is predicted, so a kind that lacks one is no rival for those that have it.
bool takes_common_options(const Kind& kind, const OptionValues& common) {
  return std::ranges::all_of(common, [&](const auto& option) {
    return !changes_target(option.first) || takes_option(kind, option.first);
  });
}

int first_place(const Kind& kind, const TrainingSet& whole) {
  constexpr size_t many_inputs = 300;
  const bool is_wide = gets_terms(kind, whole) || whole.schema.input_count() > many_inputs;
  return is_wide ? kind.cost.wide_rank : kind.cost.rank;
}

std::vector<const Kind*> default_kinds(const TrainingSet& whole, const OptionValues& common,
                                       bool has_images, Notes& notes) {
  std::vector<const Kind*> kinds;
  for (const Kind& kind : all_kinds()) {
    if (!kind.cost.only_if_asked && suits(kind, whole.examples.task) &&
        takes_common_options(kind, common) &&
        (has_images || !default_options(kind).traits().inputs.image))
      kinds.push_back(&kind);
  }
  std::erase_if(kinds, [&](const Kind* kind) {
    const Text why = why_too_slow(kind->cost, whole);
    if (!why.empty())
      notes.emplace_back(NoteCode::candidate_skipped,
                         tr("skipped {0}: {1}; --models can ask for it", kind->name, why));
    return !why.empty();
  });
  return kinds;
}

}  // namespace

std::vector<OptionValues> candidates_for(const TrainingSet& whole, const OptionValues& common,
                                         bool has_images, std::vector<const Kind*> kinds,
                                         Notes& notes) {
  const Task task = whole.examples.task;
  const bool take_turns = !kinds.empty();
  if (kinds.empty()) kinds = default_kinds(whole, common, has_images, notes);
  std::multimap<int, OptionValues> by_place;
  for (const Kind* kind : kinds) {
    require_usage(suits(*kind, task),
                  tr("--model {0} does not suit {1}", kind->name, name_of(task)));
    require_usage(takes_common_options(*kind, common),
                  tr("--model {0} takes no loss or monotonic constraint of this kind", kind->name));
    const auto ask = [&](const auto& own) { return Families::candidates(own, *kind, whole); };
    // Thousands of terms take so long that the other kinds' settings go first.
    int place = (take_turns ? 0 : first_place(*kind, whole)) + (gets_terms(*kind, whole) ? 60 : 0);
    for (const OptionValues& own : std::visit(ask, default_options(*kind).family)) {
      // A loss that the user chose says what to predict, so no candidate may change it.
      if (own.contains("loss") && (common.contains("loss") || common.contains("quantile")))
        continue;
      by_place.emplace(place, merged(own, {{"model", kind->name}}));
      place += take_turns ? 1 : kind->cost.interval;
    }
  }
  std::vector<OptionValues> candidates;
  for (const auto& [place, own] : by_place) {
    if (std::ranges::count(candidates, own) == 0) candidates.push_back(own);
  }
  return candidates;
}

}  // namespace workings
