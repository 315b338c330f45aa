// The index page is static HTML, so that its links work without JavaScript.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "render/page.h"
#include "render/render.h"

namespace workings {
namespace {

std::string html_escaped(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return escaped;
}

// The page's style sheet hides all languages but the chosen one.
std::string in_every_language(const Text& text) {
  std::string html;
  for (const Language language : all_values<Language>()) {
    html += fmt::format(R"(<span lang="{}">{}</span>)", name_of(language),
                        html_escaped(text.in(language)));
  }
  return html;
}

// Each term stands beside its translation.
std::string glossary_html(const std::vector<GlossaryTerm>& glossary) {
  std::string html;
  for (const auto& [name, definition] : glossary) {
    const std::string other = in_every_language(Text::in_each([&own = name](Language language) {
      return own.in(language == Language::en ? Language::zh : Language::en);
    }));
    html += fmt::format("<div><dt>{} <small>{}</small></dt><dd>{}</dd></div>\n",
                        in_every_language(name), other, in_every_language(definition));
  }
  return html;
}

}  // namespace

std::string index_html(const std::vector<SiteEntry>& entries,
                       const std::vector<GlossaryTerm>& glossary,
                       const std::vector<std::string>& extensions, Language language,
                       const std::string& playground) {
  std::string list;
  Json covers = Json::array();
  for (const auto& [name, chapter, title, summary, cover] : entries) {
    if (!chapter.empty())
      list += fmt::format("{}<h2>{}</h2><ol>\n", list.empty() ? "" : "</ol>",
                          in_every_language(chapter));
    list += fmt::format(
        R"(<li><div class="cover"></div><a class="lesson" href="{}.{}">{}</a><p>{}</p><p class="files">)",
        name, extensions[0], in_every_language(title), in_every_language(summary));
    for (const std::string& extension : std::span(extensions).subspan(1))
      list += fmt::format(R"(<a href="{0}.{1}">{1}</a>)", name, extension);
    list += "</p></li>\n";
    covers.push_back(cover ? plain_plot_json(*cover) : Json());
  }
  std::string page = empty_page("index");
  fill_slot(page, "<!-- title -->", in_every_language(tr("Machine learning by hand")));
  fill_slot(page, "<!-- playground link -->",
            playground.empty() ? ""
                               : fmt::format(R"(<a id="playground" href="{}">{}</a>)", playground,
                                             in_every_language(tr("Playground"))));
  fill_slot(page, "<!-- glossary link -->", in_every_language(tr("Glossary")));
  fill_slot(page, "<!-- glossary title -->", in_every_language(tr("Glossary")));
  fill_slot(page, "<!-- glossary -->", glossary_html(glossary));
  fill_slot(page, "<!-- lessons -->", list + "</ol>");
  fill_slot(page, "<html>", fmt::format(R"(<html lang="{}">)", name_of(language)));
  return with_data(page, {{"language", name_of(language)}, {"covers", covers}});
}

}  // namespace workings
