#include "formats/safetensors.h"

#include <algorithm>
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

// In the order of AnyTensor.
constexpr std::array dtypes{"F32", "F64", "I64", "I32"};

template <class T>
AnyTensor read_tensor(const JsonReader& entry, std::string_view data, const std::string& file) {
  const auto offsets = entry["data_offsets"].items();
  if (offsets.size() != 2) throw damaged_model(file);
  const size_t begin = offsets[0].count();
  const size_t end = offsets[1].count();
  TensorOf<T> tensor;
  size_t size = sizeof(T);
  for (const JsonReader& dimension : entry["shape"].items()) {
    tensor.shape.push_back(dimension.count());
    if (__builtin_mul_overflow(size, dimension.count(), &size)) throw damaged_model(file);
  }
  if (begin > end || end > data.size() || end - begin != size) throw damaged_model(file);
  tensor.values.resize(size / sizeof(T));
  std::copy_n(data.data() + begin, size, reinterpret_cast<char*>(tensor.values.data()));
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
  // The widest numbers first, so that every tensor is aligned for mapping.
  std::vector<std::string_view> blocks;
  size_t size = 0;
  for (const size_t width : {8, 4}) {
    for (const auto& [name, any] : content.tensors) {
      const auto add = [&, &key = name, dtype = dtypes[any.index()]](const auto& tensor) {
        if (sizeof(tensor.values[0]) != width) return;
        blocks.emplace_back(reinterpret_cast<const char*>(tensor.values.data()),
                            tensor.values.size() * width);
        header[key] = {{"dtype", dtype},
                       {"shape", tensor.shape},
                       {"data_offsets", {size, size + blocks.back().size()}}};
        size += blocks.back().size();
      };
      std::visit(add, any);
    }
  }
  std::string text = compact_json(header);
  while (text.size() % length_size != 0) text += ' ';
  const uint64_t length = text.size();
  std::string bytes = std::string(reinterpret_cast<const char*>(&length), length_size) + text;
  bytes.reserve(bytes.size() + size);
  for (const std::string_view block : blocks) bytes += block;
  return bytes;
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
      continue;
    }
    constexpr std::array readers{read_tensor<float>, read_tensor<double>, read_tensor<int64_t>,
                                 read_tensor<int32_t>};
    const size_t type = std::ranges::find(dtypes, entry["dtype"].text()) - dtypes.begin();
    if (type < readers.size())
      content.tensors[name] = readers[type](entry, bytes.substr(length), file);
  }
  return content;
}

}  // namespace workings
