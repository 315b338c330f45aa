#include "formats/members.h"

#include <nlohmann/json.hpp>

#include "base/hash.h"
#include "formats/all_families.h"
#include "formats/model_file.h"
#include "formats/outputs.h"
#include "formats/schema.h"

namespace workings {
namespace {

// Each part names its tensors as it would in a file of its own, and they are stored under a prefix.
std::string model_prefix(size_t member, size_t model) {
  return "member" + std::to_string(member + 1) + "." + std::to_string(model + 1) + "/";
}
std::string schema_prefix(size_t schema) { return "schema" + std::to_string(schema + 1) + "/"; }

Json write_under(const std::string& prefix, Tensors* store, FunctionRef<Json(Tensors*)> write) {
  if (store == nullptr) return write(nullptr);
  Tensors own;
  Json json = write(&own);
  for (auto& [name, tensor] : own) (*store)[prefix + name] = std::move(tensor);
  return json;
}

Tensors tensors_under(const std::string& prefix, const Tensors& store) {
  Tensors own;
  for (auto at = store.lower_bound(prefix); at != store.end() && at->first.starts_with(prefix);
       ++at)
    own[at->first.substr(prefix.size())] = at->second;
  return own;
}

std::string hash_of_schema(const Schema& schema) {
  Tensors store;
  Hash hash;
  hash.add(compact_json(write_schema(schema, &store))).add(std::string(schema.raw ? "raw" : ""));
  for (const auto& [name, tensor] : store)
    std::visit([&](const auto& own) { hash.add(own.values); }, tensor);
  return hash.hex();
}

bool suits_ensemble(const Pipeline& model, const Schema& ensemble) {
  const Schema& own = model.schema;
  const auto width = [](const Schema& schema) {
    return schema.numbered ? schema.numbered->width : 0;
  };
  return own.target.task == ensemble.target.task && own.target.classes == ensemble.target.classes &&
         width(own) == width(ensemble) &&
         (own.target.task == Task::regression || model.gives_probabilities());
}

class MemberReader {
 public:
  MemberReader(const JsonReader& document, const Tensors& store, const Schema& ensemble)
      : store_(store), ensemble_(ensemble), listed_(document["member_schemas"].items()) {}

  Member read(const JsonReader& node, size_t number) {
    node.allow_only({"options", "models"});
    Member member;
    for (const std::string& name : node["options"].keys())
      member.options[name] = node["options"][name].text();
    for (const JsonReader& model : node["models"].items())
      add_model(model, tensors_under(model_prefix(number, member.models.size()), store_), member);
    if (member.models.empty()) throw node.fault(tr("this does not suit the model"));
    return member;
  }

 private:
  void add_model(const JsonReader& node, const Tensors& tensors, Member& member) {
    Pipeline model = read_bare_model(node, tensors);
    const JsonReader own = node["schema"];
    own.allow_only({"number", "decision"});
    const size_t index = own["number"].count() - 1;
    if (index >= listed_.size())
      throw own["number"].fault(tr("expected a whole number from {0} to {1}", 1, listed_.size()));
    const bool raw = model.schema.raw;
    const auto [known, is_new] = schemas_.try_emplace(index);
    if (is_new)
      known->second = read_schema(listed_[index], raw, tensors_under(schema_prefix(index), store_));
    const bool is_predictor = model.schema.target.task != Task::clustering && !node.find("members");
    model.schema = known->second;
    require_fitting_schema(model, own);
    if (!is_predictor || model.schema.raw != raw)
      throw node.fault(tr("this does not suit the model"));
    model.model.visit([&](const auto& bare) { check_schema(bare, model.schema, node); });
    read_outputs(own, tensors, model);
    if (!suits_ensemble(model, ensemble_)) throw node.fault(tr("this does not suit the model"));
    member.models.push_back(std::move(model));
    member.schemas.push_back(index);
  }

  const Tensors& store_;
  const Schema& ensemble_;
  std::vector<JsonReader> listed_;
  std::map<size_t, Schema> schemas_;
};

}  // namespace

void number_schemas(std::vector<Member>& members) {
  std::map<std::string, size_t> numbers;
  for (Member& member : members) {
    member.schemas.clear();
    for (const Pipeline& model : member.models)
      member.schemas.push_back(
          numbers.emplace(hash_of_schema(model.schema), numbers.size()).first->second);
  }
}

void write_members(const std::vector<Member>& members, Json& document, Tensors* store) {
  Json schemas = Json::array();
  std::map<size_t, size_t> positions;  // in that list, by each schema's number
  for (size_t m = 0; m < members.size(); ++m) {
    Json entry{{"options", members[m].options}};
    for (size_t k = 0; k < members[m].models.size(); ++k) {
      const Pipeline& model = members[m].models[k];
      const auto [known, is_new] = positions.emplace(members[m].schemas[k], schemas.size());
      const size_t position = known->second;
      if (is_new) {
        schemas.push_back(write_under(schema_prefix(position), store, [&](Tensors* own) {
          return write_schema(model.schema, own);
        }));
      }
      entry["models"].push_back(write_under(model_prefix(m, k), store, [&](Tensors* own) {
        Json json;
        write_bare_model(model, json, own);
        json["schema"] = {{"number", position + 1}};
        write_outputs(model, json["schema"], own);
        return json;
      }));
    }
    document["members"].push_back(std::move(entry));
  }
  document["member_schemas"] = std::move(schemas);
}

std::vector<Member> read_members(const JsonReader& document, const Tensors& store,
                                 const Schema& ensemble) {
  MemberReader reader(document, store, ensemble);
  std::vector<Member> members;
  for (const JsonReader& node : document["members"].items())
    members.push_back(reader.read(node, members.size()));
  return members;
}

}  // namespace workings
