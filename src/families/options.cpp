#include "families/options.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace workings {

// Outside the unnamed namespace, so that OptionList finds them by their argument.
static void parse_value(const std::string& text, ThresholdChoice& threshold) {
  const std::optional<Metric> metric = from_name<Metric>(text);
  const double probability = parse_number(text).value_or(0);
  require_usage(metric ? is_about_decisions(*metric) : probability > 0 && probability < 1,
                tr("{0} is neither a probability between 0 and 1, nor one of {1}", quote(text),
                   "accuracy, balanced_accuracy, f1"));
  threshold = metric ? ThresholdChoice(*metric) : probability;
}
static OptionText format_value(const ThresholdChoice& threshold) {
  return std::visit([](auto own) { return format_value(own); }, threshold);
}

namespace {

void bind_reading(ReadOptions& read, OptionList& list) {
  list.begin(OptionGroup::reading, tr("Reading"));
  list.add("header", read.header, "", tr("The first row holds the column names"));
  list.add("no-header", read.no_header, "", tr("The first row is data"));
  list.add("skip", read.skip, "N", tr("The lines above the table (default: any titles)"));
  list.add("delimiter", read.delimiter, "CHAR",
           tr("What splits the fields: a character, tab, or spaces (default: detected)"));
  list.add("decimal", read.decimal, "point|comma",
           tr("The decimal mark (default: as the numbers show)"));
  list.add("date-order", read.date_order, "dmy|mdy",
           tr("Whether 01/02/2024 has the day or the month first (default: as the dates show)"));
  list.add("missing", read.missing, "A,B",
           tr("The words that mean a missing cell, besides an empty one (default: NA, ? and "
              "their like)"));
  list.add("sheet", read.sheet, "NAME",
           tr("A workbook's tab, by name or number, or an .npz file's array"));
  list.add("encoding", read.encoding, "NAME",
           tr("The text's encoding, such as GBK (default: UTF-8)"));
}

void bind_columns(ColumnOptions& columns, OptionList& list) {
  list.begin(OptionGroup::columns, tr("Columns"));
  list.add("target", columns.target, "COL",
           tr("The column to predict, by name or number (default: the last)"));
  list.add_fixed_by_start("task", columns.task, "TASK",
                          tr("classification or regression (default: by the target's values)"));
  list.add_fixed_by_start("drop", columns.drop, "A,B", tr("Columns to leave out"));
  list.add_fixed_by_start(
      "keep", columns.keep, "A,B",
      tr("Columns to use whole, although they look like identifiers or have outliers"));
  list.add_fixed_by_start("categorical", columns.categorical, "A,B",
                          tr("Columns whose numbers are categories"));
  list.add_fixed_by_start("text", columns.text, "A,B",
                          tr("Columns of free text (default: those whose cells are phrases)"));
  list.add("positive", columns.positive, "LABEL",
           tr("Of two classes, the one to detect (default: the rarer)"));
  list.add("weight", columns.weight, "COL", tr("A column that gives each row's weight"));
  list.add("group", columns.group, "COL|none",
           tr("Rows that share this column's value stay on one side of every split (default: an "
              "identifier whose many values repeat)"));
  list.add("time", columns.time, "COL|none",
           tr("Score only on rows that are later than those trained on (default: the dates that "
              "the rows are in the order of)"));
  list.add_fixed_by_start("scale", columns.scale, "HOW",
                          tr("robust, zscore, minmax or none (default: robust; sparse rows none; "
                             "images bytes / 255)"));
  list.begin(OptionGroup::hidden);
  list.add("textbook", columns.textbook);
  list.add("keep-all", columns.keep_all);
}

void bind_training(TrainOptions& options, OptionList& list) {
  std::vector<std::string> kinds;
  for (const Kind& kind : all_kinds()) kinds.push_back(kind.name);
  list.begin(OptionGroup::training, tr("Training"));
  list.add("model", options.kind, "KIND", tr("One of {0} (default: mlp)", join(kinds, ", ")));
  if (options.kind->tuned) {
    list.add_fixed_by_start(
        "preset", options.preset, "NAME",
        tr("The defaults of an mlp or of boost: tuned for accuracy, or textbook "
           "(default: tuned, unless one of the model's own options is given)"));
    list.omit_when([&options] { return !options.is_tuned(); });
  }
  list.add("holdout", options.holdout, "F",
           tr("The fraction of the rows held out for scoring (default: 0.2; 0 with --test)"));
  list.add("refit", options.refit, "",
           tr("Score, then train again on all rows, as a split in time always does"));
  list.add("class-weight", options.class_weight, "balanced",
           tr("Let every class count the same, however rare it is"));
  list.add("metric", options.metric, "NAME",
           tr("What ranks the models and stops training early: one of {0}", all_names<Metric>()));
  list.add("threshold", options.threshold, "P|METRIC",
           tr("Answer the positive class from this probability, or from the one that is best for "
              "accuracy, balanced_accuracy or f1 (default: 0.5)"));
  list.add("calibrate", options.calibrate, "",
           tr("Calibrate the probabilities by cross-validation, as compare does"));
  list.add("seed", options.seed, "N", tr("Fixes every random choice (default: 0)"));
  list.add("device", options.device, "cpu|cuda",
           tr("Where an mlp or an svm is computed (default: cpu)"));
}

OptionList bound_options(TrainOptions& options) {
  OptionList list;
  bind_reading(options.read, list);
  bind_columns(options.columns, list);
  bind_training(options, list);
  const Kind& kind = *options.kind;
  list.begin(OptionGroup::family,
             visit_family(kind, [](auto family) { return decltype(family)::title(); }));
  std::visit([&](auto& own) { Families::bind_options(own, kind, list); }, options.family);
  return list;
}

TrainOptions initial_options(const Kind& kind) {
  return {.kind = &kind, .family = visit_family(kind, [](auto family) -> Families::AnyOptions {
                           return typename decltype(family)::Options{};
                         })};
}

void set_values(const OptionList& list, const OptionValues& values) {
  for (const OptionList::Entry& entry : list.entries()) {
    if (const auto found = values.find(entry.name); found != values.end()) entry.set(found->second);
  }
}

bool has_entry(const OptionList& list, const std::string& name) {
  return std::ranges::count(list.entries(), name, &Option::name) > 0;
}

// Whoever sets a model's own options expects the others to be the usual ones.
bool wants_tuned(const OptionList& list, const OptionValues& values) {
  if (values.contains("preset"))
    return parse_option<Preset>("preset", values.at("preset")) == Preset::tuned;
  return std::ranges::none_of(list.entries(), [&](const Option& option) {
    return option.group >= OptionGroup::family && values.contains(option.name) &&
           !changes_target(option.name) && option.name != "members" && option.name != "keep-all";
  });
}

void check_reading(const ReadOptions& read) {
  forbid_together(read.header && read.no_header, "--header", "--no-header");
}

void check_against_traits(const TrainOptions& options, bool has_start) {
  const Traits traits = options.traits();
  const std::optional<Task> only = traits.inputs.task;
  require_usage(!has_start || traits.can_warm_start,
                tr("--model {0} does not take {1}", options.kind->name, "--from"));
  require_usage(!only || options.columns.task.value_or(*only) == only,
                tr("this model can only do {0}", name_of(only.value_or(Task{}))));
  require_usage(only || options.columns.task != Task::clustering,
                tr("{0} needs {1}", "--task clustering", "--model kmeans"));
  require_usage(options.device == Device::cpu || traits.runs_on_gpu,
                tr("--device cuda takes only dense networks (mlp) and SVMs"));
}

}  // namespace

