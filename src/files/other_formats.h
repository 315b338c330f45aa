#pragma once

#include "files/source.h"

namespace workings {

// Throws an error that names the format, if the bytes are of a well-known one that is not read.
void refuse_other_formats(ByteSource& bytes);

}  // namespace workings
