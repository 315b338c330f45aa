#include "xlsx/reader.h"

#include <algorithm>
#include <charconv>

#include "base/memory.h"
#include "base/strings.h"
#include "table/units.h"

namespace workings {
namespace {

size_t whole_number(std::string_view text, size_t otherwise = 0) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

bool is_true(std::string_view text) { return text == "1" || ascii_lowercase(text) == "true"; }

// XML cannot hold most control codes, so a carriage return is written _x000D_. Some programs write
// an emoji so too, as its two halves in UTF-16.
std::string unescaped(std::string_view text) {
  constexpr size_t length = 7;
  std::string plain;
  while (!text.empty()) {
    std::u16string units;
    for (uint16_t code = 0;
         text.size() >= length && text.starts_with("_x") && text[length - 1] == '_' &&
         std::from_chars(&text[2], &text[length - 1], code, 16).ptr == &text[length - 1] &&
         code != 0;
         text.remove_prefix(length))
      units += static_cast<char16_t>(code);
    const size_t run = units.empty() ? std::min(text.find("_x", 1), text.size()) : 0;
    plain.append(in_utf8(units)).append(text.substr(0, run));
    text.remove_prefix(run);
  }
  return plain;
}

// The text up to the end of the element `holder`. Rich-text runs are joined, and phonetic guides
// (furigana) are left out.
std::string rich_text(XmlReader& xml, std::string_view holder) {
  std::string text;
  bool is_phonetic = false;
  for (std::optional<XmlTag> tag; (tag = xml.next()) && !tag->ends(holder);) {
    if (tag->name == "rPh") is_phonetic = tag->opens;
    if (tag->ends("t") && !is_phonetic) text += tag->content;
  }
  return unescaped(text);
}

// $A$1:$B$2
std::optional<Area> parse_corners(std::string_view text, const std::string& tab = "") {
  const auto first = Address::parse(text.substr(0, text.find(':')));
  const auto last = Address::parse(text.substr(text.rfind(':') + 1));
  return first && last ? std::optional(Area{tab, *first, *last}) : std::nullopt;
}

// 'My tab'!$A$1:$B$2
std::optional<Area> parse_area(std::string_view text) {
  const size_t bang = text.rfind('!');
  if (bang == std::string_view::npos) return std::nullopt;
  std::string tab(text.substr(0, bang));
  if (tab.size() > 1 && tab.starts_with('\'')) tab = tab.substr(1, tab.size() - 2);
  for (size_t at = 0; (at = tab.find("''", at)) != std::string::npos;) tab.erase(++at, 1);
  return parse_corners(text.substr(bang + 1), tab);
}

ZipFile zip_of(std::string bytes, const std::string& file) {
  std::optional<ZipFile> zip = ZipFile::of(std::move(bytes), file);
  if (!zip) throw damaged_workbook(file);
  return *zip;
}

}  // namespace

class Workbook::XmlCells final : public CellSource {
 public:
  XmlCells(Workbook& book, const std::string& part) : book_(book), xml_(book.package_.part(part)) {}

  // A row or a cell that does not give its place follows the one before.
  std::optional<TabCell> next() override {
    while (const auto tag = xml_.next()) {
      if (tag->starts("row")) {
        row_number_ = whole_number((*tag)["r"], row_number_ + 1);
        at_ = {row_number_ - 1, 0};
      } else if (tag->starts("c")) {
        at_ = Address::parse((*tag)["r"]).value_or(at_);
        TabCell cell = read_cell_element(std::string((*tag)["t"]), whole_number((*tag)["s"]));
        ++at_.col;
        if (!cell.text.empty() || cell.kind == TabCell::Kind::uncomputed) return cell;
      } else if (tag->starts("mergeCell")) {
        if (const auto area = parse_corners((*tag)["ref"])) merged.push_back(*area);
      }
    }
    return std::nullopt;
  }

 private:
  TabCell read_cell_element(std::string_view type, size_t style) {
    TabCell cell{at_};
    bool is_formula = false;
    for (std::optional<XmlTag> tag; (tag = xml_.next()) && !tag->ends("c");) {
      is_formula |= tag->starts("f");
      if (tag->ends("v") && !tag->content.empty()) cell = value_of(tag->content, type, style);
      if (tag->starts("is")) cell.text = rich_text(xml_, "is");
    }
    cell.is_formula = is_formula;
    if (is_formula && cell.text.empty() && type != "str" && type != "s" && type != "inlineStr")
      cell.kind = TabCell::Kind::uncomputed;
    return cell;
  }

