#include "families/option_values.h"

#include <cmath>
#include <limits>

#include "base/strings.h"
#include "files/records.h"

namespace workings {
namespace {

// "28x28"
std::vector<size_t> parse_sizes(const std::string& text) {
  constexpr uint64_t widest = 1'000'000;
  std::vector<size_t> sizes;
  for (const std::string& part : split(text, 'x')) {
    parse_value(std::string(trimmed(part)), sizes.emplace_back());
    if (sizes.back() == 0 || sizes.back() > widest)
      throw UsageError(tr("a width must be from 1 to {0}", widest));
  }
  return sizes;
}

}  // namespace

void parse_value(const std::string& text, bool& flag) {
  if (text != "true" && text != "false")
    throw UsageError(tr("{0} is not one of {1}", quote(text), "true, false"));
  flag = text == "true";
}
OptionText format_value(bool flag) { return flag ? OptionText("true") : std::nullopt; }

void parse_value(const std::string& text, double& number) {
  number = parse_number(text).value_or(-1);
  if (!(number >= 0 && number <= std::numeric_limits<float>::max())) {
    throw UsageError(tr("{0} is not a number, 0 or more", quote(text)));
  }
}
OptionText format_value(double number) { return format_number(number); }

void parse_value(const std::string& text, std::string& word) { word = text; }
OptionText format_value(const std::string& word) { return word; }

// As a line of CSV, so that a name with a comma can be quoted.
void parse_value(const std::string& text, std::vector<std::string>& words) {
  RecordParser parser(',');
  parser.feed(text);
  words.assign(parser.fields().begin(),
               parser.fields().begin() + static_cast<ptrdiff_t>(extent_of(parser.fields())));
  if (parser.inside_quotes()) throw UsageError(tr("a quote opens here and is never closed"));
}
OptionText format_value(const std::vector<std::string>& words) {
  if (words.empty()) return std::nullopt;
  std::vector<std::string> fields = words;
  for (std::string& field : fields) field = csv_field(field);
  return join(fields, ",");
}

void parse_value(const std::string& text, MissingWords& missing) {
  parse_value(text, missing.words);
}
OptionText format_value(const MissingWords& missing) {
  return format_value(missing.words).value_or("");
}

void parse_value(const std::string& text, std::vector<size_t>& widths) {
  constexpr size_t max_layers = 1000;
  widths.clear();
  if (text == "0") return;
  for (const std::string& part : split(text, ',')) {
    const std::vector<size_t> sizes = parse_sizes(part);
    if (sizes.size() > 2) throw UsageError(tr("{0} is not a whole number, 0 or more", quote(part)));
    widths.insert(widths.end(), sizes.size() == 2 ? sizes[1] : 1, sizes[0]);
    if (widths.size() > max_layers)
      throw UsageError(tr("there may be at most {0} layers", max_layers));
  }
}
OptionText format_value(const std::vector<size_t>& widths) {
  std::string text;
  for (const size_t width : widths) text += (text.empty() ? "" : ",") + std::to_string(width);
  return text.empty() ? "0" : text;
}

void parse_value(const std::string& text, std::vector<double>& numbers) {
  numbers.clear();
  for (const std::string& part : split(text, ',')) parse_value(part, numbers.emplace_back());
}
OptionText format_value(const std::vector<double>& numbers) {
  std::vector<std::string> words;
  for (const double number : numbers) words.push_back(format_number(number));
  return format_value(words);
}

void parse_value(const std::string& text, ImageShape& image) {
  const std::vector<size_t> sizes = parse_sizes(text);
  if (sizes.size() != 2 && sizes.size() != 3)
    throw UsageError(tr("write it like 28x28, or 32x32x3 for colour"));
  image = {sizes[0], sizes[1], sizes.size() == 3 ? sizes[2] : 1};
}
OptionText format_value(ImageShape image) {
  const std::string flat = std::to_string(image.height) + "x" + std::to_string(image.width);
  return image.channels == 1 ? flat : flat + "x" + std::to_string(image.channels);
}

void parse_value(const std::string& text, Signed& number) {
  number.value = parse_number(text).value_or(NAN);
  if (!std::isfinite(number.value)) throw UsageError(tr("expected a number"));
}
OptionText format_value(Signed number) { return format_number(number.value); }

void parse_value(const std::string& text, Delimiter& delimiter) {
  if (text == "spaces") return void(delimiter = {' ', true});
  const bool tab = text == "tab" || text == "\\t";
  if (!tab && (text.size() != 1 || !can_delimit(text[0]))) {
    throw UsageError(tr("give one character, or the word tab or spaces"));
  }
  delimiter = {tab ? '\t' : text[0]};
}
OptionText format_value(Delimiter delimiter) {
  if (delimiter.is_any_run_of_blanks) return "spaces";
  return delimiter.character == '\t' ? "tab" : std::string(1, delimiter.character);
}

}  // namespace workings
