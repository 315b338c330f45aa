#include "formats/model_file.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/strings.h"
#include "files/json_lines.h"
#include "files/source.h"
#include "formats/centroids.h"
#include "formats/libsvm_model.h"
#include "formats/linear.h"
#include "formats/network.h"
#include "formats/onnx/export.h"
#include "formats/packed.h"
#include "formats/safetensors.h"
#include "formats/schema.h"
#include "formats/svm.h"
#include "formats/trees.h"

namespace workings {
namespace {

std::string word_for(ModelKind kind) { return is_network(kind) ? "network" : name_of(kind); }

ModelKind read_kind(const JsonReader& node) {
  std::vector<std::string> words;
  for (const ModelKind kind : all_values<ModelKind>()) {
    if (is_network(kind) && kind != ModelKind::mlp) continue;
    if (words.emplace_back(word_for(kind)) == node.text()) return kind;
  }
  throw node.fault(tr("{0} is not one of {1}", quote(node.text()), join(words, ", ")));
}

std::shared_ptr<const Model> read_weights(ModelKind kind, const JsonReader& document,
                                          const Tensors& store) {
  switch (kind) {
    case ModelKind::mlp:
    case ModelKind::kan:
    case ModelKind::moe:
    case ModelKind::cnn: return std::make_shared<Network>(read_network(document, store));
    case ModelKind::svm: return std::make_shared<Svm>(read_svm(document, store));
    case ModelKind::kmeans: return std::make_shared<Centroids>(read_centroids(document, store));
    case ModelKind::tree:
    case ModelKind::forest:
    case ModelKind::boost:
      return std::make_shared<TreeEnsemble>(read_trees(kind == ModelKind::boost, document, store));
    case ModelKind::perceptron:
    case ModelKind::logistic:
    case ModelKind::linear: break;
  }
  return std::make_shared<LinearModel>(
      read_linear(from_name<LinearKind>(name_of(kind)).value(), document, store));
}

// A network's kind follows from its layers.
ModelKind kind_of_network(const Network& network) {
  if (network.has<Kan>()) return ModelKind::kan;
  if (network.has<Mixture>()) return ModelKind::moe;
  return network.has<Convolution>() ? ModelKind::cnn : ModelKind::mlp;
}

// For a model typed by hand, which has none.
Schema typed_schema(const Pipeline& pipeline) {
  Schema schema = positional_schema(pipeline.model->inputs(), pipeline.model->outputs());
  const bool by_sign = pipeline.kind == ModelKind::svm || pipeline.kind == ModelKind::perceptron;
  if (by_sign && pipeline.model->outputs() == 2) schema.target.classes = {"-1", "1"};
  if (pipeline.kind == ModelKind::kmeans)
    schema.target = numbered_clusters(pipeline.model->outputs());
  schema.raw = has_trees(pipeline.kind);
  return schema;
}

bool looks_like_json(std::string_view bytes) {
  const size_t first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");  // a byte-order mark too
  return first != std::string_view::npos && bytes[first] == '{';
}

}  // namespace

Json write_document(const Pipeline& pipeline, Tensors* store) {
  Json document{{"format_version", model_format_version}, {"model", word_for(pipeline.kind)}};
  if (const auto* network = dynamic_cast<const Network*>(pipeline.model.get())) {
    write_network(*network, document, store);
  } else if (const auto* svm = dynamic_cast<const Svm*>(pipeline.model.get())) {
    write_svm(svm->parts(), document, store);
  } else if (const auto* trees = dynamic_cast<const TreeEnsemble*>(pipeline.model.get())) {
    write_trees(trees->parts(), document, store);
  } else if (const auto* centres = dynamic_cast<const Centroids*>(pipeline.model.get())) {
    write_centroids(*centres, document, store);
  } else {
    write_linear(dynamic_cast<const LinearModel&>(*pipeline.model), document, store);
  }
  if (pipeline.has_own_schema()) document["schema"] = write_schema(pipeline.schema);
  if (pipeline.training) document["training"] = write_training(*pipeline.training);
  return document;
}

Pipeline read_document(const JsonReader& document, const Tensors& store) {
  const auto stated = document.find("format_version");
  const size_t version = stated ? stated->count() : model_format_version;
  if (version > model_format_version) throw document.fault(too_new(version));
  Pipeline pipeline{read_kind(document["model"])};
  pipeline.model = read_weights(pipeline.kind, document, store);
  if (is_network(pipeline.kind))
    pipeline.kind = kind_of_network(dynamic_cast<const Network&>(*pipeline.model));
  const auto schema = document.find("schema");
  pipeline.schema = schema ? read_schema(*schema, *pipeline.model, has_trees(pipeline.kind))
                           : typed_schema(pipeline);
  if ((pipeline.schema.target.task == Task::clustering) != (pipeline.kind == ModelKind::kmeans))
    throw document.fault(tr("this model cannot do {0}", name_of(pipeline.schema.target.task)));
  if (const auto* trees = dynamic_cast<const TreeEnsemble*>(pipeline.model.get()))
    check_split_rules(trees->parts(), pipeline.schema, document);
  if (const auto training = document.find("training")) pipeline.training = read_training(*training);
  // Format 1 split copies like any rows, and its training must replay and resume as it ran.
  if (version == 1 && pipeline.training) pipeline.training->options["textbook"] = "true";
  if (version == 1 && schema && !pipeline.schema.had_header)
    pipeline.schema.keeps_axis_order = true;
  return pipeline;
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
  return read_model(source.read_rest(), source.name());
}

}  // namespace workings
