#pragma once

#include <stdexcept>
#include <string>

#include "base/text.h"

namespace workings {

// Bad data, a bad model or failed training. The message names the cause and, if any, the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(Text message)
      : std::runtime_error(message.in(Language::en)), message_(std::move(message)) {}
  const Text& message() const { return message_; }

 private:
  Text message_;
};

// An option that is wrong whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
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
  return Error(tr("{0}: {1}", where, message));
}

}  // namespace workings
