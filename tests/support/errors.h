#pragma once

#include <string>

#include "base/error.h"

namespace workings::test {

// The message of the error that `work` throws.
template <class Kind = Error, class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Kind& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace workings::test
