#include "playground.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/native/process.h"
#include "command.h"
#include "playground/page.h"

namespace workings::cli {
namespace {

// As for the paint plug-in, the folder is beside the program or its parent.
std::filesystem::path module_folder() {
  const auto own = program_path().parent_path();
  const auto beside = own / "lib/workings";
  return std::filesystem::exists(beside) ? beside : own.parent_path() / "lib/workings";
}

void run_playground(const Arguments& arguments, Console& console) {
  const std::string path = arguments.output_path("playground.html");
  require_usage(is_stream(path) || extension_of(path) == ".html",
                tr("{0}: the name must end in one of {1}", path, ".html"));
  if (!has_playground()) throw Error(no_playground());
  write_playground(path, console.language);
  if (console.json) return console.print_json({{"output", path}});
  if (!console.quiet) console.print(console.line(tr("Saved {0}; open it in a browser", path)));
}

}  // namespace

bool has_playground() { return std::filesystem::exists(module_folder() / "engine.wasm"); }

Text no_playground() {
  return tr(
      "this build of Workings has no playground. The wheel and the .deb have it, and in a "
      "checkout, scripts/run playground builds it");
}

void write_playground(const std::string& path, Language language, const std::string& index) {
  const std::filesystem::path folder = module_folder();
  write_file(path,
             playground_html({read_file(folder / "engine.js"), read_file(folder / "engine.wasm")},
                             language, index));
}

Command playground_command() {
  return {"playground",
          tr("Write one web page that trains models in a browser, with no network"),
          {{"output", "FILE.html", tr("Where to save the page (default: playground.html)")}},
          [](const Option&) { return false; },
          run_playground};
}

}  // namespace workings::cli
