#include "formats/safetensors.h"

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

namespace workings {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr size_t length_size = sizeof(uint64_t);
constexpr const char* metadata_key = "__metadata__";

uint64_t header_length(std::string_view bytes) {
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), length_size);
  return length;
}

Tensor read_tensor(const JsonReader& entry, std::string_view data, const std::string& file) {
  const auto offsets = entry["data_offsets"].items();
  if (offsets.size() != 2) throw damaged_model(file);
  const size_t begin = offsets[0].count();
  const size_t end = offsets[1].count();
  Tensor tensor;
  size_t size = sizeof(float);
  for (const JsonReader& dimension : entry["shape"].items()) {
    tensor.shape.push_back(dimension.count());
    if (__builtin_mul_overflow(size, dimension.count(), &size)) throw damaged_model(file);
  }
  if (begin >= end || end > data.size() || end - begin != size) throw damaged_model(file);
  tensor.values.resize(size / sizeof(float));
  std::memcpy(tensor.values.data(), &data[begin], size);
  return tensor;
}

}  // namespace

Error damaged_model(const std::string& file) {
  return error_at({file}, tr("the model file is damaged or cut short"));
}

bool looks_like_safetensors(std::string_view bytes) {
  return bytes.size() > length_size && bytes[length_size] == '{' && header_length(bytes) >> 32 == 0;
}

std::string write_safetensors(const Safetensors& content) {
  Json header{{metadata_key, content.metadata}};
  std::string data;
  for (const auto& [name, tensor] : content.tensors) {
    const size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()),
                tensor.values.size() * sizeof(float));
    header[name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = compact_json(header);
  while (text.size() % length_size != 0) text += ' ';  // aligns the tensors, for mapping
  const uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), length_size) + text + data;
}

Safetensors read_safetensors(std::string_view bytes, const std::string& file) {
  const uint64_t length = header_length(bytes);
  bytes.remove_prefix(length_size);
  if (length > bytes.size() || !Json::accept(bytes.substr(0, length))) throw damaged_model(file);
  const Json json = parse_json(bytes.substr(0, length), file);
  const JsonReader header(json, file);
  Safetensors content;
  for (const std::string& name : header.keys()) {
    const JsonReader entry = header[name];
    if (name == metadata_key) {
      for (const std::string& key : entry.keys()) content.metadata[key] = entry[key].text();
    } else if (entry["dtype"].text() == "F32") {
      content.tensors[name] = read_tensor(entry, bytes.substr(length), file);
    }
  }
  return content;
}

}  // namespace workings
