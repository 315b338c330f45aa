#pragma once

#include <variant>

#include "families/option.h"
#include "features/training_set.h"
#include "kernels/device.h"

// A family is a type of model with the code that trains it. It offers one or more kinds, which are
// the values of --model. The rest of the program asks a family through this interface, and never
// tests which one it holds.
namespace workings {

struct Fit;
struct FitRequest;

// What a kind is worth to `compare`, and how its training time grows.
struct Cost {
  // The kind's first candidate takes this place in the portfolio, and each further one comes
  // `interval` later. Lower numbers mean more expected gain for the time.
  int rank = 100;
  int wide_rank = 100;  // the same for a table with hundreds of features
  int interval = 200;
  bool only_if_asked = false;
  // Beyond these limits, `compare` tries the kind only if it is asked to.
  size_t max_rows = SIZE_MAX;
  size_t max_features = SIZE_MAX;
  double max_work = HUGE_VAL;  // the features times the rows to the power `exponent`
  double length_exponent =
      0;                  // the best number of epochs or rounds grows with the rows by this power
  double exponent = 1.1;  // the time is proportional to the number of rows to this power
};

struct Kind {
  std::string name;
  Cost cost;
  OptionValues defaults;    // where they differ from those of the family's Options
  std::string stored_name;  // in model files, if that is not its own name
  // If the kind has the preset `tuned`: those of its values that do not depend on the data.
  std::optional<OptionValues> tuned;
  size_t family = 0;  // its position in the table of families, which fills it in
};

// What a kind of model needs and can do, once its options are known.
struct Traits {
  InputNeeds inputs;
  bool can_warm_start = false;  // from an earlier model
  bool runs_on_gpu = false;
  // It learns by gradient steps, so it can write checkpoints, and MPI ranks can share its batches.
  bool is_gradient_trained = false;
  std::string single_process_option;  // one that was chosen and rules out MPI all the same
  // It estimates the classes' probabilities as it trains, so class weights would distort them.
  bool learns_probabilities = false;
  bool splits_rows = false;  // the options ask it to hold some of its training rows out
  // The option that counts its epochs or rounds, if a run that is cut short gives the same model as
  // a shorter run would. Validation rows can then choose that length.
  std::string length_option;
  bool is_ensemble = false;  // it blends other models, so `compare` trains it
  size_t members = 0;        // the options ask for an ensemble of this many such models
};

// What a trained classifier's raw scores mean.
struct ScoreTraits {
  // The two classes that each score compares, if the model is one-vs-one.
  std::vector<std::pair<size_t, size_t>> class_pairs;
  bool has_margin = false;         // a score between −1 and 1 lies inside the margin
  bool can_be_calibrated = false;  // training with --probability would give it probabilities
  bool are_probabilities = false;  // as a forest's are
};

// A field of a family's Result, under the name that JSON and Python give it. A long list is
// borrowed.
struct NamedResult {
  std::string name;
  std::variant<size_t, double, std::vector<double>, std::span<const double>> value;
};

// What the user chose, for the checks that look at several options together.
struct OptionContext {
  const Kind& kind;
  const OptionValues& given;
  Device device;
  bool has_start;  // the training goes on from an earlier model, which fixes the architecture
};

// The base of every family. A family adds these static functions:
//
//   Text title();
//       The heading of its options in the help.
//   std::vector<Kind> kinds();
//   void bind_options(Options&, const Kind&, OptionList&);
//       Lists the options that this kind takes, each with the field that it sets.
//   Traits traits(const Options&, const Kind&);
//   std::vector<OptionValues> candidates(const Options&, const Kind&, const TrainingSet&);
//       What `compare` tries, the most promising first.
//   Fit fit(const Options&, const FitRequest&, Notes&);
//   Text describe(const Model&);
//       Its shape and size, in one line.
//
// It may also replace the three below.
template <class ModelType, class OptionsType, class ResultType>
struct Family {
  using Model = ModelType;
  using Options = OptionsType;
  using Result = ResultType;

  // Fills in defaults that depend on other options, and throws UsageError for a contradiction.
  static void complete_options(Options&, const OptionContext&) {}
  static ScoreTraits score_traits(const Model&) { return {}; }
  static std::vector<NamedResult> name_results(const Result&) { return {}; }
};

}  // namespace workings
