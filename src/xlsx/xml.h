#pragma once

#include <vector>

#include "base/error.h"
#include "files/source.h"

struct XML_ParserStruct;

namespace workings {

// The start or the end of an element. Names have no prefix, since some programs write x:row for
// row.
struct XmlTag {
  bool opens = false;
  std::string_view name;
  // For a start tag, each attribute's name and value, each followed by a zero byte. For an end tag,
  // the text since the previous tag.
  std::string_view content;

  bool starts(std::string_view element) const { return opens && name == element; }
  bool ends(std::string_view element) const { return !opens && name == element; }
  // An attribute's value; empty if there is none.
  std::string_view operator[](std::string_view attribute) const;
};

// Reads an XML document tag by tag, holding only a little of it at a time.
class XmlReader {
 public:
  // It throws `damaged` at bad syntax.
  XmlReader(ByteReader bytes, Error damaged);
  XmlReader(const XmlReader&) = delete;
  XmlReader& operator=(const XmlReader&) = delete;

  // The tag's views are valid until the next call.
  std::optional<XmlTag> next();

 private:
  struct Mark {
    bool opens;
    size_t name_end;
    size_t end;
  };

  void keep(bool opens, const char* name, const char** attributes);
  void parse_more();

  ByteReader bytes_;
  Error damaged_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  std::string text_;
  std::string tags_;  // of the latest chunk, cut up by `marks_`
  std::vector<Mark> marks_;
  size_t next_ = 0;
  bool has_more_ = true;
};

}  // namespace workings
