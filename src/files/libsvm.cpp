#include "files/libsvm.h"

#include <charconv>
#include <cmath>

#include "base/strings.h"

namespace workings {
namespace {

std::string_view without_comment(std::string_view line) {
  return trimmed(line.substr(0, line.find('#')));
}

struct Entry {
  uint32_t index;
  double value;
};

std::optional<Entry> parse_entry(std::string_view token) {
  int32_t index = 0;
  const auto [colon, error] = std::from_chars(token.data(), token.data() + token.size(), index);
  token.remove_prefix(colon - token.data());
  if (error != std::errc{} || index < 0 || !token.starts_with(':')) return std::nullopt;
  const std::optional<double> value = parse_number(token.substr(1));
  if (!value) return std::nullopt;
  return Entry{static_cast<uint32_t>(index), *value};
}

// SVMlight's ranking data has a query ID after the label, which is not a feature.
std::string_view without_query(std::string_view line) {
  if (line.starts_with("qid:")) take_token(line);
  return line;
}

// Rows to predict may come with no label.
bool holds_only_entries(std::string_view line) {
  for (line = without_query(line); !line.empty();) {
    if (!parse_entry(take_token(line))) return false;
  }
  return true;
}

class LibsvmRows final : public RowSource {
 public:
  explicit LibsvmRows(std::unique_ptr<LineSource> lines) : lines_(std::move(lines)) {
    table = {.file = lines_->name(), .format = TableFormat::libsvm};
    table.columns.emplace_back("label", false, Notation{Decimal::point});
  }

  void read(size_t max_rows) override {
    auto& features = table.block.emplace<SparseRows<double>>();
    for (std::optional<std::string_view> whole;
         table.rows < max_rows && (whole = lines_->next());) {
      std::string_view line = without_comment(*whole);
      if (line.empty()) continue;
      const bool labelled = !holds_only_entries(line);
      const std::string_view label = labelled ? take_token(line) : "";
      if (labelled && !std::isfinite(parse_number(label).value_or(NAN))) {
        throw error_at({table.file, lines_->line(), 1},
                       tr("the label {0} is not a number", quote(label)));
      }
      table.columns[0].add(label);
      const size_t column = (labelled ? 1 : 0) + (line.starts_with("qid:") ? 1 : 0);
      add_entries(without_query(line), table.file, lines_->line(), column, features);
      table.add_line(lines_->line(), 2 * features.values.size() / features.rows());
    }
  }

 private:
  std::unique_ptr<LineSource> lines_;
};

}  // namespace

std::string_view take_token(std::string_view& line) {
  size_t length = 0;
  while (length < line.size() && line[length] != ' ' && line[length] != '\t') ++length;
  const std::string_view token = line.substr(0, length);
  line = trimmed(line.substr(length));
  return token;
}

void add_entries(std::string_view line, const std::string& file, size_t line_number, size_t column,
                 SparseRows<double>& features) {
  const auto fault = [&](const Text& message) {
    return error_at({file, line_number, column}, message);
  };
  while (!line.empty()) {
    const std::string_view token = take_token(line);
    const std::optional<Entry> entry = parse_entry(token);
    ++column;
    if (!entry || !std::isfinite(entry->value)) {
      throw fault(tr("expected index:value with a finite value, but found {0}", quote(token)));
    }
    if (features.indices.size() > features.starts.back() &&
        entry->index <= features.indices.back()) {
      throw fault(tr("index {0} follows {1}, but indices must rise along a line", entry->index,
                     features.indices.back()));
    }
    features.indices.push_back(entry->index);
    features.values.push_back(entry->value);
    features.width = std::max<size_t>(features.width, entry->index + 1);
  }
  features.starts.push_back(features.indices.size());
}

bool looks_like_libsvm(std::string_view head) {
  // A row of zeros is a label alone, so the first line may not tell.
  while (!head.empty()) {
    const std::string_view whole = first_line_of(head);
    head.remove_prefix(whole.size());
    std::string_view line = without_comment(whole);
    if (line.empty()) continue;
    if (holds_only_entries(line)) return true;
    if (!parse_number(take_token(line))) return false;
    if (!line.empty()) return line.starts_with("qid:") || parse_entry(take_token(line));
  }
  return false;
}

std::unique_ptr<RowSource> open_libsvm(std::unique_ptr<LineSource> lines) {
  return std::make_unique<LibsvmRows>(std::move(lines));
}

}  // namespace workings
