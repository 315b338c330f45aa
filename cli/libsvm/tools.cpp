#include "libsvm/tools.h"

#include <algorithm>
#include <filesystem>

#include "base/parallel.h"
#include "families/option_values.h"

namespace workings::cli::libsvm {
namespace {

using Words = std::vector<std::string>;

// Removes "--name VALUE" or "--name=VALUE", wherever it stands.
std::optional<std::string> take_option(Words& words, const std::string& name) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool joined = word->starts_with("--" + name + "=");
    if (!joined && (*word != "--" + name || word + 1 == words.end())) continue;
    std::string value = joined ? word->substr(name.size() + 3) : word[1];
    words.erase(word, word + (joined ? 1 : 2));
    return value;
  }
  return std::nullopt;
}

void run(const Tool& tool, Words words, Console& console) try {
  if (words.empty() || std::ranges::count(words, "--help") > 0) {
    console.print(console.say(tool.usage));
    if (words.empty()) throw Error(tr("name the files"));
    return;
  }
  const auto count = [&](const std::string& name) {
    return parse_option<uint64_t>(name, take_option(words, name).value_or("0"));
  };
  const uint64_t threads = count("threads");
  const uint64_t seed = count("seed");
  Flags flags(std::move(words), seed);
  with_threads(threads, [&] { tool.run(flags, console); });
  console.show_notes();
} catch (const UsageError& error) {
  throw Error(error.message());  // LIBSVM's programs end every failure with status 1
}

}  // namespace

std::vector<Tool> tools() { return {train_tool(), predict_tool(), scale_tool()}; }

bool run_if_named(std::span<char*> words, Console& console) {
  if (words.empty()) return false;
  const std::string program = std::filesystem::path(words[0]).filename();
  Words rest(words.begin() + 1, words.end());
  take_option(rest, "lang");  // the console has it already
  const std::vector<Tool> all = tools();
  auto tool = std::ranges::find(all, program, &Tool::name);
  if (tool == all.end() && !rest.empty()) {
    tool = std::ranges::find(all, rest[0], &Tool::name);
    rest.erase(rest.begin());
  }
  if (tool == all.end()) return false;
  run(*tool, std::move(rest), console);
  return true;
}

}  // namespace workings::cli::libsvm
