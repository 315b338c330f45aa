#pragma once

#include "table/column.h"

// Columns that name things, such as rows, stores or patients. Their numbers are no quantities.
namespace workings {

// Such as "id", "index" or "Unnamed: 0". It is only a hint, which "COVID" gives too.
bool is_named_like_an_identifier(const std::string& name);

// Whether its name says that its values stand for people, as "subject" and "PatientID" do.
bool identifies_people(const Column& column);
// Whether they stand for people or for other things, as those of "store_id" do.
bool identifies_things(const Column& column);

}  // namespace workings
