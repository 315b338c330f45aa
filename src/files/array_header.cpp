#include "files/array_header.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/memory.h"
#include "base/strings.h"

namespace workings {
namespace {

constexpr std::string_view numpy_magic = "\x93NUMPY";
constexpr uint8_t idx_bytes = 0x08;

ArrayHeader read_idx_header(ByteSource& source) {
  const std::vector<uint8_t> start = read_array_bytes(source, 4);
  if (start[2] != idx_bytes)
    throw error_at({source.name()}, tr("only IDX files of unsigned bytes can be read"));
  ArrayHeader header{.is_idx = true, .shape = std::vector<size_t>(start[3])};
  for (size_t& size : header.shape) {
    for (const uint8_t byte : read_array_bytes(source, 4)) size = size << 8 | byte;
  }
  return header;
}

// The header is a Python dict, which is read as text and never evaluated. This gives what lies
// between `open` and `close` after a key.
std::string_view numpy_entry(std::string_view dict, const std::string& key, char open, char close) {
  const size_t at = dict.find("'" + key + "':");
  dict = at == std::string_view::npos ? "" : trimmed(dict.substr(at + key.size() + 3));
  return dict.starts_with(open) ? dict.substr(1, dict.find(close, 1) - 1) : "";
}

// 0 if the text is not a size.
size_t as_size(std::string_view digits) {
  const bool fits = !digits.empty() && digits.size() < 16 && std::ranges::all_of(digits, is_digit);
  return fits ? std::stoull(std::string(digits)) : 0;
}

bool is_readable(char type, size_t size) {
  constexpr size_t longest_text = 10'000;
  if (type == 'i' || type == 'u') return size == 1 || size == 2 || size == 4 || size == 8;
  if (type == 'f') return size == 2 || size == 4 || size == 8;
  return type == 'b' ? size == 1 : (type == 'U' || type == 'S') && size > 0 && size <= longest_text;
}

ArrayHeader read_numpy_header(ByteSource& source) {
  constexpr size_t longest_header = 1 << 16;
  const auto fault = [&](const Text& message) { return error_at({source.name()}, message); };
  const uint8_t version = read_array_bytes(source, numpy_magic.size() + 2)[numpy_magic.size()];
  size_t length = 0;
  for (size_t shift = 0; const uint8_t byte : read_array_bytes(source, version == 1 ? 2 : 4))
    length |= size_t{byte} << std::exchange(shift, shift + 8);
  if (length > longest_header) throw fault(tr("the array's header claims an impossible size"));
  const std::vector<uint8_t> bytes = read_array_bytes(source, length);
  const std::string dict(bytes.begin(), bytes.end());

  const std::string_view type = numpy_entry(dict, "descr", '\'', '\'');
  if (type.size() < 3 || !is_readable(type[1], as_size(type.substr(2)))) {
    throw fault(
        tr("only arrays of real numbers or of text can be read, and not Python objects or "
           "records; save array.astype(float), or a CSV file"));
  }
  ArrayHeader header{.type = type[1],
                     .item_bytes = as_size(type.substr(2)) * (type[1] == 'U' ? 4 : 1),
                     .big_endian = type[0] == '>'};
  for (const std::string& size : split(numpy_entry(dict, "shape", '(', ')'), ',')) {
    if (!trimmed(size).empty()) header.shape.push_back(as_size(trimmed(size)));
  }
  // "ru" is what lies between the ends of True.
  header.by_columns =
      header.shape.size() > 1 && numpy_entry(dict, "fortran_order", 'T', 'e') == "ru";
  if (header.by_columns && header.shape.size() > 2)
    throw fault(tr("this array is in Fortran order; save numpy.ascontiguousarray(array)"));
  return header;
}

}  // namespace

size_t ArrayHeader::width() const {
  return std::accumulate(shape.begin() + 1, shape.end(), size_t{1}, std::multiplies{});
}

bool looks_like_array(std::string_view first_bytes) {
  const bool is_idx = first_bytes.size() >= 4 && first_bytes[0] == 0 && first_bytes[1] == 0 &&
                      first_bytes[2] >= idx_bytes && first_bytes[2] <= 0x0E && first_bytes[3] > 0;
  return is_idx || first_bytes.starts_with(numpy_magic);
}

ArrayHeader read_array_header(ByteSource& source) {
  constexpr double max_bytes = 1e12;
  const auto fault = [&](const Text& message) { return error_at({source.name()}, message); };
  const std::string_view start = source.peek(numpy_magic.size());
  if (!looks_like_array(start)) throw fault(tr("this is not an IDX or NumPy file"));
  ArrayHeader header = start == numpy_magic ? read_numpy_header(source) : read_idx_header(source);
  auto bytes = static_cast<double>(header.item_bytes);
  for (const size_t size : header.shape) bytes *= static_cast<double>(size);
  if (header.shape.empty() || std::ranges::count(header.shape, 0) > 0)
    throw fault(tr("there are no data rows"));
  if (bytes > max_bytes) throw fault(tr("the array's header claims an impossible size"));
  return header;
}

std::vector<uint8_t> read_array_bytes(ByteSource& source, size_t count) {
  // The buffer grows as the bytes arrive, so that a false header cannot claim much memory.
  std::vector<uint8_t> bytes;
  while (bytes.size() < count) {
    const size_t held = bytes.size();
    const size_t more = std::min(count - held, std::max<size_t>(held, 1 << 26));
    require_memory(static_cast<double>(held + more));
    bytes.reserve(held + more);
    bytes.resize(held + more);
    if (source.read(&bytes[held], more) < more)
      throw error_at({source.name()}, tr("the array is cut short"));
  }
  return bytes;
}

}  // namespace workings
