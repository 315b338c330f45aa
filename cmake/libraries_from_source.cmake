# The outside libraries, for a target that the system's binaries do not suit: WebAssembly, another
# processor, another C++ library or an older glibc. They get the names that libraries.cmake finds.

# The system's own copies of these headers serve any target. They are linked into a folder of their
# own, since their neighbours belong to the system's C library. Those beside Emscripten come first,
# because Highway must be 1.1 or later for WebAssembly.
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
set(header_folders /usr/local/include /usr/include)
if(EMSCRIPTEN)
  list(PREPEND header_folders ${EMSCRIPTEN_ROOT_PATH}/../../include)
endif()
foreach(name CLI cgif.h fast_float hwy nlohmann protozero zipconf.h)
  find_file(HEADER_${name} ${name} REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH PATHS ${header_folders})
  file(CREATE_LINK ${HEADER_${name}} ${headers}/${name} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})
set(PROTOZERO_INCLUDE ${headers})
foreach(name CLI11::CLI11 FastFloat::fast_float hwy::hwy nlohmann_json::nlohmann_json PkgConfig::XLSX
             PkgConfig::XLSX_WRITER TBB::tbb)
  add_library(${name} INTERFACE IMPORTED)
endforeach()

# source_library(NAME FOLDER SOURCES PATTERN... [HEADERS FOLDER] [DEFINES NAME...]). The libraries' own
# builds would spend minutes on probing the compiler.
enable_language(C)
function(source_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" HEADERS "SOURCES;DEFINES")
  file(GLOB folder ${WORKINGS_LIBRARY_SOURCES}/${folder})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  file(GLOB sources ${arg_SOURCES})
  list(FILTER sources EXCLUDE REGEX "/zip_[^/]*(aes|bzip2|crypto|uwp|win32|xz)[^/]*$")
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${folder}/${arg_HEADERS})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINES})
  target_compile_options(${name} PRIVATE -O2 -w)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

file(CONFIGURE OUTPUT ${headers}/config.h CONTENT "")
file(CONFIGURE OUTPUT ${headers}/expat_config.h CONTENT "")
source_library(fmt fmtlib-* SOURCES src/format.cc HEADERS include)
source_library(zlib zlib-* SOURCES *.c DEFINES HAVE_UNISTD_H)
source_library(csv libcsv-* SOURCES libcsv.c)
source_library(utf8proc utf8proc-* SOURCES utf8proc.c)
source_library(expat expat-*/expat/lib SOURCES xmlparse.c xmlrole.c xmltok.c
  DEFINES BYTEORDER=1234 XML_DEV_URANDOM XML_DTD XML_GE=1 XML_CONTEXT_BYTES=1024)
source_library(zip libzip-*/lib SOURCES *.c DEFINES SIZEOF_OFF_T=8 SIZEOF_SIZE_T=${CMAKE_SIZEOF_VOID_P} HAVE_FILENO
  HAVE_FSEEKO HAVE_FTELLO HAVE_LOCALTIME_R HAVE_SNPRINTF HAVE_STDBOOL_H HAVE_STRCASECMP HAVE_STRINGS_H HAVE_UNISTD_H)
# The last part of libzip's own build writes its table of error messages.
if(NOT EXISTS ${PROJECT_BINARY_DIR}/zip_err_str.c)
  file(GLOB libzip ${WORKINGS_LIBRARY_SOURCES}/libzip-*)
  file(READ ${libzip}/lib/CMakeLists.txt script)
  string(REGEX REPLACE ".*# create zip_err_str" "#" script "${script}")
  file(WRITE ${PROJECT_BINARY_DIR}/zip_err_str.cmake "${script}")
  execute_process(COMMAND ${CMAKE_COMMAND} -DPROJECT_SOURCE_DIR=${libzip} -P zip_err_str.cmake
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR} COMMAND_ERROR_IS_FATAL ANY)
endif()
target_sources(zip PRIVATE ${PROJECT_BINARY_DIR}/zip_err_str.c)
target_link_libraries(zip PRIVATE zlib)

add_library(fmt::fmt ALIAS fmt)
add_library(ZLIB::ZLIB ALIAS zlib)
set(CSV_LIBRARY csv)
set(UTF8PROC_LIBRARY utf8proc)
target_link_libraries(PkgConfig::XLSX INTERFACE expat zip)
if(EMSCRIPTEN)
  return()
endif()

source_library(xlsxwriter libxlsxwriter-* HEADERS include
  SOURCES src/*.c third_party/md5/md5.c third_party/minizip/ioapi.c third_party/minizip/zip.c
          third_party/tmpfileplus/tmpfileplus.c
  DEFINES NOCRYPT NOUNCRYPT)
target_link_libraries(xlsxwriter PUBLIC zlib)
target_link_libraries(PkgConfig::XLSX_WRITER INTERFACE xlsxwriter)

# The options are those of oneTBB's own static build.
source_library(tbb onetbb-* SOURCES src/tbb/*.cpp HEADERS include
  DEFINES __TBB_BUILD __TBB_DYNAMIC_LOAD_ENABLED=0 __TBB_SOURCE_DIRECTLY_INCLUDED=1)
target_compile_options(tbb PRIVATE $<$<CXX_COMPILER_ID:GNU>:-flifetime-dse=1>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(tbb PRIVATE -mrtm -mwaitpkg)
endif()
find_package(Threads REQUIRED)
target_link_libraries(TBB::tbb INTERFACE tbb Threads::Threads)

if(WORKINGS_TESTS)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
  set_target_properties(gtest gtest_main gmock gmock_main PROPERTIES UNITY_BUILD OFF)
endif()
