#include "libsvm/train_flags.h"

#include <cmath>
#include <filesystem>

#include "base/strings.h"

namespace workings::cli::libsvm {
namespace {

constexpr std::array kernels_by_number{KernelKind::linear, KernelKind::poly, KernelKind::rbf,
                                       KernelKind::sigmoid, KernelKind::precomputed};

void require_positive(double value, const char* flag) {
  if (value <= 0) throw Error(tr("{0} must be above 0", flag));
}

void require_not_negative(double value, const std::string& flag) {
  if (value < 0) throw Error(tr("{0} cannot be below 0", flag));
}

// As in LIBSVM, a value that this type and kernel do not use may be anything.
void check(const SvmSettings& settings, int degree) {
  const SvmType type = settings.type;
  const KernelKind kernel = settings.kernel.kind;
  if (kernel != KernelKind::linear && kernel != KernelKind::precomputed) {
    require_not_negative(settings.kernel.gamma, "-g");
  }
  if (kernel == KernelKind::poly) require_not_negative(degree, "-d");
  require_positive(settings.cache_mb, "-m");
  require_positive(settings.tolerance, "-e");
  if (type == SvmType::c_svc || is_regression(type)) require_positive(settings.c, "-c");
  if (type == SvmType::epsilon_svr) require_not_negative(settings.epsilon, "-p");
  const bool uses_nu = type != SvmType::c_svc && type != SvmType::epsilon_svr;
  if (uses_nu && (settings.nu <= 0 || settings.nu > 1)) {
    throw Error(tr("-n must be above 0 and at most 1"));
  }
}

void read_weight(const std::string& flag, Flags& flags, std::map<double, double>& weights) {
  const std::optional<double> label = parse_number(flag.substr(2));
  if (!label || !std::isfinite(*label)) throw flags.unknown();
  const double weight = flags.number();
  require_not_negative(weight, flag);
  weights.try_emplace(*label, 1).first->second *= weight;
}

}  // namespace

TrainFlags read_train_flags(Flags& flags) {
  TrainFlags given{{.kernel = {.gamma = 0}, .cache_mb = 100, .seed = flags.seed()}};
  SvmSettings& settings = given.settings;
  const std::map<std::string, double*> numbers{
      {"-g", &settings.kernel.gamma}, {"-r", &settings.kernel.coef0}, {"-c", &settings.c},
      {"-n", &settings.nu},           {"-p", &settings.epsilon},      {"-m", &settings.cache_mb},
      {"-e", &settings.tolerance}};
  int degree = 3;
  while (const auto flag = flags.next()) {
    if (numbers.contains(*flag)) {
      *numbers.at(*flag) = flags.number();
    } else if (flag == "-s") {
      settings.type = static_cast<SvmType>(flags.integer(0, 4));
    } else if (flag == "-t") {
      settings.kernel.kind = kernels_by_number[flags.integer(0, 4)];
    } else if (flag == "-d") {
      degree = flags.integer();
    } else if (flag == "-h") {
      settings.shrinking = flags.integer(0, 1) == 1;
    } else if (flag == "-b") {
      settings.probability = flags.integer(0, 1) == 1;
    } else if (flag == "-v") {
      given.folds = flags.integer(2);
    } else if (flag == "-q") {
      given.quiet = true;
    } else if (flag->starts_with("-w")) {
      read_weight(*flag, flags, given.weights);
    } else {
      throw flags.unknown();
    }
  }
  check(settings, degree);
  settings.kernel.degree = std::max(degree, 0);
  const std::vector<std::string> files = flags.files(1, 2);
  given.data = files[0];
  given.model =
      files.size() > 1 ? files[1] : std::filesystem::path(files[0]).filename().string() + ".model";
  return given;
}

Text train_usage() {
  return tr(
      "Usage: svm-train [flags] DATA [MODEL]\n"
      "  -s TYPE      0 C-SVC (default), 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR\n"
      "  -t KERNEL    0 linear, 1 polynomial, 2 RBF (default), 3 sigmoid, 4 precomputed\n"
      "  -d DEGREE    Of the polynomial kernel (default: 3)\n"
      "  -g GAMMA     Of the kernel (default: 1 / the largest index)\n"
      "  -r COEF0     Of the polynomial and sigmoid kernels (default: 0)\n"
      "  -c C         The cost of an error, for types 0, 3 and 4 (default: 1)\n"
      "  -n NU        For types 1, 2 and 4 (default: 0.5)\n"
      "  -p EPSILON   The error that is free, for type 3 (default: 0.1)\n"
      "  -m MB        The kernel cache's size (default: 100)\n"
      "  -e TOLERANCE When to stop (default: 0.001)\n"
      "  -h 0|1       Set aside the rows that have settled (default: 1)\n"
      "  -b 0|1       Learn probabilities (default: 0)\n"
      "  -wLABEL W    Multiply this class's C by W, for type 0\n"
      "  -v N         Cross-validate in N folds, and write no model\n"
      "  -q           Print no progress\n"
      "  --seed N, --threads N, --lang en|zh\n");
}

}  // namespace workings::cli::libsvm
