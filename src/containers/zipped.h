#pragma once

#include "xlsx/zip_file.h"

// The data files in a zip file.
namespace workings {

// Leaves out folders, and the files that macOS adds.
std::vector<ZipFile::Entry> files_in(const ZipFile& zip);

ByteSource unzipped(const ZipFile& zip, const ZipFile::Entry& entry);

}  // namespace workings
