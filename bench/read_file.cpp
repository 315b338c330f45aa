// Times reading a table, as every command does it.
#include <cstdio>

#include "base/stopwatch.h"
#include "containers/open.h"
#include "files/read.h"

int main(int count, char** arguments) try {
  if (count != 2) return 2;
  const workings::Stopwatch clock;
  const workings::Table table =
      workings::read_table(arguments[1], {.open_container = workings::open_container});
  std::printf("{\"seconds\": %f, \"rows\": %zu}\n", clock.seconds(), table.rows);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
