#include "formats/packed.h"

#include "base/hash.h"
#include "base/strings.h"
#include "formats/model_file.h"
#include "formats/safetensors.h"

namespace workings {
namespace {

std::string checksum(const std::string& document, const Tensors& tensors) {
  Hash hash;
  hash.add(document);
  for (const auto& [name, any] : tensors) {
    hash.add(name);
    const auto add = [&](const auto& tensor) {
      hash.add(std::vector<uint64_t>(tensor.shape.begin(), tensor.shape.end())).add(tensor.values);
    };
    std::visit(add, any);
  }
  return hash.hex();
}

}  // namespace

Text too_new(const Text& version) {
  return tr("the model has format version {0}, and this Workings reads up to {1}; upgrade it",
            version, model_format_version);
}

std::string write_packed(Packed packed) {
  Safetensors content{.tensors = std::move(packed.tensors)};
  const std::string document = compact_json(packed.document);
  content.metadata = {{"format", "workings"},
                      {"format_version", std::to_string(model_format_version)},
                      {"document", document},
                      {"checksum", checksum(document, content.tensors)}};
  return write_safetensors(content);
}

Packed read_packed(std::string_view bytes, const std::string& file) {
  if (!looks_like_safetensors(bytes)) throw damaged_model(file);
  Safetensors content = read_safetensors(bytes, file);
  auto& metadata = content.metadata;
  if (metadata["format"] != "workings") {
    throw error_at({file}, tr("this safetensors file was not written by Workings"));
  }
  // The version comes first: a later one may be summed in another way.
  const auto version = parse_number(metadata["format_version"]);
  if (version > model_format_version) throw error_at({file}, too_new(metadata["format_version"]));
  if (version < 1 || metadata["checksum"] != checksum(metadata["document"], content.tensors)) {
    throw damaged_model(file);
  }
  return {parse_json(metadata["document"], file), std::move(content.tensors)};
}

}  // namespace workings
