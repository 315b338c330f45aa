#pragma once

#include <string>
#include <string_view>

namespace workings {

// The path "-" is standard input.
std::string read_file(const std::string& path);

// Writes beside `path`, then renames: a full disk or a kill leaves the old file whole.
void write_file(const std::string& path, std::string_view content);

// Throws now what write_file would throw after a long computation.
void require_writable(const std::string& path);

// In lower case, with its dot.
std::string extension_of(const std::string& path);

}  // namespace workings
