# The flags for WebAssembly, and the outside libraries under the names that a native build finds.
set(LIBRARY_SOURCES ${PROJECT_BINARY_DIR}/sources CACHE PATH
  "The folder that holds the sources of zlib, libcsv, utf8proc, expat and libzip")

set(maximum_memory 2147483648)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-msimd128 -fwasm-exceptions)
add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=${maximum_memory} -sSTACK_SIZE=8MB)
add_compile_definitions(WORKINGS_MAXIMUM_MEMORY=${maximum_memory}.0)

# The system's own copies of these headers serve any processor. They are linked into a folder of
# their own, since their neighbours belong to the system's C library. Those beside Emscripten come
# first, because Highway must be 1.1 or later here.
set(headers ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${headers})
foreach(name fast_float fmt hwy nlohmann protozero zipconf.h)
  find_file(HEADER_${name} ${name} REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
    PATHS ${EMSCRIPTEN_ROOT_PATH}/../../include /usr/local/include /usr/include)
  file(CREATE_LINK ${HEADER_${name}} ${headers}/${name} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${headers})
set(PROTOZERO_INCLUDE ${headers})
foreach(name FastFloat::fast_float fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb)
  add_library(${name} INTERFACE IMPORTED)
endforeach()
add_compile_definitions(FMT_HEADER_ONLY HWY_COMPILE_ONLY_STATIC)

# c_library(NAME FOLDER SOURCES PATTERN... [DEFINES NAME...]). The libraries' own builds would spend
# minutes on probing the compiler.
enable_language(C)
function(c_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;DEFINES")
  file(GLOB folder ${LIBRARY_SOURCES}/${folder})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  file(GLOB sources ${arg_SOURCES})
  list(FILTER sources EXCLUDE REGEX "/zip_[^/]*(aes|bzip2|crypto|uwp|win32|xz)[^/]*$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${folder})
  target_compile_definitions(${name} PRIVATE ${arg_DEFINES})
  target_compile_options(${name} PRIVATE -O2 -w)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

file(CONFIGURE OUTPUT ${headers}/config.h CONTENT "")
file(CONFIGURE OUTPUT ${headers}/expat_config.h CONTENT "")
c_library(z zlib-* SOURCES *.c DEFINES HAVE_UNISTD_H)
c_library(csv libcsv-* SOURCES libcsv.c)
c_library(utf8proc utf8proc-* SOURCES utf8proc.c)
c_library(expat expat-*/expat/lib SOURCES xmlparse.c xmlrole.c xmltok.c
  DEFINES BYTEORDER=1234 XML_DEV_URANDOM XML_DTD XML_GE=1 XML_CONTEXT_BYTES=1024)
c_library(zip libzip-*/lib SOURCES *.c DEFINES SIZEOF_OFF_T=8 SIZEOF_SIZE_T=4 HAVE_FILENO HAVE_FSEEKO HAVE_FTELLO
  HAVE_LOCALTIME_R HAVE_SNPRINTF HAVE_STDBOOL_H HAVE_STRCASECMP HAVE_STRINGS_H HAVE_UNISTD_H)
target_link_libraries(zip PRIVATE z)

add_library(ZLIB::ZLIB ALIAS z)
set(CSV_LIBRARY csv)
set(UTF8PROC_LIBRARY utf8proc)
add_library(PkgConfig::XLSX INTERFACE IMPORTED)
target_link_libraries(PkgConfig::XLSX INTERFACE expat zip)