  TabCell value_of(std::string_view value, std::string_view type, size_t style) {
    using enum TabCell::Kind;
    if (type == "b") return {at_, text, is_true(trimmed(value)) ? "TRUE" : "FALSE"};
    if (type == "e" && read_cell(value).kind == CellKind::word) return {at_, text, "#N/A"};
    if (type == "s") {
      const size_t index = whole_number(trimmed(value), SIZE_MAX);
      if (index >= book_.shared_.size()) throw book_.package_.fault();
      // A long shared text may be in every cell. A table's cells are read twice.
      book_.package_.count_unpacked(book_.shared_[index].size() / 2);
      return {at_, text, book_.shared_[index]};
    }
    const std::optional<double> number_value = type.empty() || type == "n"
                                                   ? parse_number(trimmed(value))
                                               : type == "d" ? parse_time(value)
                                                             : std::nullopt;
    if (!number_value || !std::isfinite(*number_value)) return {at_, text, unescaped(value)};
    return book_.formats_.cell_for(*number_value, style, at_);
  }

  Workbook& book_;
  XmlReader xml_;
  size_t row_number_ = 0;
  Address at_;
};

Workbook::Workbook(std::string bytes, const std::string& file)
    : Workbook(zip_of(std::move(bytes), file)) {}

Workbook::Workbook(ZipFile zip) : package_(std::move(zip)) {
  std::string contents;
  for (const auto& [id, type, part] : package_.links_of("")) {
    if (type.ends_with("/officeDocument")) contents = part;
  }
  const std::vector<Package::Link> links = package_.links_of(contents);
  for (const auto& [id, type, part] : links) {
    if (type.ends_with("/styles") && formats_.of_style.empty()) read_styles(part);
    if (!type.ends_with("/sharedStrings") || !shared_.empty()) continue;
    XmlReader xml = package_.part(part);
    while (const auto tag = xml.next()) {
      if (!tag->starts("si")) continue;
      if (shared_.size() == shared_.capacity())
        require_memory(4.0 * sizeof(std::string) * static_cast<double>(shared_.size()));
      shared_.push_back(rich_text(xml, "si"));
    }
  }
  read_contents(contents, links);
  if (tabs.empty()) throw package_.fault();
}

void Workbook::read_contents(const std::string& part, const std::vector<Package::Link>& links) {
  XmlReader xml = package_.part(part);
  std::string name;
  while (const auto next = xml.next()) {
    const XmlTag& tag = *next;
    if (tag.starts("workbookPr")) formats_.counts_from_1904 |= is_true(tag["date1904"]);
    if (tag.starts("calcPr")) awaits_calculation = is_true(tag["fullCalcOnLoad"]);
    if (tag.starts("definedName")) name = tag["name"];
    if (const auto area = tag.ends("definedName") ? parse_area(tag.content) : std::nullopt)
      names[name] = *area;
    if (!tag.starts("sheet")) continue;
    const auto link = std::ranges::find(links, tag["id"], &Package::Link::id);
    parts_.push_back(link == links.end() ? "" : link->part);
    tabs.push_back({std::string(tag["name"]), !tag["state"].empty() && tag["state"] != "visible"});
  }
}

void Workbook::read_styles(const std::string& part) {
  XmlReader xml = package_.part(part);
  // Other lists hold elements of the same names.
  bool lists_formats = false;
  bool lists_styles = false;
  while (const auto tag = xml.next()) {
    if (tag->name == "numFmts") lists_formats = tag->opens;
    if (tag->name == "cellXfs") lists_styles = tag->opens;
    const size_t id = whole_number((*tag)["numFmtId"]);
    if (lists_formats && tag->starts("numFmt")) formats_.own_codes[id] = (*tag)["formatCode"];
    if (lists_styles && tag->starts("xf")) formats_.of_style.push_back(id);
  }
}

std::unique_ptr<CellSource> Workbook::cells_of(size_t tab) {
  return std::make_unique<XmlCells>(*this, parts_[tab]);
}

}  // namespace workings
