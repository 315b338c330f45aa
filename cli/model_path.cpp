#include "model_path.h"

#include <filesystem>

#include "base/files.h"
#include "base/hash.h"
#include "base/strings.h"
#include "formats/model_file.h"
#include "pipeline/replay.h"

namespace workings::cli {
namespace {

std::string default_output(const std::string& data, const Kind& kind) {
  std::filesystem::path name = data == "-" ? "stdin" : std::filesystem::path(data).filename();
  if (name.extension() == ".gz") name = name.stem();
  return name.stem().string() + "." + kind.name + ".safetensors";
}

// Of the file's path from here, and its tab. Standard input has no name, so its content stands in.
std::string source_hash(const std::string& data, const Table& table, const Pipeline& pipeline) {
  if (data == "-" || !std::filesystem::is_regular_file(data)) return pipeline.training->data_hash;
  return Hash().add(std::filesystem::proximate(data).string()).add(table.sheet).hex();
}

// Whether the file holds an earlier model of this same target and data file.
bool holds_predecessor(const std::string& path, const Table& table, const Pipeline& fresh) try {
  const Pipeline earlier = load_model(path);
  if (!earlier.training || earlier.schema.target.name != fresh.schema.target.name) return false;
  if (earlier.training->source_hash == fresh.training->source_hash) return true;
  // It may know its file by another path, or by none. This throws unless the rows are the same.
  if (!table.communicator->is_alone()) return false;
  same_training_set(earlier, table, "");
  return true;
} catch (const Error&) {
  return false;
}

// Only what is safe in a file's name, on any system.
std::string as_part_of_a_name(const std::string& name) {
  std::string part = shortened(printable(name), 40);
  std::ranges::replace_if(
      part, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '-'; }, '_');
  return part;
}

}  // namespace

std::string model_path(const Arguments& arguments, const Kind& kind) {
  if (arguments.has("test-labels") && !arguments.has("test"))
    throw UsageError(tr("{0} needs {1}", "--test-labels", "--test"));
  std::string path = arguments.output_path(default_output(arguments["DATA"], kind));
  if (model_format_for(path) >= ModelFormat::libsvm) {
    throw UsageError(tr("save the model as .safetensors or .json first; export then writes {0}",
                        extension_of(path)));
  }
  if (const auto report = arguments.find("report")) {
    if (extension_of(*report) != ".html")
      throw UsageError(tr("{0}: the name must end in one of {1}", *report, ".html"));
    arguments.require_free(*report, "--report");
  }
  return path;
}

std::string save_trained(const Arguments& arguments, const Table& table, Pipeline pipeline,
                         Notes& notes) {
  const std::string usual = model_path(arguments, *pipeline.kind);
  std::string path = usual;
  if (!arguments.has("output")) {
    pipeline.training->source_hash = source_hash(arguments["DATA"], table, pipeline);
    const size_t stem = usual.rfind("." + pipeline.kind->name + ".");
    const std::string target = as_part_of_a_name(pipeline.schema.target.name);
    for (size_t n = 1;
         std::filesystem::is_regular_file(path) && !holds_predecessor(path, table, pipeline); ++n)
      path = std::string(usual).insert(stem, "." + target + (n > 1 ? "-" + std::to_string(n) : ""));
  }
  if (path != usual) {
    arguments.require_free(path, "-o");
    notes.emplace_back(
        NoteCode::output,
        tr("{0} is no model of this file and target, so it is kept; the new model is {1}", usual,
           path));
  }
  save_model(pipeline, path);
  return path;
}

std::string save_unfinished(const Pipeline& pipeline, const std::string& path) {
  const std::filesystem::path wanted = path;
  std::filesystem::path free = wanted;
  for (size_t n = 1; std::filesystem::is_regular_file(free) && !is_stream(free); ++n) {
    free.replace_filename(wanted.stem().string() + "-interrupted" +
                          (n > 1 ? "-" + std::to_string(n) : "") + wanted.extension().string());
  }
  save_model(pipeline, free);
  return free;
}

}  // namespace workings::cli