Traits TrainOptions::traits() const {
  return std::visit([&](const auto& own) { return Families::traits(own, *kind); }, family);
}

TrainingSetOptions TrainOptions::for_training_set() const {
  // Where class weights would distort the probabilities, the classes are balanced in the decision.
  const Traits own = traits();
  return {columns, own.inputs, holdout.value_or(0), seed,
          class_weight && (!own.learns_probabilities || columns.textbook)};
}

bool TrainOptions::needs_folds() const {
  return calibrate || (threshold && (std::holds_alternative<Metric>(*threshold) ||
                                     !traits().learns_probabilities));
}

void check_against_target(const TrainOptions& options, const TrainingSet& set) {
  const Target& target = set.schema.target;
  const bool has_target = options.traits().inputs.has_target();
  const bool has_classes = has_target && target.task == Task::classification;
  const bool has_two = has_classes && target.classes.size() == 2;
  require_usage(!options.class_weight || target.task != Task::regression,
                tr("--class-weight needs classes, and this is regression"));
  require_usage(!options.threshold || has_two,
                tr("{0} needs a target with two classes", "--threshold"));
  require_usage(!options.calibrate || has_classes,
                tr("{0} needs a target with classes", "--calibrate"));
  if (!options.metric) return;
  const Text metric = option_text("metric " + name_of(*options.metric));
  require_usage(has_target && is_for_regression(*options.metric) != has_classes,
                tr("{0} does not suit {1}", metric, name_of(target.task)));
  require_usage(!is_about_ranking(*options.metric) || has_two,
                tr("{0} needs a target with two classes", metric));
  require_usage(options.metric != Metric::poisson_deviance || std::ranges::min(set.truth) >= 0,
                tr("{0} needs targets of 0 or more", metric));
}

