#include "xlsx/reader.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"
#include "data/dates.h"

namespace workings {
namespace {

// Some programs write "x:row" for "row".
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent.children()) {
    if (local_name(node.name()) == name) found.push_back(node);
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

// XML cannot hold most control codes, so a carriage return is written _x000D_.
std::string unescaped(std::string text) {
  constexpr size_t length = 7;
  for (size_t at = 0; (at = text.find("_x", at)) != std::string::npos && at + length <= text.size();
       ++at) {
    uint16_t code = 0;
    const char* end = &text[at + length - 1];
    if (*end == '_' && std::from_chars(&text[at + 2], end, code, 16).ptr == end && code != 0)
      text.replace(at, length, in_utf8(code));
  }
  return text;
}

// Plain, or in runs of several fonts.
std::string rich_text(pugi::xml_node holder) {
  std::string text = child(holder, "t").child_value();
  for (const pugi::xml_node run : children(holder, "r")) text += child(run, "t").child_value();
  return unescaped(std::move(text));
}

// Whether a number format has a day or a year outside its quotes and brackets.
bool is_date_format(std::string_view code) {
  for (size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == 'd' || c == 'D' || c == 'y' || c == 'Y') return true;
    if (c == '\\' || c == '_' || c == '*') ++at;
    if (c == '"' || c == '[') at = std::min(code.find(c == '[' ? ']' : c, at + 1), code.size());
  }
  return false;
}

// Of the formats that have a number and no code. Those from 27 on are East Asian.
bool is_date_format(unsigned id) {
  return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 ||
         (id >= 50 && id <= 54) || id == 57 || id == 58;
}

// 'My tab'!$A$1:$B$2
std::optional<Area> parse_area(std::string_view text) {
  const size_t bang = text.rfind('!');
  if (bang == std::string_view::npos) return std::nullopt;
  std::string tab(text.substr(0, bang));
  if (tab.size() > 1 && tab.starts_with('\'')) tab = tab.substr(1, tab.size() - 2);
  for (size_t at = 0; (at = tab.find("''", at)) != std::string::npos;) tab.erase(++at, 1);
  const std::vector<std::string> corners = split(text.substr(bang + 1), ':');
  const auto first = Address::parse(corners.front());
  const auto last = Address::parse(corners.back());
  return first && last ? std::optional(Area{tab, *first, *last}) : std::nullopt;
}

}  // namespace

Workbook::Workbook(std::string bytes, const std::string& file) : package_(std::move(bytes), file) {
  std::map<std::string, std::string> parts;  // by id
  const pugi::xml_document links = package_.part("xl/_rels/workbook.xml.rels");
  for (const pugi::xml_node link : children(links.document_element(), "Relationship")) {
    const std::string target = link.attribute("Target").value();
    const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    parts[link.attribute("Id").value()] = part;
    const std::string_view type = link.attribute("Type").value();
    if (type.ends_with("/styles")) read_styles(part);
    if (!type.ends_with("/sharedStrings")) continue;
    const pugi::xml_document strings = package_.part(part);
    for (const pugi::xml_node item : children(strings.document_element(), "si"))
      shared_.push_back(rich_text(item));
  }

  const pugi::xml_document contents = package_.part("xl/workbook.xml");
  const pugi::xml_node root = contents.document_element();
  counts_from_1904_ = child(root, "workbookPr").attribute("date1904").as_bool();
  for (const pugi::xml_node tab : children(child(root, "sheets"), "sheet")) {
    const pugi::xml_attribute id =
        tab.find_attribute([](pugi::xml_attribute own) { return local_name(own.name()) == "id"; });
    const std::string_view state = tab.attribute("state").as_string("visible");
    tabs.push_back({tab.attribute("name").value(), state != "visible", parts[id.value()]});
  }
  for (const pugi::xml_node name : children(child(root, "definedNames"), "definedName")) {
    if (const auto area = parse_area(name.child_value()))
      names[name.attribute("name").value()] = *area;
  }
}

void Workbook::read_styles(const std::string& part) {
  const pugi::xml_document styles = package_.part(part);
  std::map<unsigned, bool> own_formats;
  for (const pugi::xml_node format :
       children(child(styles.document_element(), "numFmts"), "numFmt"))
    own_formats[format.attribute("numFmtId").as_uint()] =
        is_date_format(format.attribute("formatCode").value());
  for (const pugi::xml_node style : children(child(styles.document_element(), "cellXfs"), "xf")) {
    const unsigned id = style.attribute("numFmtId").as_uint();
    shows_date_.push_back(own_formats.contains(id) ? own_formats[id] : is_date_format(id));
  }
}

TabCell Workbook::read_value(pugi::xml_node cell, Address at) const {
  using enum TabCell::Kind;
  const std::string_view type = cell.attribute("t").as_string("n");
  if (type == "inlineStr") return {at, text, rich_text(child(cell, "is"))};
  const pugi::xml_node saved = child(cell, "v");
  const std::string value = saved.child_value();
  if (value.empty()) return {at, child(cell, "f") && type != "str" ? uncomputed : text};
  if (type == "b") return {at, text, value == "0" ? "FALSE" : "TRUE"};
  if (type == "s") {
    if (saved.text().as_ullong() >= shared_.size()) throw package_.fault();
    return {at, text, shared_[saved.text().as_ullong()]};
  }
  const std::optional<double> amount = type == "n" ? parse_number(value) : std::nullopt;
  if (!amount || !std::isfinite(*amount)) return {at, text, unescaped(value)};
  const size_t style = cell.attribute("s").as_ullong();
  if (style >= shows_date_.size() || !shows_date_[style]) return {at, number, spell(*amount)};
  const double day_of_1970 = counts_from_1904_ ? 24'107 : 25'569;
  return {at, text, spell_date(*amount - day_of_1970)};
}

std::vector<TabCell> Workbook::cells_of(const Tab& tab) {
  const pugi::xml_document document = package_.part(tab.part);
  std::vector<TabCell> cells;
  // A row or a cell that does not give its place follows the one before.
  size_t number = 0;
  for (const pugi::xml_node row :
       children(child(document.document_element(), "sheetData"), "row")) {
    number = row.attribute("r").as_uint(static_cast<unsigned>(number + 1));
    Address at{number - 1, 0};
    for (const pugi::xml_node node : children(row, "c")) {
      at = Address::parse(node.attribute("r").value()).value_or(at);
      TabCell cell = read_value(node, at);
      ++at.col;
      package_.use_room(cell.text.size());  // a long shared text may be in every cell
      if (!cell.text.empty() || cell.kind == TabCell::Kind::uncomputed)
        cells.push_back(std::move(cell));
    }
  }
  std::ranges::stable_sort(cells, {}, &TabCell::at);
  return cells;
}

}  // namespace workings
