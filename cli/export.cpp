#include <nlohmann/json.hpp>

#include "command.h"
#include "formats/model_file.h"

namespace workings::cli {
namespace {

void run_export(const Arguments& arguments, Console& console) {
  const std::string path = arguments.output_path();
  save_model(load_model(arguments["MODEL"]), path);
  if (console.json) console.print_json({{"output", path}});
}

}  // namespace

Command export_command() {
  return {"export",
          tr("Write a model in another format"),
          {model_parameter(),
           {"output", "FILE", tr("A .json, .safetensors, .onnx or .libsvm file"), true}},
          [](const Option&) { return false; },
          run_export};
}

}  // namespace workings::cli
