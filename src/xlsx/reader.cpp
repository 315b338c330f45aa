#include "xlsx/reader.h"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <pugixml.hpp>

#include "base/error.h"
#include "base/strings.h"

namespace workings {
namespace {

constexpr size_t most_unpacked_mb = 1024;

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

// Plain, or in runs of several fonts.
std::string rich_text(pugi::xml_node holder) {
  std::string text = child(holder, "t").child_value();
  for (const pugi::xml_node run : children(holder, "r")) text += child(run, "t").child_value();
  return text;
}

class Package {
 public:
  Package(std::string_view bytes, const std::string& file)
      : file_(file), zip_(nullptr, zip_discard) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    throw fault();
  }

  Error fault() const {
    return error_at({file_}, tr("this is not an xlsx workbook, or it is damaged or has a password; "
                                "save it again as .xlsx"));
  }

  pugi::xml_document part(const std::string& name) {
    zip_stat_t facts;
    if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &facts) != 0) throw fault();
    if (facts.size > room_)
      throw error_at({file_}, tr("it unpacks to more than {0} MB", most_unpacked_mb));
    room_ -= facts.size;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
        zip_fopen_index(zip_.get(), facts.index, 0), zip_fclose);
    std::string xml(facts.size + 1, '\0');  // reading past the end checks the sum
    pugi::xml_document document;
    if (!entry ||
        zip_fread(entry.get(), xml.data(), xml.size()) != static_cast<zip_int64_t>(facts.size) ||
        !document.load_buffer(xml.data(), facts.size,
                              pugi::parse_default | pugi::parse_ws_pcdata_single))
      throw fault();
    return document;
  }

 private:
  const std::string& file_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_;
  size_t room_ = most_unpacked_mb << 20;
};

std::map<Address, std::string> read_cells(Package& package, const std::string& part,
                                          const std::vector<std::string>& shared) {
  const pugi::xml_document document = package.part(part);
  std::map<Address, std::string> cells;
  // A row or a cell that does not give its place follows the one before.
  size_t number = 0;
  for (const pugi::xml_node row :
       children(child(document.document_element(), "sheetData"), "row")) {
    number = row.attribute("r").as_ullong(number + 1);
    Address at{number - 1, 0};
    for (const pugi::xml_node cell : children(row, "c")) {
      at = Address::parse(cell.attribute("r").value()).value_or(at);
      const std::string_view type = cell.attribute("t").value();
      std::string text =
          type == "inlineStr" ? rich_text(child(cell, "is")) : child(cell, "v").child_value();
      if (type == "s" && !text.empty()) {
        const size_t index = child(cell, "v").text().as_ullong();
        if (index >= shared.size()) throw package.fault();
        text = shared[index];
      }
      if (type == "b") text = text == "0" ? "FALSE" : "TRUE";
      if (!text.empty()) cells[at] = std::move(text);
      ++at.col;
    }
  }
  return cells;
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

std::string Workbook::text(const std::string& tab, Address at) const {
  const auto found = std::ranges::find(tabs, tab, &Tab::name);
  return found != tabs.end() && found->cells.contains(at) ? found->cells.at(at) : "";
}

Workbook read_workbook(std::string_view bytes, const std::string& file) {
  Package package(bytes, file);
  std::map<std::string, std::string> parts;  // by id
  std::vector<std::string> shared;
  const pugi::xml_document links = package.part("xl/_rels/workbook.xml.rels");
  for (const pugi::xml_node link : children(links.document_element(), "Relationship")) {
    const std::string target = link.attribute("Target").value();
    const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
    parts[link.attribute("Id").value()] = part;
    if (!std::string_view(link.attribute("Type").value()).ends_with("/sharedStrings")) continue;
    const pugi::xml_document strings = package.part(part);
    for (const pugi::xml_node item : children(strings.document_element(), "si"))
      shared.push_back(rich_text(item));
  }

  Workbook workbook;
  const pugi::xml_document contents = package.part("xl/workbook.xml");
  for (const pugi::xml_node tab : children(child(contents.document_element(), "sheets"), "sheet")) {
    const pugi::xml_attribute id =
        tab.find_attribute([](pugi::xml_attribute own) { return local_name(own.name()) == "id"; });
    auto cells = read_cells(package, parts[id.value()], shared);
    workbook.tabs.push_back({tab.attribute("name").value(), std::move(cells)});
  }
  for (const pugi::xml_node name :
       children(child(contents.document_element(), "definedNames"), "definedName")) {
    if (const auto area = parse_area(name.child_value()))
      workbook.names[name.attribute("name").value()] = *area;
  }
  return workbook;
}

}  // namespace workings
