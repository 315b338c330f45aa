#include "libsvm/ranges.h"

#include <fmt/core.h>

#include <cmath>

#include "base/error.h"
#include "base/strings.h"
#include "files/libsvm.h"

namespace workings::cli::libsvm {
namespace {

class RangeFile {
 public:
  explicit RangeFile(const std::string& path) : bytes_(path), lines_(bytes_, "UTF-8") { advance(); }

  bool ended() const { return line_.empty(); }

  bool take_heading(std::string_view name) {
    if (line_ != name) return false;
    advance();
    return true;
  }

  uint32_t take_index() {
    const std::string_view word = take_token(line_);
    const double index = parse_number(word).value_or(-1);
    if (index >= 0 && index <= INT32_MAX && index == std::floor(index))
      return static_cast<uint32_t>(index);
    throw fault(tr("expected an index, but found {0}", quote(word)));
  }

  // It ends the line.
  Interval take_interval() {
    const std::string_view words = line_;
    const double low = parse_number(take_token(line_)).value_or(NAN);
    const double high = parse_number(line_).value_or(NAN);
    if (!std::isfinite(low) || !std::isfinite(high)) {
      throw fault(tr("expected a lower and an upper limit, but found {0}", quote(words)));
    }
    advance();
    return {low, high};
  }

  Error fault(const Text& message) const {
    return error_at({lines_.name(), lines_.line()}, message);
  }

 private:
  void advance() {
    line_ = {};
    while (const auto line = lines_.next()) {
      line_ = trimmed(*line);
      if (!line_.empty()) return;
    }
  }

  ByteSource bytes_;
  LineSource lines_;
  std::string_view line_;
};

std::string format_interval(Interval interval) {
  return fmt::format("{:.17g} {:.17g}\n", interval.low, interval.high);
}

}  // namespace

Ranges read_ranges(const std::string& path) {
  RangeFile file(path);
  Ranges ranges;
  if (file.take_heading("y")) ranges.label = LabelRange{file.take_interval(), file.take_interval()};
  if (!file.take_heading("x")) {
    throw file.fault(tr("expected the line x of a range file, as svm-scale -s writes it"));
  }
  ranges.to = file.take_interval();
  while (!file.ended()) {
    const uint32_t index = file.take_index();
    const Interval from = file.take_interval();
    if (from.low != from.high) ranges.from[index] = from;
  }
  return ranges;
}

std::string format_ranges(const Ranges& ranges) {
  std::string text;
  if (ranges.label)
    text = "y\n" + format_interval(ranges.label->to) + format_interval(ranges.label->from);
  text += "x\n" + format_interval(ranges.to);
  for (const auto& [index, from] : ranges.from) {
    if (index > 0) text += fmt::format("{} {}", index, format_interval(from));
  }
  return text;
}

}  // namespace workings::cli::libsvm
