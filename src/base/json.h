#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace workings {

using Json = nlohmann::ordered_json;

// A syntax error names its line and column in `file`.
Json parse_json(std::string_view text, const std::string& file);

// On one line.
std::string compact_json(const Json& json);
// Indented, with each innermost list or object on one line.
std::string readable_json(const Json& json);

// Reads a document that a person may have typed. A value of the wrong kind is an Error that gives
// the way to it, such as "layers[2].weights[1]", counting from 1. Borrows the document.
class JsonReader {
 public:
  JsonReader(const Json& json, std::string file, std::string path = "")
      : json_(&json), file_(std::move(file)), path_(std::move(path)) {}

  JsonReader operator[](const std::string& key) const;
  std::optional<JsonReader> find(const std::string& key) const;
  std::vector<std::string> keys() const;
  // A misspelt key must not pass for an absent one.
  void allow_only(const std::vector<std::string_view>& known) const;

  std::vector<JsonReader> items() const;
  bool is_object() const;
  bool is_list() const;
  bool is_text() const;
  std::string text() const;
  std::vector<std::string> texts() const;
  double number() const;
  std::vector<double> numbers() const;
  size_t count() const;  // a whole number, 0 or more
  bool flag() const;
  template <NamedEnum Enum>
  Enum choice() const {
    if (const auto value = from_name<Enum>(text())) return *value;
    throw fault(tr("{0} is not one of {1}", quote(text()), all_names<Enum>()));
  }

  Error fault(const Text& message) const;

 private:
  const Json* json_;
  std::string file_;
  std::string path_;
};

}  // namespace workings
