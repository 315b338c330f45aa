#pragma once

#include <map>

#include "base/text.h"

namespace workings {

// The words of the playground's page, by the keys that its scripts use.
std::map<std::string, Text> playground_words();

}  // namespace workings
