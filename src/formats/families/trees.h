#pragma once

#include "features/schema.h"
#include "formats/tensors.h"
#include "models/trees/ensemble.h"

namespace workings {

void write_trees(const TreeEnsemble::Parts& parts, Json& document, Tensors* store);
TreeEnsemble read_trees(bool boosted, const JsonReader& document, const Tensors& store);

// Throws unless every split is categorical exactly if its input is.
void check_split_rules(const TreeEnsemble::Parts& parts, const Schema& schema,
                       const JsonReader& document);

}  // namespace workings
