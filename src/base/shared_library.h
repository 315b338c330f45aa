#pragma once

#include <dlfcn.h>

#include <string>

#include "base/error.h"

namespace workings {

// A library that is loaded when it is first needed, so that the program starts without it. It
// stays loaded.
class SharedLibrary {
 public:
  // Global, for the sake of its own plug-ins.
  explicit SharedLibrary(const std::string& name)
      : handle_(required(dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL))) {}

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
