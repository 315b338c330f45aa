#include "playground/page.h"

#include <zlib.h>

#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "playground/page_words.h"
#include "playground/toy_data.h"
#include "playground/toy_models.h"
#include "render/page.h"

namespace workings {

std::span<const EmbeddedFile> playground_files();

namespace {

std::string deflated(const std::string& bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i)
      bits |= static_cast<uint8_t>(group[i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? digits[(bits >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

Json toy_model_json(const ToyModel& model) {
  Json json{{"name", model.name},
            {"title", words(model.title)},
            {"whatToWatch", words(model.what_to_watch)},
            {"count", words(model.count)},
            {"pace", model.pace},
            {"doesRegression", model.does_regression}};
  for (const Setting& setting : model.settings) {
    Json choices = Json::array();
    for (const auto& [value, name] : setting.choices)
      choices.push_back(Json::array({value, words(name)}));
    json["settings"].push_back({{"option", setting.option},
                                {"label", words(setting.label)},
                                {"choices", choices},
                                {"initial", setting.initial},
                                {"isAdvanced", setting.is_advanced},
                                {"needs", setting.needs}});
  }
  return json;
}

}  // namespace

std::string playground_html(const WebAssemblyModule& module, Language language,
                            const std::string& index) {
  std::string scripts;
  for (const EmbeddedFile& file : playground_files()) {
    if (file.name.ends_with(".js") && file.name != "worker.js") scripts += file.content;
  }
  // The worker and the module come from the page itself, so no source of the policy is a network.
  std::string page = empty_page({content_of(playground_files(), "playground.html"),
                                 content_of(playground_files(), "playground.css"), scripts,
                                 "'wasm-unsafe-eval' blob:"});
  Json data{{"language", name_of(language)},
            {"index", index},
            {"extent", toy_extent},
            {"worker", module.script + std::string(content_of(playground_files(), "worker.js"))},
            {"example", content_of(playground_files(), "penguins.csv")},
            {"module", base64(deflated(module.binary))}};
  for (const auto& [key, text] : playground_words()) data["words"][key] = words(text);
  for (const ToyModel& model : toy_models()) data["models"].push_back(toy_model_json(model));
  return with_data(page, data);
}

}  // namespace workings
