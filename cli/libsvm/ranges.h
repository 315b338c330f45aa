#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

// What svm-scale learns from one file and applies to another, and the file that holds it.
namespace workings::cli::libsvm {

struct Interval {
  double low = 0;
  double high = 0;
};

struct LabelRange {
  Interval to;
  Interval from;
};

struct Ranges {
  std::optional<LabelRange> label;
  Interval to{-1, 1};
  std::map<uint32_t, Interval> from;  // by index; a constant feature has none
};

Ranges read_ranges(const std::string& path);
std::string format_ranges(const Ranges& ranges);

}  // namespace workings::cli::libsvm
