#include "formats/checkpoint.h"

#include "formats/families/network.h"
#include "formats/model_file.h"
#include "formats/packed.h"

namespace workings {
namespace {

const std::string state_prefix = "state.";
const std::string best_prefix = "best.";

}  // namespace

std::string write_checkpoint(const Checkpoint& checkpoint) {
  Packed packed;
  packed.document = write_document(checkpoint.pipeline, &packed.tensors);
  Json& own = packed.document["checkpoint"] = Json::object();
  for (const auto& [name, list] : checkpoint.state.lists)
    packed.tensors[state_prefix + name] = TensorOf<double>{{list.size()}, list};
  Tensors best;
  if (checkpoint.state.best) write_weights(*checkpoint.state.best, own["best"], &best);
  for (auto& [name, tensor] : best) packed.tensors[best_prefix + name] = std::move(tensor);
  return write_packed(std::move(packed));
}

Checkpoint read_checkpoint(std::string_view bytes, const std::string& file) {
  Packed packed = read_packed(bytes, file);
  const JsonReader document(packed.document, file);
  Checkpoint checkpoint{read_document(document, packed.tensors)};
  const auto own = document.find("checkpoint");
  if (!own || !checkpoint.pipeline.training)
    throw error_at({file},
                   tr("this is a model and no checkpoint; --from goes on from its weights"));
  Tensors best;
  for (auto& [name, tensor] : packed.tensors) {
    auto* list = std::get_if<TensorOf<double>>(&tensor);
    if (list != nullptr && name.starts_with(state_prefix)) {
      checkpoint.state.lists[name.substr(state_prefix.size())] = std::move(list->values);
    } else if (name.starts_with(best_prefix)) {
      best[name.substr(best_prefix.size())] = std::move(tensor);
    }
  }
  if (const auto network = own->find("best")) checkpoint.state.best = read_network(*network, best);
  return checkpoint;
}

}  // namespace workings
