cmake_minimum_required(VERSION 3.25)
project(workings VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Machine learning that shows its workings")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

option(WORKINGS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The libraries also go into the shared one and the Python module, which show none of their names.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# With contraction off, a sum rounds as it is written, whatever the compiler inlines.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off>")

# Several files to a compiler run, which halves a cold build. So two files of one library may not
# have a private name in common.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several files at a time")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

# For code in which no training or prediction spends its time. It compiles a third faster.
set(compile_quickly $<$<CONFIG:Release>:-O1>)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With the base, a wheel's build finds what the ordinary one has compiled.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_BINARY_DIR} ${CCACHE})
endif()

include(cmake/embed.cmake)
include(cmake/formulas.cmake)

if(EMSCRIPTEN)
  include(cmake/webassembly.cmake)
endif()
set(WORKINGS_LIBRARY_SOURCES "" CACHE PATH "Compile the outside libraries from the sources in this folder")
if(WORKINGS_LIBRARY_SOURCES)
  include(cmake/libraries_from_source.cmake)
else()
  include(cmake/libraries.cmake)
endif()

# Under Emscripten, only the playground's engine is built.
if(EMSCRIPTEN)
  add_subdirectory(src)
  target_sources(workings_kernels PRIVATE src/kernels/cuda/absent.cpp)
  add_subdirectory(playground)
  return()
endif()

find_package(PkgConfig REQUIRED)
add_subdirectory(src)
include(cmake/cuda.cmake)
include(cmake/mpi.cmake)
include(cmake/paint.cmake)
add_subdirectory(cli)
add_subdirectory(playground)

# The playground's engine is built apart, with Emscripten. It is installed if it is there.
set(WORKINGS_PLAYGROUND ${PROJECT_SOURCE_DIR}/build/webassembly CACHE PATH "The WebAssembly build's folder")
set(playground_module ${WORKINGS_PLAYGROUND}/engine.js ${WORKINGS_PLAYGROUND}/engine.wasm)

if(SKBUILD)
  add_subdirectory(python)
else()
  include(cmake/install.cmake)
endif()

if(WORKINGS_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
