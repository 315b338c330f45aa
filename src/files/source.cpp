#include "files/source.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/memory.h"
#include "base/strings.h"
#include "table/limits.h"

namespace workings {
namespace {

constexpr size_t chunk_size = 1 << 18;

iconv_t open_decoder(const std::string& encoding) {
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(decoder) == -1) {
    throw UsageError(tr("--encoding: {0} is not a known encoding", quote(encoding)));
  }
  return decoder;
}

size_t read_gzipped(gzFile file, const std::string& name, void* to, size_t count) {
  const size_t got = gzfread(to, 1, count, file);
  int status = Z_OK;
  gzerror(file, &status);
  if (status == Z_ERRNO) throw error_at({name}, tr("cannot read: {0}", std::strerror(errno)));
  if (status != Z_OK) throw error_at({name}, tr("the gzip data is damaged or cut short"));
  const auto unpacked = static_cast<size_t>(gztell(file));
  const auto packed = gzoffset(file);  // negative for a pipe
  if (unpacked > limits::unpacked_mb << 20 && packed > 0 &&
      unpacked / limits::packing_ratio > static_cast<size_t>(packed)) {
    throw error_at({name},
                   tr("it unpacks to over {0} times its size; if that is right, unpack it first",
                      limits::packing_ratio));
  }
  return got;
}

}  // namespace

ByteSource::ByteSource(const std::string& path) : name_(path == "-" ? "stdin" : path) {
  gzFile opened = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (opened == nullptr) throw error_at({name_}, tr("cannot read: {0}", std::strerror(errno)));
  gzbuffer(opened, chunk_size / 2);
  read_fresh_ = [file = std::shared_ptr<gzFile_s>(opened, gzclose), name = name_](
                    void* to, size_t count) { return read_gzipped(file.get(), name, to, count); };
}

std::string_view ByteSource::peek(size_t count) {
  if (const size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + read_fresh_(&peeked_[held], count - held));
  }
  return std::string_view(peeked_).substr(0, count);
}

size_t ByteSource::read(void* to, size_t count) {
  const size_t held = peeked_.copy(static_cast<char*>(to), count);
  peeked_.erase(0, held);
  return held + read_fresh_(static_cast<char*>(to) + held, count - held);
}

std::string ByteSource::read_rest(size_t expected_bytes) {
  std::string bytes;
  require_memory(static_cast<double>(expected_bytes));
  bytes.reserve(expected_bytes + chunk_size);
  prefer_huge_pages(bytes.data(), bytes.capacity());
  for (size_t count = chunk_size; count > 0;) {
    const size_t held = bytes.size();
    if (held + chunk_size > bytes.capacity()) require_memory(2 * static_cast<double>(held));
    bytes.resize(held + chunk_size);
    count = read(&bytes[held], chunk_size);
    bytes.resize(held + count);
  }
  return bytes;
}

std::vector<std::string_view> first_lines_of(std::string_view text) {
  constexpr size_t enough = 200;
  const bool may_be_cut = text.size() > chunk_size / 4;
  std::vector<std::string_view> lines;
  while (!text.empty() && lines.size() < enough) {
    const std::string_view line = first_line_of(text);
    text.remove_prefix(line.size());
    if (!trimmed(line).empty() && !(text.empty() && may_be_cut && !lines.empty()))
      lines.push_back(line);
  }
  return lines;
}

LineSource::LineSource(ByteSource& bytes, const std::string& encoding)
    : bytes_(bytes), encoding_(encoding), decoder_(open_decoder(encoding), iconv_close) {
  decode_more();
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
}

bool LineSource::decode_more() {
  text_.erase(0, position_);
  position_ = 0;
  const size_t held = undecoded_.size();
  undecoded_.resize(held + chunk_size);
  const size_t fresh = bytes_.read(&undecoded_[held], chunk_size);
  undecoded_.resize(held + fresh);
  // ASCII needs no decoding, and iconv would double the time of reading.
  if (encoding_ == "UTF-8" && is_ascii(undecoded_) && undecoded_.find('\0') == std::string::npos) {
    text_ += undecoded_;
    undecoded_.clear();
    return fresh > 0;
  }
  char* in = undecoded_.data();
  size_t in_left = held + fresh;

  const size_t decoded = text_.size();
  size_t out_left = 4 * in_left;
  text_.resize(decoded + out_left);
  char* out = &text_[decoded];
  const bool stopped = iconv(decoder_.get(), &in, &in_left, &out, &out_left) == size_t(-1);
  const bool cut_by_chunk = errno == EINVAL && fresh > 0;
  text_.resize(text_.size() - out_left);
  undecoded_ = std::string(in, in_left);

  const size_t zero = text_.find('\0', decoded);
  if ((stopped && !cut_by_chunk) || zero != std::string::npos) {
    const size_t lines_before = std::ranges::count(std::string_view(text_).substr(0, zero), '\n');
    throw error_at({name(), line_ + lines_before + 1},
                   tr("this is not {0} text. If it is a table, name its encoding, as in "
                      "--encoding GBK, windows-1252 or UTF-16",
                      encoding_));
  }
  return fresh > 0;
}

std::string_view LineSource::head() { return std::string_view(text_).substr(position_); }

std::optional<std::string_view> LineSource::peek_filled() {
  for (bool more = true;; more = head().size() < limits::line_mb << 20 && decode_more()) {
    const size_t start = std::min(head().find_first_not_of("\r\n"), head().size());
    const std::string_view line = first_line_of(head().substr(start));
    if (line.ends_with('\n') || line.ends_with('\r')) return line;
    if (!more) return line.empty() ? std::nullopt : std::optional(line);
  }
}

std::optional<std::string_view> LineSource::next() {
  size_t length = 0;
  for (bool more = true;; more = decode_more()) {
    const std::string_view rest = head();
    length += std::strcspn(text_.c_str() + position_ + length, "\r\n");
    if (length > limits::line_mb << 20)
      throw error_at({name(), line_ + 1}, tr("this line is longer than {0} MB", limits::line_mb));
    // The byte after the line end must be here too, to tell CR from CRLF.
    if (more && length + 1 >= rest.size()) continue;
    if (rest.empty()) return std::nullopt;
    const std::string_view line =
        rest.substr(0, length + (rest.substr(length, 2) == "\r\n" ? 2 : 1));
    position_ += line.size();
    ++line_;
    return line;
  }
}

}  // namespace workings
