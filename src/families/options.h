#pragma once

#include "families/table.h"
#include "files/read_options.h"
#include "models/metric.h"

// The options of a training: those that every model takes, and its family's own.
namespace workings {

enum class ClassWeight { balanced };
constexpr auto names_of(ClassWeight) { return name_list("balanced"); }

// Where the options that are not given get their values.
enum class Preset { textbook, tuned };
constexpr auto names_of(Preset) { return name_list("textbook", "tuned"); }

// A probability, or the metric to choose one for.
using ThresholdChoice = std::variant<double, Metric>;

struct TrainOptions {
  const Kind* kind = all_kinds().data();
  Preset preset = Preset::textbook;
  uint64_t seed = 0;
  Device device = Device::cpu;
  ReadOptions read;
  ColumnOptions columns;
  std::optional<double> holdout;
  bool refit = false;
  std::optional<ClassWeight> class_weight;
  std::optional<Metric> metric;
  std::optional<ThresholdChoice> threshold;
  bool calibrate = false;
  Families::AnyOptions family;

  bool is_tuned() const { return preset == Preset::tuned; }
  // Whether the training ends by fitting something to out-of-fold predictions.
  bool needs_folds() const;
  Traits traits() const;
  TrainingSetOptions for_training_set() const;
};

inline Scoring scoring_for(Metric metric, const Target& target) {
  return {metric, target.classes.size(), target.positive, target.quantile.value_or(0.5)};
}
// Throws UsageError if --metric, --threshold or --calibrate does not suit the target.
void check_against_target(const TrainOptions& options, const TrainingSet& set);

inline TrainingSet make_training_set(const Table& table, const TrainOptions& options,
                                     const Schema* fixed, Notes& notes,
                                     const Split* fold = nullptr) {
  TrainingSet set = make_training_set(table, options.for_training_set(), fixed, notes, fold);
  check_against_target(options, set);
  return set;
}

// Of every kind, in the order of the help.
const std::vector<Option>& all_options();
// Throws UsageError if there is none of that name.
const Option& option_named(const std::string& name);
bool takes_option(const Kind& kind, const std::string& name);

// Whether it changes what a model predicts, and not only how well.
bool changes_target(const std::string& name);

// Throws UsageError for a bad value, or for options that contradict each other. With `has_start`,
// it also refuses those that the starting model has already fixed.
TrainOptions parse_options(const OptionValues& values, bool has_start = false);
// Parses only the options that say how to read a file, for use before the model is known.
ReadOptions parse_read_options(const OptionValues& values);
// The reverse of parse_options. It leaves out the device, which is no part of a model.
OptionValues format_options(TrainOptions options, bool has_start = false);

// Such as "--C 10 --gamma 0.1".
std::string options_line(const OptionValues& values);
// The reverse, for values without spaces. Throws UsageError for a word that is no option.
OptionValues parse_options_line(const std::string& line);
// Where both have an option, `own` wins.
OptionValues merged(OptionValues own, const OptionValues& common);

}  // namespace workings
