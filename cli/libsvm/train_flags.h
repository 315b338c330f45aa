#pragma once

#include <map>

#include "libsvm/flags.h"
#include "models/svm/problems.h"

namespace workings::cli::libsvm {

struct TrainFlags {
  SvmSettings settings;              // a gamma of 0 is left to the data
  std::map<double, double> weights;  // by label
  size_t folds = 0;
  bool quiet = false;
  std::string data;
  std::string model;
};

// With LIBSVM's defaults and checks.
TrainFlags read_train_flags(Flags& flags);
Text train_usage();

}  // namespace workings::cli::libsvm
