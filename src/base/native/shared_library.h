#pragma once

#include <dlfcn.h>

#include <string>

#include "base/error.h"

namespace workings {

// A library that is loaded when it is first needed, so that the program starts without it. It
// stays loaded.
class SharedLibrary {
 public:
  // It is looked for on the loader's path, and then in `folder` if one is given. A library that has
  // plug-ins of its own, as MPI does, needs the global `scope`.
  explicit SharedLibrary(const std::string& name, const std::string& folder = "",
                         int scope = RTLD_GLOBAL)
      : handle_(dlopen(name.c_str(), RTLD_NOW | scope)) {
    if (handle_ == nullptr && !folder.empty())
      handle_ = dlopen((folder + "/" + name).c_str(), RTLD_NOW | scope);
    required(handle_);
  }

  template <class Pointer>
  Pointer find(const char* symbol) const {
    return reinterpret_cast<Pointer>(required(dlsym(handle_, symbol)));
  }

 private:
  static void* required(void* found) {
    if (found == nullptr) throw Error(tr("cannot load a library: {0}", dlerror()));
    return found;
  }

  void* handle_;
};

// Declares `name` as the library's `symbol`, with the type that its header gives.
#define WORKINGS_IMPORT(library, name, symbol) \
  decltype(&symbol) name = (library).find<decltype(&symbol)>(#symbol)

}  // namespace workings
