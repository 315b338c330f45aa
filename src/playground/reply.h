#pragma once

#include <nlohmann/json.hpp>

#include "base/json.h"

namespace workings {

// What the engine tells the page. web/playground/types.d.ts describes each kind of reply.
struct Reply {
  Json json = Json::object();
  std::string bytes;  // pictures and files, which would be slow to pass as JSON

  // Appends to the bytes, and returns the place as [start, end].
  Json attach(std::string_view more) {
    bytes += more;
    return {bytes.size() - more.size(), bytes.size()};
  }
};

}  // namespace workings
