#include "files/other_formats.h"

#include "base/error.h"

namespace workings {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view format;
  std::string_view bytes;
  size_t offset = 0;
};

constexpr Signature table_signatures[] = {{"Parquet", "PAR1\x15"},
                                          {"Arrow", "ARROW1\0\0"sv},
                                          {"Feather", "FEA1\0"sv},
                                          {"Avro", "Obj\x01"},
                                          {"SQLite", "SQLite format 3\0"sv},
                                          {"Access", "Standard Jet DB", 4},
                                          {"Access", "Standard ACE DB", 4},
                                          {"DuckDB", "DUCK\x40\0"sv, 8},
                                          {"HDF5", "\x89HDF\r\n"},
                                          {"NetCDF", "CDF\x01"},
                                          {"MATLAB", "MATLAB 5.0 MAT-file"},
                                          {"MATLAB", "MATLAB 7.3 MAT-file"},
                                          {"Python pickle", "\x80\x04\x95"},
                                          {"Python pickle", "\x80\x05\x95"},
                                          {"RDS", "X\n\0\0\0"sv},
                                          {"RData", "RDX2\nX\n"},
                                          {"RData", "RDX3\nX\n"},
                                          {"SPSS", "$FL2@(#)"},
                                          {"SPSS", "$FL3@(#)"},
                                          {"Stata", "<stata_dta>"},
                                          {"SAS", "\xC2\xEA\x81\x60", 12},
                                          {"SAS XPORT", "HEADER RECORD*******"},
                                          {"PDF", "%PDF-1."},
                                          {"PNG", "\x89PNG\r\n"},
                                          {"JPEG", "\xFF\xD8\xFF"}};

constexpr Signature archive_signatures[] = {
    {"bzip2", "1AY&SY", 4},   {"xz", "\xFD\x37zXZ"},   {"Zstandard", "\x28\xB5\x2F\xFD"},
    {"7-Zip", "7z\xBC\xAF"},  {"RAR", "Rar!\x1A\x07"}, {"compress (.Z)", "\x1F\x9D"},
    {"tar", "\0ustar"sv, 256}};

}  // namespace

void refuse_other_formats(ByteSource& bytes) {
  const std::string_view start = bytes.peek(512);
  const auto is_found = [&](const Signature& own) {
    return own.offset < start.size() && start.substr(own.offset).starts_with(own.bytes);
  };
  for (const Signature& signature : table_signatures) {
    if (!is_found(signature)) continue;
    throw error_at({bytes.name()},
                   tr("this file's format is {0}, which cannot be read; export its table as CSV",
                      std::string(signature.format)));
  }
  for (const Signature& signature : archive_signatures) {
    if (!is_found(signature)) continue;
    throw error_at({bytes.name()}, tr("this file is packed with {0}; unpack it first",
                                      std::string(signature.format)));
  }
}

}  // namespace workings
