#pragma once

#include "features/schema.h"
#include "formats/tensors.h"

// A schema's inputs and their fitted transforms, in a model file.
namespace workings {

// `number` tells its tensors from those of the other inputs.
Json write_input(const InputColumn& input, size_t number, Tensors* store);
InputColumn read_input(const JsonReader& node, bool raw, size_t classes, const Tensors& store);

Json write_numbered(const NumberedInputs& inputs);
NumberedInputs read_numbered(const JsonReader& node);

// The target shares these.
void write_scaling(Scaling scaling, Json& json);
Scaling read_scaling(const JsonReader& node);
void write_bounds(const char* key, Bounds bounds, Json& json);
Bounds read_bounds(const JsonReader& node);
bool read_flag(const JsonReader& node, const std::string& key);

}  // namespace workings
