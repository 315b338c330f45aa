#pragma once

#include "formats/tensors.h"
#include "pipeline/pipeline.h"

// An ensemble's "members", and the "member_schemas" that their models share.
namespace workings {

// Fills in each member's `schemas`.
void number_schemas(std::vector<Member>& members);

void write_members(const std::vector<Member>& members, Json& document, Tensors* store);
// Throws unless they suit the ensemble's own schema.
std::vector<Member> read_members(const JsonReader& document, const Tensors& store,
                                 const Schema& ensemble);

}  // namespace workings
