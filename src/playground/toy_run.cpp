#include "playground/toy_run.h"

#include <numeric>

#include "workflow/explain.h"

namespace workings {
namespace {

constexpr size_t min_points_to_test = 10;

// Splits are numbered depth first, from 1. Of the deepest ones, this is the one with the most rows.
size_t newest_split(const Tree& tree) {
  std::vector<size_t> depths(tree.size());
  std::pair<size_t, size_t> best;
  size_t number = 0;
  size_t found = 1;
  tree.for_each_node([&](uint32_t node) {
    if (tree.is_leaf(node)) return;
    ++number;
    depths[tree.left(node)] = depths[tree.left(node) + 1] = depths[node] + 1;
    if (const std::pair own{depths[node], tree.rows(node)}; own > best) {
      best = own;
      found = number;
    }
  });
  return found;
}

}  // namespace

ToyRun::ToyRun(const std::vector<ToyPoint>& points, bool is_regression, const ToyModel& model,
               const OptionValues& settings, uint64_t seed)
    : model_(model), table_(toy_table(points, is_regression)) {
  options_ = merged(merged(model.fixed, settings),
                    {{"textbook", "true"},
                     {"seed", std::to_string(seed)},
                     {"holdout", points.size() < min_points_to_test ? "0" : "0.3"}});
  if (is_regression) options_["task"] = "regression";
  // The coordinates are small, and without scaling a worksheet starts from them directly.
  if (!parse_options(options_).traits().inputs.raw) options_["scale"] = "none";
  Notes unshown;
  set_ = make_training_set(table_, parse_options(options_), nullptr, unshown);
  advance(1);
}

void ToyRun::advance(size_t units) {
  if (is_finished_ || units == 0) return;
  if (model_.length_option.empty()) return resume_for(units);
  retrain_to(std::min(length_ + units, model_.max_length));
}

void ToyRun::resume_for(size_t steps) {
  struct Paused {};
  std::optional<Checkpoint> reached;
  TrainRequest request{.data = table_, .options = parse_options(options_), .score = false};
  request.resume = checkpoint_ ? &*checkpoint_ : nullptr;
  request.checkpoint_is_due = [&] { return --steps == 0; };
  request.save_checkpoint = [&](const Checkpoint& checkpoint) {
    reached = checkpoint;
    throw Paused();
  };
  try {
    Notes unshown;
    pipeline_ = train(request, unshown).pipeline;
    is_finished_ = true;
  } catch (const Paused&) {
    pipeline_ = reached.value().pipeline;
    checkpoint_ = std::move(reached);
  } catch (const Error& error) {
    // The page has no command line, so a remedy names the setting.
    throw Error(Text::in_each([&](Language language) {
      const OptionNames names{{"lr", tr("learning rate").in(language)}};
      return error.message().in(language, &names);
    }));
  }
  length_ = pipeline_.training->step;
}

// A shorter run is the start of a longer one, and takes a few milliseconds on so few points.
void ToyRun::retrain_to(size_t length) {
  const auto trained_to = [&](size_t own) {
    Notes unshown;
    const OptionValues options = merged({{model_.length_option, std::to_string(own)}}, options_);
    return train({.data = table_, .options = parse_options(options), .score = false}, unshown);
  };
  TrainResult result = trained_to(length);
  // A run that ended by itself gives the same model at any greater length.
  const auto gives_the_same = [&](const Model& model) {
    return model.weights_hash() == result.pipeline.model.weights_hash();
  };
  is_finished_ =
      length == model_.max_length || gives_the_same(trained_to(length + 1).pipeline.model);
  while (is_finished_ && length > length_ + 1 &&
         gives_the_same(trained_to(length - 1).pipeline.model))
    --length;
  length_ = length;
  pipeline_ = std::move(result.pipeline);
  result_ = std::move(result.fit.result);
}

Rows ToyRun::support() const {
  const auto* svm = std::get_if<SvmResult>(&result_);
  return svm != nullptr ? svm->support : Rows{};
}

std::optional<size_t> ToyRun::epoch() const {
  const TrainOptions options = recorded_options(pipeline_);
  const auto* network = std::get_if<NetworkOptions>(&options.family);
  if (network == nullptr) return std::nullopt;
  const size_t rows = set_.rows.train.size();
  const size_t batch = std::min(rows, network->batch.value_or(BatchSize{}).rows);
  const bool joins_last_row = network->batch_norm && rows % batch == 1;
  return divide_up(length_, divide_up(rows - (joins_last_row ? 1 : 0), batch));
}

// The step of `explain --step` that shows what the latest unit added.
size_t ToyRun::latest_step() const {
  const size_t last = pipeline_.training->step;
  if (const auto* svm = std::get_if<SvmResult>(&result_)) {
    const auto longest = std::ranges::max_element(svm->iterations);
    return std::reduce(svm->iterations.begin(), longest + 1);
  }
  const auto* trees = pipeline_.model.find<TreeEnsemble>();
  if (trees == nullptr) return last;
  const TreeEnsemble::Parts& parts = trees->parts();
  if (parts.is_boosted()) return parts.trees.size();
  if (model_.length_option == "max-depth") return newest_split(parts.trees[0]);
  return last + 2 - parts.trees.back().leaves();
}

Worksheet ToyRun::step_sheet(Notes& notes) const {
  // On a handful of points, the newest tree may have no split, and a solver may need no iteration.
  const auto* trees = pipeline_.model.find<TreeEnsemble>();
  const size_t step = latest_step();
  if (step == 0 || (trees != nullptr && !trees->parts().is_boosted() &&
                    trees->parts().trees.back().leaves() == 1))
    throw Error(tr("this step had nothing to work out; add more points"));
  return explain_step(pipeline_, {table_, step}, notes);
}

Worksheet ToyRun::prediction_sheet(ToyPoint point, Notes& notes) const {
  const std::string x = format_number(point.x);
  const Table typed = typed_input(
      pipeline_.schema, {is_regression() ? x : x + ',' + format_number(point.y)}, "point");
  Worksheet sheet =
      explain_row(pipeline_, {.table = typed, .style = {.contributions = false}}, notes);
  sheet.summary = tr("Model: {0}, {1}.", model_.title, pipeline_.model.describe());
  return sheet;
}

}  // namespace workings
