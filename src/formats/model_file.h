#pragma once

#include "formats/tensors.h"
#include "pipeline/pipeline.h"

namespace workings {

// Raise it, and keep reading the older ones, whenever a file gains something that an older
// reader would misread.
inline constexpr size_t model_format_version = 2;

enum class ModelFormat { safetensors, json, libsvm, onnx };

// By the extension; a name with none is safetensors. Throws UsageError for any other.
ModelFormat model_format_for(const std::string& path);

std::string write_model(const Pipeline& pipeline, ModelFormat format);
// The content tells the format. `file` is for messages.
Pipeline read_model(std::string_view bytes, const std::string& file);
// A model written in place in a JSON document.
Pipeline read_model(const JsonReader& document);

// With a store, the document holds only the names of its tensors.
Json write_document(const Pipeline& pipeline, Tensors* store);
Pipeline read_document(const JsonReader& document, const Tensors& store);

// The kind and the weights alone. What is read has the schema of a hand-written model.
void write_bare_model(const Pipeline& pipeline, Json& document, Tensors* store);
Pipeline read_bare_model(const JsonReader& document, const Tensors& store);

// About the size of its safetensors file.
size_t stored_bytes(const Pipeline& pipeline);

// Whether it starts as a model does. A pipe cannot be read twice, so it is taken for data.
bool is_model_file(const std::string& path);
void save_model(const Pipeline& pipeline, const std::string& path);
Pipeline load_model(const std::string& path);

}  // namespace workings
