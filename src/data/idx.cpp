#include "data/idx.h"

#include <algorithm>
#include <array>

namespace workings {
namespace {

constexpr uint8_t unsigned_bytes = 0x08;
constexpr size_t most_bytes = size_t{1} << 40;

struct Array {
  size_t rows = 0;
  size_t width = 1;
  size_t last_size = 1;
  std::vector<uint8_t> bytes;
};

Array read_array(ByteSource& source) {
  const auto fault = [&](const Text& message) { return error_at({source.name()}, message); };
  const auto read = [&](uint8_t* to, size_t count) {
    if (source.read(to, count) < count) throw fault(tr("the IDX data is cut short"));
  };
  if (!looks_like_idx(source.peek(4))) throw fault(tr("this is not an IDX file"));
  std::array<uint8_t, 4> word{};
  read(word.data(), word.size());
  if (word[2] != unsigned_bytes) throw fault(tr("only IDX files of unsigned bytes can be read"));

  Array array;
  for (size_t dimension = 0, dimensions = word[3]; dimension < dimensions; ++dimension) {
    read(word.data(), word.size());
    size_t size = 0;
    for (const uint8_t byte : word) size = size << 8 | byte;
    if (size == 0) throw fault(tr("there are no data rows"));
    if (dimension > 0 && size > most_bytes / (array.rows * array.width)) {
      throw fault(tr("the IDX header claims an impossible size"));
    }
    (dimension == 0 ? array.rows : array.width) = dimension == 0 ? size : array.width * size;
    if (dimension > 0) array.last_size = size;
  }
  // Growing with what arrives keeps a false header from claiming memory.
  const size_t total = array.rows * array.width;
  while (array.bytes.size() < total) {
    const size_t held = array.bytes.size();
    const size_t more = std::min(total - held, std::max<size_t>(held, 1 << 26));
    array.bytes.reserve(held + more);
    array.bytes.resize(held + more);
    read(&array.bytes[held], more);
  }
  if (!source.peek(1).empty()) throw fault(tr("the IDX data is longer than its header says"));
  return array;
}

}  // namespace

bool looks_like_idx(std::string_view first_bytes) {
  return first_bytes.size() >= 4 && first_bytes[0] == 0 && first_bytes[1] == 0 &&
         first_bytes[2] >= unsigned_bytes && first_bytes[2] <= 0x0E && first_bytes[3] > 0;
}

Table read_idx(ByteSource& images, const std::string& labels_path) {
  Array pixels = read_array(images);
  Table table{.file = images.name(), .format = TableFormat::idx, .rows = pixels.rows};
  table.block = Images{std::make_shared<const std::vector<uint8_t>>(std::move(pixels.bytes)),
                       pixels.width, pixels.last_size};
  if (labels_path.empty()) return table;

  ByteSource source(labels_path);
  const Array labels = read_array(source);
  if (labels.bytes.size() != table.rows) {
    throw error_at({source.name()}, tr("there are {0:label|labels} for the {1:image|images} of {2}",
                                       labels.bytes.size(), table.rows, table.file));
  }
  Column& column = table.columns.emplace_back("label");
  for (const uint8_t label : labels.bytes) column.add(std::to_string(label));
  return table;
}

}  // namespace workings
