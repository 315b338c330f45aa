#pragma once

#include <stdexcept>
#include <string>

#include "base/text.h"

namespace workings {

enum class ErrorCode {
  usage,   // an option is wrong, whatever the data
  input,   // a file or an array is wrong, and the message says where
  failure  // the work could not be done
};

// The message names the cause and, if there is one, the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(Text message, ErrorCode code = ErrorCode::failure)
      : std::runtime_error(message.in(Language::en)), message_(std::move(message)), code_(code) {}
  const Text& message() const { return message_; }
  ErrorCode code() const { return code_; }

 private:
  Text message_;
  ErrorCode code_;
};

class UsageError : public Error {
 public:
  explicit UsageError(Text message) : Error(std::move(message), ErrorCode::usage) {}
};

inline void require_usage(bool holds, const Text& message) {
  if (!holds) throw UsageError(message);
}

// A place in a file. Lines and columns count from 1; 0 leaves one out.
struct Place {
  std::string file;
  size_t line = 0;
  size_t column = 0;
};

inline Error error_at(const Place& place, const Text& message) {
  Text where = place.file;
  if (place.line > 0) where = tr("{0}, line {1}", where, place.line);
  if (place.column > 0) where = tr("{0}, column {1}", where, place.column);
  return Error(tr("{0}: {1}", where, message), ErrorCode::input);
}

}  // namespace workings
