#include "formats/model_file.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "files/json_lines.h"
#include "files/source.h"
#include "formats/all_families.h"
#include "formats/libsvm_model.h"
#include "formats/members.h"
#include "formats/onnx/export.h"
#include "formats/outputs.h"
#include "formats/packed.h"
#include "formats/safetensors.h"
#include "formats/schema.h"

namespace workings {
namespace {

const Kind& read_kind(const JsonReader& node) {
  std::vector<std::string> names;
  for (const Kind& kind : all_kinds()) {
    if (kind.stored_name == node.text()) return kind;
    if (std::ranges::count(names, kind.stored_name) == 0) names.push_back(kind.stored_name);
  }
  throw node.fault(tr("{0} is not one of {1}", quote(node.text()), join(names, ", ")));
}

bool looks_like_json(std::string_view bytes) {
  const size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // a byte-order mark too
  return first != std::string_view::npos && bytes[first] == '{';
}

}  // namespace

void write_bare_model(const Pipeline& pipeline, Json& document, Tensors* store) {
  document["model"] = pipeline.kind->stored_name;
  pipeline.model.visit([&](const auto& model) { write_weights(model, document, store); });
}

Pipeline read_bare_model(const JsonReader& document, const Tensors& store) {
  const Kind& kind = read_kind(document["model"]);
  return visit_family(kind,
                      [&](auto family) { return read_weights(family, kind, document, store); });
}

Json write_document(const Pipeline& pipeline, Tensors* store) {
  Json document{{"format_version", model_format_version}};
  write_bare_model(pipeline, document, store);
  if (pipeline.is_ensemble()) write_members(pipeline.members, document, store);
  if (pipeline.has_own_schema()) {
    document["schema"] = write_schema(pipeline.schema, store);
    write_outputs(pipeline, document["schema"], store);
  }
  if (pipeline.training) document["training"] = write_training(*pipeline.training);
  return document;
}

Pipeline read_document(const JsonReader& document, const Tensors& store) {
  const auto stated = document.find("format_version");
  const size_t version = stated ? stated->count() : model_format_version;
  if (version > model_format_version) throw document.fault(too_new(version));
  Pipeline pipeline = read_bare_model(document, store);
  const auto is_clustering = [&] { return pipeline.schema.target.task == Task::clustering; };
  const bool model_clusters = is_clustering();
  const auto schema = document.find("schema");
  if (schema) pipeline.schema = read_schema(*schema, pipeline.schema.raw, store);
  if (document.find("members")) pipeline.members = read_members(document, store, pipeline.schema);
  if (schema) require_fitting_schema(pipeline, *schema);
  if (is_clustering() != model_clusters)
    throw document.fault(tr("this model cannot do {0}", name_of(pipeline.schema.target.task)));
  pipeline.model.visit([&](const auto& model) { check_schema(model, pipeline.schema, document); });
  if (schema) read_outputs(*schema, store, pipeline);
  if (const auto training = document.find("training")) pipeline.training = read_training(*training);
  // Format 1 split duplicates like any rows, and its training must replay and resume as it ran.
  if (version == 1 && pipeline.training) pipeline.training->options["textbook"] = "true";
  if (version == 1 && schema && !pipeline.schema.had_header)
    pipeline.schema.keeps_axis_order = true;
  return pipeline;
}

size_t stored_bytes(const Pipeline& pipeline) {
  Tensors store;
  size_t bytes = compact_json(write_document(pipeline, &store)).size();
  for (const auto& [name, tensor] : store)
    bytes += std::visit([](const auto& own) { return std::span(own.values).size_bytes(); }, tensor);
  return bytes;
}

ModelFormat model_format_for(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".json") return ModelFormat::json;
  if (extension == ".libsvm") return ModelFormat::libsvm;
  if (extension == ".onnx") return ModelFormat::onnx;
  if (extension == ".safetensors" || extension.empty()) return ModelFormat::safetensors;
  throw UsageError(
      tr("{0}: the name must end in one of {1}", path, ".safetensors, .json, .onnx, .libsvm"));
}

std::string write_model(const Pipeline& pipeline, ModelFormat format) {
  if (format == ModelFormat::json) return readable_json(write_document(pipeline, nullptr));
  if (format == ModelFormat::libsvm) return write_libsvm_model(pipeline);
  if (format == ModelFormat::onnx) return write_onnx(pipeline);
  Packed packed;
  packed.document = write_document(pipeline, &packed.tensors);
  return write_packed(std::move(packed));
}

Pipeline read_model(std::string_view bytes, const std::string& file) {
  if (looks_like_safetensors(bytes)) {
    const Packed packed = read_packed(bytes, file);
    return read_document({packed.document, file}, packed.tensors);
  }
  if (looks_like_libsvm_model(bytes)) return read_libsvm_model(bytes, file);
  if (!looks_like_json(bytes)) throw error_at({file}, tr("this is not a model file"));
  const Json document = parse_json(bytes, file);
  return read_model({document, file});
}

Pipeline read_model(const JsonReader& document) { return read_document(document, {}); }

bool is_model_file(const std::string& path) {
  if (path == "-" || !std::filesystem::is_regular_file(path)) return false;
  ByteSource source(path);
  const std::string_view start = source.peek(1 << 22);
  return looks_like_safetensors(start) ||
         (looks_like_json(start) && !has_several_json_lines(start)) ||
         looks_like_libsvm_model(start);
}

void save_model(const Pipeline& pipeline, const std::string& path) {
  write_file(path, write_model(pipeline, model_format_for(path)));
}

Pipeline load_model(const std::string& path) {
  ByteSource source(path);
  std::error_code no_size;  // as for a pipe
  const uintmax_t size = std::filesystem::file_size(path, no_size);
  return read_model(source.read_rest(no_size ? 0 : size), source.name());
}

}  // namespace workings
