#include "containers/biff.h"

#include "base/strings.h"
#include "containers/compound_file.h"

namespace workings {

bool BiffRecord::at_end() {
  while (piece_ < pieces_.size() && pieces_[piece_].empty()) ++piece_;
  return piece_ == pieces_.size();
}

uint64_t BiffRecord::take(size_t bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < bytes && !at_end(); ++i) {
    number |= uint64_t{static_cast<uint8_t>(pieces_[piece_][0])} << 8 * i;
    pieces_[piece_].remove_prefix(1);
  }
  return number;
}

void BiffRecord::skip(size_t bytes) {
  for (; bytes > 0 && !at_end(); --bytes) pieces_[piece_].remove_prefix(1);
}

// Where a text continues in the next piece, a flag says again whether its characters take two
// bytes.
std::string BiffRecord::take_text(size_t bytes_of_length) {
  const size_t length = take(bytes_of_length);
  const uint64_t flags = take(1);
  const size_t font_bytes = (flags & 8) != 0 ? 4 * take(2) : 0;
  const size_t phonetic_bytes = (flags & 4) != 0 ? take(4) : 0;
  bool is_wide = (flags & 1) != 0;
  std::u16string units;
  for (size_t piece = piece_; units.size() < length && !at_end(); piece = piece_) {
    if (piece_ != piece) is_wide = (take(1) & 1) != 0;
    units += static_cast<char16_t>(take(is_wide ? 2 : 1));
  }
  skip(font_bytes + phonetic_bytes);
  std::erase(units, 0);
  return in_utf8(units);
}

bool for_biff_records(std::string_view stream, size_t offset, FunctionRef<void(BiffRecord&)> use) {
  const auto next_type = [&] { return static_cast<Biff>(number_at<uint16_t>(stream, offset)); };
  for (int depth = 0; offset + 4 <= stream.size();) {
    const Biff type = next_type();
    std::vector<std::string_view> pieces;
    do {
      pieces.push_back(stream.substr(offset + 4, number_at<uint16_t>(stream, offset + 2)));
      offset += 4 + pieces.back().size();
    } while (offset + 4 <= stream.size() && next_type() == Biff::continuation);
    if (type == Biff::bof) ++depth;
    if (depth == 0) return false;
    BiffRecord record(type, std::move(pieces));
    if (depth == 1) use(record);
    if (type == Biff::eof && --depth == 0) return true;
  }
  return false;
}

}  // namespace workings
