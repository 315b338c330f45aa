#pragma once

#include "command.h"
#include "course/lesson.h"

// What the commands `lesson` and `exercise` share.
namespace workings::cli {

void list_catalogue(Catalogue catalogue, Console& console);

Parameter source_parameter();
void print_source(Catalogue catalogue, const Arguments& arguments, Console& console);

}  // namespace workings::cli
