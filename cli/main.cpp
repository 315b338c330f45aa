// Turns the command line into a call of one command, and its failure into an exit status.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "base/files.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "command.h"
#include "families/option_values.h"
#include "interrupt.h"
#include "job.h"
#include "libsvm/tools.h"
#include "pipeline/version.h"

namespace workings::cli {
namespace {

constexpr int failed = 1;
constexpr int bad_usage = 2;

std::vector<Parameter> common_parameters() {
  return {{"json", "", tr("Print one JSON object")},
          {"quiet", "", tr("Print no notes, progress or summary")},
          {"threads", "N", tr("The most threads to use (default: all cores)")},
          {"lang", "en|zh", tr("The language of messages and pages (default: en)")}};
}

// The help is written before the line is parsed, so the language is looked for first.
Language language_among(std::span<char*> words) {
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string word = words[i];
    if (word.starts_with("--lang=")) return parse_option<Language>("lang", word.substr(7));
    if (word == "--lang" && i + 1 < words.size())
      return parse_option<Language>("lang", words[i + 1]);
  }
  return Language::en;
}

// With `keeps_false`, --flag=false is recorded, so that it can override a preset.
void declare(CLI::App& app, const Parameter& parameter, const Text& group, OptionValues& values,
             const Console& console, bool keeps_false = false) {
  const std::string& name = parameter.name;
  const bool positional = name.size() > 1 && name[0] >= 'A' && name[0] <= 'Z';
  const std::string spelling = positional ? name : (name == "output" ? "-o,--" : "--") + name;
  const std::string help = console.say(parameter.help);
  if (parameter.repeats) {
    const auto keep = [&values, name](const std::vector<std::string>& texts) {
      values[name] = join(texts, "\n");
    };
    app.add_option_function<std::vector<std::string>>(spelling, keep, help)
        ->allow_extra_args(positional)
        ->required(parameter.required)
        ->type_name(positional ? "" : parameter.value_name)
        ->group(console.say(group));
    return;
  }
  const auto set_flag = [&values, name, keeps_false](int64_t count) {
    if (count > 0 || keeps_false) values[name] = count > 0 ? "true" : "false";
  };
  CLI::Option* option =
      parameter.value_name.empty()
          ? app.add_flag_function(spelling, set_flag, help)
          : app.add_option_function<std::string>(
                   spelling, [&values, name](const std::string& text) { values[name] = text; },
                   help)
                ->type_name(positional ? "" : parameter.value_name);
  option->required(parameter.required)->group(console.say(group));
}

std::string version_line() { return "workings " + version(); }

void run(std::span<char*> words, Console& console) {
  console.language = language_among(words);
  // Declaring the options would take longer than all the rest.
  if (words.size() == 2 && words[1] == std::string("--version"))
    return console.print(version_line() + '\n');
  tune_allocator();
  if (libsvm::run_if_named(words, console)) return;
  const std::vector<Command> commands{train_command(),  compare_command(),    predict_command(),
                                      eval_command(),   inspect_command(),    explain_command(),
                                      lesson_command(), playground_command(), exercise_command(),
                                      mark_command(),   export_command()};
  Arguments arguments;
  CLI::App app(console.say(tr("Workings: machine learning that shows its workings")), "workings");
  app.set_help_flag("-h,--help", console.say(tr("Show this help")))
      ->group(console.say(tr("Options")));
  app.set_version_flag("--version", version_line())->group(console.say(tr("Options")));
  app.require_subcommand(0, 1)->fallthrough(false);
  declare(app, common_parameters().back(), tr("Options"), arguments.own, console);
  for (const Command& command : commands) {
    CLI::App& sub = *app.add_subcommand(command.name, console.say(command.summary));
    if (std::ranges::count(words, command.name) == 0) continue;
    for (const auto& parameters : {command.parameters, common_parameters()}) {
      for (const Parameter& parameter : parameters) {
        declare(sub, parameter, tr("Options"), arguments.own, console);
      }
    }
    for (const Option& option : all_options()) {
      if (!command.takes(option) || option.group == OptionGroup::hidden) continue;
      declare(sub, {option.name, option.value_name, option.help}, option.heading, arguments.options,
              console, true);
    }
  }
  for (const libsvm::Tool& tool : libsvm::tools()) {
    app.add_subcommand(tool.name, console.say(tool.summary));
  }
  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError(tr("{0} (see --help)", error.what()));
  }
  const auto chosen = std::ranges::find_if(
      commands, [&](const Command& command) { return app.got_subcommand(command.name); });
  if (chosen == commands.end()) {
    console.print(app.help());
    throw UsageError(tr("name a command"));
  }

  console.json = arguments.has("json");
  console.quiet = arguments.has("quiet");
  console.output_is_taken = arguments.has_output() && !arguments["output"].empty() &&
                            is_standard_output(arguments["output"]);
  const auto threads = parse_option<uint64_t>("threads", arguments.find("threads").value_or("0"));
  if (chosen->name == "train") join_ranks(console);
  with_threads(threads == 0 ? own_cores() : threads, [&] { chosen->run(arguments, console); });
  console.show_notes();
}

}  // namespace
}  // namespace workings::cli

int main(int argc, char** argv) {
  using namespace workings;
  cli::handle_interrupts();
  cli::Console console;
  try {
    cli::run({argv, static_cast<size_t>(argc)}, console);
    cli::leave_ranks();
    return 0;
  } catch (const cli::Salvaged& salvaged) {
    console.show_notes();
    console.print_error(salvaged.message);
    cli::leave_ranks();
    return cli::interrupted_status();
  } catch (const Interrupted&) {
    console.show_notes();
    return cli::fail(console, tr("interrupted before there was a model to keep"),
                     cli::interrupted_status());
  } catch (const Error& error) {
    return cli::fail(console, error.message(),
                     error.code() == ErrorCode::usage ? cli::bad_usage : cli::failed);
  } catch (const std::bad_alloc&) {
    return cli::fail(console, tr("there is not enough memory for this data or model"), cli::failed);
  } catch (const std::exception& error) {
    return cli::fail(console, error.what(), cli::failed);
  }
}
