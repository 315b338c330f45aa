// svm-scale
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "base/files.h"
#include "libsvm/data.h"
#include "libsvm/ranges.h"
#include "libsvm/tools.h"

namespace workings::cli::libsvm {
namespace {

constexpr size_t chunk_bytes = 1 << 16;

struct ScaleFlags {
  Interval to{-1, 1};
  std::optional<Interval> labels_to;
  std::optional<std::string> save;
  std::optional<std::string> restore;
  std::string data;
};

// Debian's svm-scale rounds its limits to float, and that shows in the last digits.
double read_limit(Flags& flags) {
  const double limit = flags.number();
  return std::abs(limit) <= std::numeric_limits<float>::max() ? static_cast<float>(limit) : limit;
}

ScaleFlags read_flags(Flags& flags) {
  ScaleFlags given;
  while (const auto flag = flags.next()) {
    if (flag == "-l") {
      given.to.low = read_limit(flags);
    } else if (flag == "-u") {
      given.to.high = read_limit(flags);
    } else if (flag == "-y") {
      given.labels_to = Interval{read_limit(flags), read_limit(flags)};
    } else if (flag == "-s") {
      given.save = flags.text();
    } else if (flag == "-r") {
      given.restore = flags.text();
    } else {
      throw flags.unknown();
    }
  }
  for (const Interval to : {given.to, given.labels_to.value_or(given.to)}) {
    if (to.low >= to.high) throw Error(tr("a lower limit must be below its upper limit"));
  }
  if (given.save && given.restore) throw Error(tr("-s cannot go with -r"));
  given.data = flags.files(1, 1)[0];
  return given;
}

struct Seen {
  Interval range{HUGE_VAL, -HUGE_VAL};
  size_t count = 0;

  void add(double value) {
    range = {std::min(value, range.low), std::max(value, range.high)};
    ++count;
  }
};

Ranges measure(const Table& table, const ScaleFlags& given) {
  const auto& rows = std::get<SparseRows<double>>(table.block);
  std::unordered_map<uint32_t, Seen> features;
  for (size_t e = 0; e < rows.values.size(); ++e) features[rows.indices[e]].add(rows.values[e]);
  Ranges ranges{.to = given.to};
  for (auto& [index, seen] : features) {
    // What a row leaves out is 0. LIBSVM counts from 1, and takes index 0 only where it is written.
    if (index > 0 && seen.count < table.rows) seen.add(0);
    if (seen.range.low != seen.range.high) ranges.from[index] = seen.range;
  }
  if (given.labels_to) {
    Seen labels;
    for (size_t row = 0; row < table.rows; ++row) labels.add(table.columns[0].number(row));
    ranges.label = {*given.labels_to, labels.range};
  }
  return ranges;
}

// What a range file cannot hold, or does not, comes from the data.
Ranges restore(const std::string& path, const Ranges& measured, Notes& notes) {
  Ranges ranges = read_ranges(path);
  if (!ranges.label) ranges.label = measured.label;
  std::vector<Text> dropped;
  for (const auto& [index, from] : measured.from) {
    if (index == 0) ranges.from.emplace(index, from);
    if (!ranges.from.contains(index)) dropped.emplace_back(index);
  }
  if (!dropped.empty()) {
    notes.emplace_back(NoteCode::output,
                       tr("{0} has no range for these indices, so they are left out: {1}", path,
                          list_of(dropped)));
  }
  return ranges;
}

// In LIBSVM's order of operations, for the same last digit.
double rescale(double value, Interval from, Interval to) {
  if (value == from.low) return to.low;
  if (value == from.high) return to.high;
  return to.low + (to.high - to.low) * (value - from.low) / (from.high - from.low);
}

// Gives the number of values printed.
size_t print_rows(const Table& table, const Ranges& ranges, Console& console) {
  const auto& rows = std::get<SparseRows<double>>(table.block);
  // The features whose zeros move, and so appear in every row. Sparse data with -l 0 has none.
  std::vector<std::pair<uint32_t, double>> zeros;
  for (const auto& [index, from] : ranges.from) {
    const double zero = rescale(0, from, ranges.to);
    if (index > 0 && zero != 0) zeros.emplace_back(index, zero);
  }
  std::string text;
  size_t printed = 0;
  const auto add = [&](uint32_t index, double value) {
    if (value == 0) return;
    fmt::format_to(std::back_inserter(text), "{}:{:g} ", index, value);
    ++printed;
  };
  for (size_t row = 0; row < table.rows; ++row) {
    double label = table.columns[0].number(row);
    if (ranges.label) label = rescale(label, ranges.label->from, ranges.label->to);
    text += fmt::format("{:.17g} ", label);
    auto zero = zeros.begin();
    for (size_t e = rows.starts[row]; e < rows.starts[row + 1]; ++e) {
      const uint32_t index = rows.indices[e];
      for (; zero != zeros.end() && zero->first <= index; ++zero) {
        if (zero->first < index) add(zero->first, zero->second);
      }
      const auto from = ranges.from.find(index);
      if (from != ranges.from.end()) add(index, rescale(rows.values[e], from->second, ranges.to));
    }
    for (; zero != zeros.end(); ++zero) add(zero->first, zero->second);
    text += '\n';
    if (text.size() >= chunk_bytes) console.print(std::exchange(text, {}));
  }
  console.print(text);
  return printed;
}

void run_svm_scale(Flags& flags, Console& console) {
  const ScaleFlags given = read_flags(flags);
  if (given.save) require_output(*given.save, {given.data});
  const Table table = read_labelled(given.data);
  Ranges ranges = measure(table, given);
  if (ranges.from.contains(0)) {
    console.notes.emplace_back(
        NoteCode::output, tr("indices should start from 1: a range file does not keep index 0"));
  }
  if (given.restore) ranges = restore(*given.restore, ranges, console.notes);
  if (given.save) write_file(*given.save, format_ranges(ranges));
  const size_t before = std::get<SparseRows<double>>(table.block).values.size();
  if (const size_t after = print_rows(table, ranges, console); after > before) {
    console.notes.emplace_back(NoteCode::output,
                               tr("scaling turned {0:non-zero|non-zeros} into {1}. If no value is "
                                  "negative, -l 0 keeps sparse data sparse",
                                  before, after));
  }
}

}  // namespace

Tool scale_tool() {
  return {"svm-scale", tr("Scale a LIBSVM data file, with LIBSVM's arguments"),
          tr("Usage: svm-scale [flags] DATA\n"
             "  -l LOWER     What each feature's least value becomes (default: -1)\n"
             "  -u UPPER     What its greatest becomes (default: 1)\n"
             "  -y LOW HIGH  Scale the labels too\n"
             "  -s FILE      Save the ranges\n"
             "  -r FILE      Use saved ranges\n"
             "  --lang en|zh\n"),
          run_svm_scale};
}

}  // namespace workings::cli::libsvm
