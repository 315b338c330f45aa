#include "containers/npz.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "containers/zipped.h"
#include "files/arrays.h"

namespace workings {
namespace {

struct NamedArray {
  std::string name;
  ZipFile::Entry entry;
  size_t rows = 0;  // 0 if it cannot be read
  size_t width = 0;
};

std::vector<NamedArray> arrays_in(const ZipFile& zip) {
  std::vector<NamedArray> arrays;
  for (const ZipFile::Entry& entry : files_in(zip)) {
    NamedArray& array =
        arrays.emplace_back(NamedArray{entry.name.substr(0, entry.name.rfind('.')), entry});
    try {
      ByteSource bytes = unzipped(zip, entry);
      const ArrayHeader header = read_array_header(bytes);
      array.rows = header.rows();
      array.width = header.width();
    } catch (
        const Error&) {  // NOLINT(bugprone-empty-catch): it matters only if the array is chosen
    }
  }
  return arrays;
}

std::vector<std::string> names_among(const std::vector<NamedArray>& arrays) {
  std::vector<std::string> names(arrays.size());
  std::ranges::transform(arrays, names.begin(), &NamedArray::name);
  return names;
}

bool is_named_like_labels(const NamedArray& array) {
  const std::vector<std::string> words = split(ascii_lowercase(array.name), '_');
  static constexpr auto usual = name_list("y", "label", "labels", "target", "targets", "classes");
  return std::ranges::find_first_of(words, usual) != words.end();
}

// The letters that two names share at their ends, as x_train and y_train do.
ptrdiff_t shared_letters(const std::string& a, const std::string& b) {
  return (std::ranges::mismatch(a, b).in1 - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

// The labels are an array with as many rows. Failing that, an unreadable array may be meant, and
// opening it will give the reason.
std::optional<NamedArray> labels_for(const NamedArray& values, std::vector<NamedArray> others,
                                     const std::string& file) {
  const auto rank = [&](const NamedArray& own) {
    return std::tuple(own.rows == values.rows, is_named_like_labels(own), own.width == 1,
                      shared_letters(own.name, values.name));
  };
  std::erase_if(others, [&](const NamedArray& own) {
    return own.name == values.name || (own.rows != values.rows && own.rows > 0);
  });
  if (others.empty()) return std::nullopt;
  const auto best = rank(std::ranges::max(others, {}, rank));
  std::erase_if(others, [&](const NamedArray& own) { return rank(own) != best; });
  if (others.size() == 1) return others[0];
  throw error_at({file}, tr("any of {0} may be the labels; --labels names one",
                            quote_list(names_among(others))));
}

}  // namespace

std::unique_ptr<RowSource> open_npz(const ZipFile& zip, ByteSource& bytes,
                                    const ReadOptions& options) {
  const std::vector<NamedArray> arrays = arrays_in(zip);
  const auto size = [](const NamedArray& own) {
    return std::pair(own.rows > 0 && !is_named_like_labels(own), own.rows * own.width);
  };
  const auto values = options.sheet ? std::ranges::find(arrays, *options.sheet, &NamedArray::name)
                                    : std::ranges::max_element(arrays, {}, size);
  if (values == arrays.end()) {
    throw error_at({zip.file()}, tr("there is no array {0}. The arrays are {1}",
                                    quote(*options.sheet), quote_list(names_among(arrays), 20)));
  }
  std::optional<NamedArray> labels;
  if (options.labels.empty()) labels = labels_for(*values, arrays, zip.file());
  if (const auto named = std::ranges::find(arrays, options.labels, &NamedArray::name);
      named != arrays.end())
    labels = *named;
  bytes = unzipped(zip, values->entry);
  std::unique_ptr<RowSource> rows = open_array(
      bytes, options, labels ? std::optional(unzipped(zip, labels->entry)) : std::nullopt);
  if (arrays.size() > (labels ? 2 : 1)) {
    const Text chosen =
        labels ? tr("{0} with the labels {1}", quote(values->name), quote(labels->name))
               : quote(values->name);
    rows->table.notes.emplace_back(
        NoteCode::reading, tr("{0}: read the array {1}; --sheet and --labels pick others of {2}",
                              zip.file(), chosen, quote_list(names_among(arrays))));
  }
  return rows;
}

}  // namespace workings
