#pragma once

#include "features/schema.h"
#include "formats/tensors.h"
#include "models/trees/ensemble.h"

namespace workings {

void write_trees(const Ensemble::Parts& parts, Json& document, Tensors* store);
Ensemble read_trees(bool boosted, const JsonReader& document, const Tensors& store);

// Throws unless the trees ask for categories of exactly the inputs that have them.
void check_questions(const Ensemble::Parts& parts, const Schema& schema,
                     const JsonReader& document);

}  // namespace workings
