#pragma once

#include <span>

#include "console.h"
#include "libsvm/flags.h"

// Stand-ins for LIBSVM's three programs, with their own command lines.
namespace workings::cli::libsvm {

struct Tool {
  std::string name;
  Text summary;
  Text usage;
  void (*run)(Flags&, Console&);
};

Tool train_tool();
Tool predict_tool();
Tool scale_tool();
std::vector<Tool> tools();

// Runs the tool that the program's own name or its command names. False if there is none.
bool run_if_named(std::span<char*> words, Console& console);

}  // namespace workings::cli::libsvm
