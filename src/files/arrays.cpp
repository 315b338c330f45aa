#include "files/arrays.h"

#include <algorithm>

#include "base/strings.h"
#include "table/limits.h"

namespace workings {
namespace {

uint64_t as_bits(std::span<const uint8_t> bytes, bool big_endian) {
  uint64_t bits = 0;
  for (size_t i = 0; i < bytes.size(); ++i)
    bits |= uint64_t{bytes[i]} << 8 * (big_endian ? bytes.size() - 1 - i : i);
  return bits;
}

double from_half(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const double fraction = static_cast<double>(bits & 1023) / 1024;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1 + fraction, exponent - 15);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 == 0 ? size : -size;
}

double item_value(std::span<const uint8_t> item, const ArrayHeader& header) {
  const uint64_t bits = as_bits(item, header.big_endian);
  const size_t spare = 64 - 8 * item.size();
  if (header.type == 'i') return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
  if (header.type != 'f') return static_cast<double>(bits);
  if (item.size() == 2) return from_half(bits);
  return item.size() == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                          : std::bit_cast<double>(bits);
}

void add_item(Column& column, std::span<const uint8_t> item, const ArrayHeader& header) {
  if (header.type == 'S') {
    const std::string text(item.begin(), std::ranges::find(item, 0));
    return column.add(trimmed_cell(printable(text)));
  }
  if (header.type != 'U') {
    const double value = item_value(item, header);
    if (header.type == 'f' || std::abs(value) < 0x1p53) return column.add(value);
    const uint64_t bits = as_bits(item, header.big_endian);  // all the digits of a long code
    return column.add(value < 0 ? std::to_string(static_cast<int64_t>(bits))
                                : std::to_string(bits));
  }
  std::string text;
  for (; !item.empty(); item = item.subspan(4)) {
    if (const uint64_t code = as_bits(item.first(4), header.big_endian); code != 0)
      text += in_utf8(static_cast<char32_t>(code));
  }
  column.add(trimmed_cell(text));
}

// Whether the shape is PyTorch's (N, C, H, W). An image has at most four channels, and is wider
// than four pixels.
bool has_channels_first(const ArrayHeader& header) {
  return header.shape.size() == 4 && header.shape[1] <= 4 && header.shape[3] > 4;
}

// Reads one array, a few rows at a time.
class ArrayFile {
 public:
  explicit ArrayFile(ByteSource& source, bool keeps_axis_order = true)
      : header(read_array_header(source)), source_(source) {
    if (has_channels_first(header) && !keeps_axis_order) {
      planes_ = header.shape[1];
      std::rotate(header.shape.begin() + 1, header.shape.begin() + 2, header.shape.end());
    }
    if (header.by_columns) whole_ = take_bytes(header.rows());
  }

  size_t rows_left() const { return header.rows() - rows_read_; }

  std::vector<uint8_t> take_images(size_t rows) {
    rows_read_ += rows;
    return take_bytes(rows);
  }

  void add_row(std::span<Column> columns) {
    const size_t size = header.item_bytes;
    const std::vector<uint8_t> own = header.by_columns ? std::vector<uint8_t>{} : take_bytes(1);
    for (size_t c = 0; c < columns.size(); ++c) {
      const uint8_t* item =
          header.by_columns ? &whole_[(c * header.rows() + rows_read_) * size] : &own[c * size];
      add_item(columns[c], {item, size}, header);
    }
    ++rows_read_;
  }

  ArrayHeader header;  // with any channels last

 private:
  std::vector<uint8_t> take_bytes(size_t rows) {
    std::vector<uint8_t> bytes =
        read_array_bytes(source_, rows * header.width() * header.item_bytes);
    if ((rows_taken_ += rows) == header.rows() && !source_.peek(1).empty())
      throw error_at({source_.name()}, tr("the array is longer than its header says"));
    for (size_t r = 0; r < rows && planes_ > 1; ++r)
      interleave(&bytes[r * header.width() * header.item_bytes]);
    return bytes;
  }

  // Converts one image from channels first to channels last.
  void interleave(uint8_t* image) const {
    const size_t size = header.item_bytes;
    const size_t pixels = header.width() / planes_;
    const std::vector<uint8_t> planes(image, image + header.width() * size);
    for (size_t i = 0; i < header.width(); ++i)
      std::copy_n(&planes[i * size], size, image + (i % pixels * planes_ + i / pixels) * size);
  }

  ByteSource& source_;
  std::vector<uint8_t> whole_;  // if it is stored by columns
  size_t planes_ = 1;
  size_t rows_taken_ = 0;
  size_t rows_read_ = 0;
};

class ArrayRows final : public RowSource {
 public:
  ArrayRows(ByteSource& source, const ReadOptions& options, std::optional<ByteSource> labels_source)
      : values_(source, options.keeps_axis_order), labels_source_(std::move(labels_source)) {
    const Notation notation{.missing = options.missing};
    const ArrayHeader& header = values_.header;
    table = {.file = source.name(), .format = header.is_idx ? TableFormat::idx : TableFormat::npy};
    const size_t dimensions = header.shape.size();
    if (header.is_idx || (header.type == 'u' && header.item_bytes == 1 && dimensions > 2)) {
      const size_t channels = dimensions == 4 ? header.shape[3] : 1;
      table.block = Images{{},
                           header.width(),
                           dimensions == 1 ? 1 : header.shape[dimensions == 4 ? 2 : dimensions - 1],
                           channels};
    } else if (header.width() > limits::columns) {
      throw error_at({table.file}, tr("there are more than {0} columns", limits::columns));
    } else {
      table.add_columns(std::vector<std::string>(header.width()), {}, notation);
    }
    if (!labels_source_ && !options.labels.empty()) labels_source_.emplace(options.labels);
    if (!labels_source_) return;
    const ArrayHeader& labels = labels_.emplace(*labels_source_).header;
    if (labels.rows() != header.rows() || labels.width() != 1) {
      throw error_at({labels_source_->name()},
                     tr("there are {0:label|labels} for the {1:row|rows} of {2}",
                        labels.rows() * labels.width(), header.rows(), table.file));
    }
    table.columns.emplace_back("label", false, notation);
  }

  void read(size_t max_rows) override {
    const size_t rows = std::min(max_rows, values_.rows_left());
    auto* images = std::get_if<Images>(&table.block);
    if (images != nullptr)
      images->bytes = std::make_shared<const std::vector<uint8_t>>(values_.take_images(rows));
    const std::span<Column> columns = table.columns;
    for (size_t r = 0; r < rows; ++r) {
      if (images == nullptr) values_.add_row(columns.first(values_.header.width()));
      if (labels_) labels_->add_row(columns.last(1));
      table.add_line(++line_, columns.size());
    }
  }

 private:
  ArrayFile values_;
  std::optional<ByteSource> labels_source_;
  std::optional<ArrayFile> labels_;
  size_t line_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_array(ByteSource& source, const ReadOptions& options,
                                      std::optional<ByteSource> labels) {
  return std::make_unique<ArrayRows>(source, options, std::move(labels));
}

}  // namespace workings
