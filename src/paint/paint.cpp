#include "paint/paint.h"

#include "base/native/shared_library.h"

namespace workings {

const Painter& painter() try {
  // Local symbols, because a Python process may hold other versions of Cairo's dependencies.
  static const auto* const loaded =
      SharedLibrary(WORKINGS_PAINT_PLUGIN, "", RTLD_LOCAL).find<const Painter*>("workings_painter");
  return *loaded;
} catch (const Error& error) {
  throw Error(tr("cannot draw without the paint plug-in, Cairo and Pango; reinstall Workings ({0})",
                 error.message()));
}

}  // namespace workings
