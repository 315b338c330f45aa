#pragma once

#include "families/option.h"

// The models of the Learn tab, and the settings that the page offers for each.
namespace workings {

struct Setting {
  std::string option;  // of `train`
  Text label;
  // An empty value leaves the option out. With no choices, it is a list of layers' widths.
  std::vector<std::pair<std::string, Text>> choices;
  std::string initial;
  bool is_advanced = false;
  // If this is given, the setting applies only while that option has one of those values.
  std::pair<std::string, std::vector<std::string>> needs;
};

struct ToyModel {
  std::string name;
  Text title;
  Text what_to_watch;
  OptionValues fixed;
  std::vector<Setting> settings;
  // The option that says how far to train. A network has none: it resumes from a checkpoint.
  std::string length_option;
  Text count;  // of that length, with {0} for the number
  size_t max_length = SIZE_MAX;
  double pace = 400;  // units in a second, at the normal speed
  bool does_regression = true;
};

const std::vector<ToyModel>& toy_models();
// Throws UsageError if there is none of that name.
const ToyModel& toy_model_named(const std::string& name);

}  // namespace workings
