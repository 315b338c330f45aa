#include "paint/paint.h"

#include "base/native/shared_library.h"

namespace workings {
namespace {

const Painter& plugin() try {
  // Local symbols, because a Python process may hold other versions of Cairo's dependencies.
  static const auto* const loaded =
      SharedLibrary(WORKINGS_PAINT_PLUGIN, "", RTLD_LOCAL).find<const Painter*>("workings_painter");
  return *loaded;
} catch (const Error& error) {
  throw Error(tr("cannot draw without the paint plug-in, Cairo and Pango; reinstall Workings ({0})",
                 error.message()));
}

// libc++ takes the plug-in's copy of one of our types for another type, so it throws standard ones.
template <auto Draw, class... Arguments>
std::string call_plugin(Arguments... arguments) {
  const auto draw = plugin().*Draw;
  try {
    return draw(arguments...);
  } catch (const std::runtime_error& error) {
    throw Error(tr("cannot draw the sheet: {0}", error.what()));
  }
}

}  // namespace

const Painter& painter() {
  static constexpr Painter calls{call_plugin<&Painter::pdf>, call_plugin<&Painter::png>,
                                 call_plugin<&Painter::svg>, call_plugin<&Painter::gif>,
                                 call_plugin<&Painter::plot_png>};
  return calls;
}

}  // namespace workings
