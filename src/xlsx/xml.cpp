#include "xlsx/xml.h"

#include <expat.h>

namespace workings {
namespace {

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (std::string_view rest = content; opens && !rest.empty();) {
    const std::string_view key = rest.data();
    const std::string_view value = rest.data() + key.size() + 1;
    if (key == attribute) return value;
    rest.remove_prefix(key.size() + value.size() + 2);
  }
  return "";
}

XmlReader::XmlReader(ByteReader bytes, Error damaged)
    : bytes_(std::move(bytes)),
      damaged_(std::move(damaged)),
      parser_(XML_ParserCreate(nullptr), XML_ParserFree) {
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(
      parser_.get(),
      [](void* self, const char* name, const char** attributes) {
        static_cast<XmlReader*>(self)->keep(true, name, attributes);
      },
      [](void* self, const char* name) {
        static_cast<XmlReader*>(self)->keep(false, name, nullptr);
      });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    static_cast<XmlReader*>(self)->text_.append(text, size);
  });
}

void XmlReader::keep(bool opens, const char* name, const char** attributes) {
  const size_t name_end = tags_.append(local_name(name)).size();
  for (; opens && *attributes != nullptr; attributes += 2) {
    tags_.append(local_name(attributes[0])) += '\0';
    tags_.append(attributes[1]) += '\0';
  }
  if (!opens) tags_ += text_;
  text_.clear();
  marks_.push_back({opens, name_end, tags_.size()});
}

void XmlReader::parse_more() {
  constexpr int chunk = 1 << 16;
  tags_.clear();
  marks_.clear();
  next_ = 0;
  void* buffer = XML_GetBuffer(parser_.get(), chunk);
  if (buffer == nullptr) throw damaged_;
  const auto size = static_cast<int>(bytes_(buffer, chunk));
  has_more_ = size > 0;
  if (XML_ParseBuffer(parser_.get(), size, has_more_ ? 0 : 1) != XML_STATUS_OK) throw damaged_;
}

std::optional<XmlTag> XmlReader::next() {
  while (next_ == marks_.size() && has_more_) parse_more();
  if (next_ == marks_.size()) return std::nullopt;
  const char* tags = tags_.data();
  const size_t begin = next_ == 0 ? 0 : marks_[next_ - 1].end;
  const auto [opens, name_end, end] = marks_[next_++];
  return XmlTag{opens, {tags + begin, tags + name_end}, {tags + name_end, tags + end}};
}

}  // namespace workings