const std::vector<Option>& all_options() {
  static const std::vector<Option> options = [] {
    std::vector<Option> all;
    for (const Kind& kind : all_kinds()) {
      TrainOptions own = initial_options(kind);
      const OptionList list = bound_options(own);
      for (const Option& option : list.entries()) {
        const auto known = std::ranges::find(all, option.name, &Option::name);
        if (known == all.end()) {
          all.push_back(option);
        } else if (known->help.empty()) {
          *known = option;
        }
      }
    }
    return all;
  }();
  return options;
}

const Option& option_named(const std::string& name) {
  const auto found = std::ranges::find(all_options(), name, &Option::name);
  if (found == all_options().end()) throw UsageError(tr("there is no option {0}", quote(name)));
  return *found;
}

bool takes_option(const Kind& kind, const std::string& name) {
  TrainOptions options = initial_options(kind);
  return has_entry(bound_options(options), name);
}

bool changes_target(const std::string& name) {
  return std::ranges::count(name_list("loss", "quantile", "increasing", "decreasing"), name) > 0;
}

TrainOptions parse_options(const OptionValues& values, bool has_start) {
  const Kind& kind = values.contains("model")
                         ? *parse_option<const Kind*>("model", values.at("model"))
                         : all_kinds().front();
  TrainOptions options = initial_options(kind);
  const OptionList list = bound_options(options);
  for (const auto& [name, text] : values) {
    require_usage(!(option_named(name).is_fixed_by_start && has_start),
                  tr("--{0} cannot go with --from: the starting model settles it", name));
    require_usage(has_entry(list, name),
                  tr("--model {0} does not take {1}", kind.name, option_text(name)));
  }
  OptionValues defaults = has_start ? OptionValues() : kind.defaults;
  if (kind.tuned && !has_start && wants_tuned(list, values)) {
    options.preset = Preset::tuned;
    defaults = merged(*kind.tuned, defaults);
  }
  set_values(list, merged(values, defaults));
  check_reading(options.read);
  require_below_one("--holdout", options.holdout);
  forbid_together(options.threshold && options.class_weight, "--threshold", "--class-weight");
  check_against_traits(options, has_start);
  const OptionContext context{kind, values, options.device, has_start};
  std::visit([&](auto& own) { Families::complete_options(own, context); }, options.family);
  return options;
}

ReadOptions parse_read_options(const OptionValues& values) {
  ReadOptions read;
  ColumnOptions columns;
  OptionList list;
  bind_reading(read, list);
  bind_columns(columns, list);
  set_values(list, values);
  check_reading(read);
  read.categorical = columns.categorical;
  std::ranges::copy(columns.text, std::back_inserter(read.categorical));
  if (columns.target) read.known_names.push_back(*columns.target);
  return read;
}

OptionValues format_options(TrainOptions options, bool has_start) {
  OptionValues values;
  const OptionList list = bound_options(options);
  for (const OptionList::Entry& entry : list.entries()) {
    if (has_start && option_named(entry.name).is_fixed_by_start) continue;
    if (const OptionText text = entry.get()) {
      values[entry.name] = *text;
    } else if (entry.value_name.empty() &&
               (options.kind->defaults.contains(entry.name) ||
                (options.is_tuned() && options.kind->tuned->contains(entry.name)))) {
      values[entry.name] = "false";  // or the kind or its preset would set this flag again
    }
  }
  values.erase("device");
  return values;
}

std::string options_line(const OptionValues& values) {
  std::vector<std::string> words;
  for (const Option& option : all_options()) {
    const auto found = values.find(option.name);
    if (found == values.end()) continue;
    words.push_back("--" + option.name);
    if (!option.value_name.empty() || found->second != "true") words.push_back(found->second);
  }
  return join(words, " ");
}

OptionValues parse_options_line(const std::string& line) {
  OptionValues values;
  std::string* open_value = nullptr;
  for (const std::string& word : split(line, ' ')) {
    if (word.starts_with("--")) {
      open_value = &(values[option_named(word.substr(2)).name] = "true");
    } else if (!word.empty()) {
      require_usage(open_value != nullptr, tr("there is no option {0}", quote(word)));
      *std::exchange(open_value, nullptr) = word;
    }
  }
  return values;
}

OptionValues merged(OptionValues own, const OptionValues& common) {
  own.insert(common.begin(), common.end());
  return own;
}

}  // namespace workings
