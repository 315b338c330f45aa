#include "base/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace workings {
namespace {

constexpr int deepest_nesting = 64;

void write_readable(const Json& json, const std::string& indent, std::string& out) {
  if (!json.is_structured()) {
    out += compact_json(json);
    return;
  }
  const bool one_line = std::ranges::none_of(json, &Json::is_structured);
  const std::string inner = indent + "  ";
  out += json.is_array() ? '[' : '{';
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (item != json.begin()) out += one_line ? ", " : ",";
    if (!one_line) out += '\n' + inner;
    if (json.is_object()) out += compact_json(item.key()) + ": ";
    write_readable(*item, inner, out);
  }
  if (!one_line) out += '\n' + indent;
  out += json.is_array() ? ']' : '}';
}

}  // namespace

Json parse_json(std::string_view text, const std::string& file) {
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > deepest_nesting) throw error_at({file}, tr("the JSON is nested too deeply"));
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte - 1);
    const size_t line = std::ranges::count(before, '\n') + 1;
    throw error_at({file, line, before.size() - before.rfind('\n')}, tr("this is not valid JSON"));
  } catch (const Json::out_of_range&) {
    throw error_at({file}, tr("this number is too large for the model"));
  }
}

std::string compact_json(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string readable_json(const Json& json) {
  std::string out;
  write_readable(json, "", out);
  return out + '\n';
}

Error JsonReader::fault(const Text& message) const {
  return error_at({file_}, path_.empty() ? message : tr("{0}: {1}", path_, message));
}

std::vector<std::string> JsonReader::keys() const {
  if (!json_->is_object()) throw fault(tr("expected an object"));
  std::vector<std::string> all;
  for (const auto& item : json_->items()) all.push_back(item.key());
  return all;
}

std::optional<JsonReader> JsonReader::find(const std::string& key) const {
  if (!json_->is_object()) throw fault(tr("expected an object"));
  const auto found = json_->find(key);
  if (found == json_->end()) return std::nullopt;
  return JsonReader(*found, file_, path_.empty() ? key : path_ + "." + key);
}

JsonReader JsonReader::operator[](const std::string& key) const {
  if (auto found = find(key)) return *found;
  throw fault(tr("{0} is missing", quote(key)));
}

void JsonReader::allow_only(const std::vector<std::string_view>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::count(known, key) > 0) continue;
    throw fault(tr("{0} is not one of {1}", quote(key), list_of({known.begin(), known.end()}, 20)));
  }
}

std::vector<JsonReader> JsonReader::items() const {
  if (!json_->is_array()) throw fault(tr("expected a list"));
  std::vector<JsonReader> all;
  for (const Json& item : *json_) {
    all.emplace_back(item, file_, path_ + "[" + std::to_string(all.size() + 1) + "]");
  }
  return all;
}

bool JsonReader::is_object() const { return json_->is_object(); }
bool JsonReader::is_list() const { return json_->is_array(); }
bool JsonReader::is_text() const { return json_->is_string(); }

std::string JsonReader::text() const {
  if (!is_text()) throw fault(tr("expected text in quotes"));
  return json_->get<std::string>();
}

std::vector<std::string> JsonReader::texts() const {
  std::vector<std::string> all;
  for (const JsonReader& item : items()) all.push_back(item.text());
  return all;
}

double JsonReader::number() const {
  if (!json_->is_number()) throw fault(tr("expected a number"));
  return json_->get<double>();
}

std::vector<double> JsonReader::numbers() const {
  if (!json_->is_array() || !std::ranges::all_of(*json_, &Json::is_number)) {
    throw fault(tr("expected a list of numbers"));
  }
  return json_->get<std::vector<double>>();
}

size_t JsonReader::count() const {
  if (!json_->is_number_unsigned()) throw fault(tr("expected a whole number"));
  return json_->get<size_t>();
}

bool JsonReader::flag() const {
  if (!json_->is_boolean()) throw fault(tr("expected true or false"));
  return json_->get<bool>();
}

}  // namespace workings
