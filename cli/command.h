#pragma once

#include "console.h"
#include "families/options.h"

namespace workings::cli {

// What the user typed.
struct Arguments {
  OptionValues own;      // the command's positionals and flags
  OptionValues options;  // those of all_options()

  bool has(const std::string& name) const { return own.contains(name); }
  const std::string& operator[](const std::string& name) const { return own.at(name); }
  std::optional<std::string> find(const std::string& name) const;

  // Whether -o names a place other than standard output.
  bool has_output() const { return find("output").value_or("-") != "-"; }
  // The path after -o, once it is known to be writable and none of the command's input files.
  std::string output_path(const std::string& fallback = "") const;
  // The same for any path.
  void require_free(const std::string& path, const std::string& option) const;
  // With which to read a file for a model of this schema.
  ReadOptions read_options(const Schema& schema = {}) const;
  Table read_data(const Schema& schema, Notes& notes) const;
  std::optional<std::string> target() const {
    return options.contains("target") ? std::optional(options.at("target")) : std::nullopt;
  }
};

// A name in capitals is a positional argument.
struct Parameter {
  std::string name;
  std::string value_name;  // empty for a flag
  Text help;
  bool required = false;
  bool repeats = false;  // its values are then joined by line breaks
};

struct Command {
  std::string name;
  Text summary;
  std::vector<Parameter> parameters;
  bool (*takes)(const Option&);
  void (*run)(const Arguments&, Console&);
};

Parameter model_parameter();
Parameter data_parameter();
Parameter labels_parameter();

Command train_command();
Command compare_command();
Command predict_command();
Command eval_command();
Command inspect_command();
Command explain_command();
Command lesson_command();
Command playground_command();
Command exercise_command();
Command mark_command();
Command export_command();

}  // namespace workings::cli
