if(EMSCRIPTEN)
  set(other_system native)
else()
  set(other_system browser)
endif()

# One library per folder. USES names the folders that it may include; NEEDS, outside libraries.
function(workings_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;NEEDS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/(base/${other_system}|kernels/cuda|paint/cairo)/")
  add_library(workings_${name} STATIC ${sources})
  list(TRANSFORM arg_USES PREPEND workings_)
  target_include_directories(workings_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(workings_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_NEEDS})

  # NAME/all_families.h includes every header of NAME/families. So a new family needs no edit here,
  # and one that lacks its header fails to compile where the model is visited.
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${name}/families/*.h)
  if(headers)
    list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" includes ${headers})
    file(CONFIGURE OUTPUT generated/${name}/all_families.h CONTENT "${includes}")
    target_include_directories(workings_${name} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
  endif()
endfunction()

workings_folder(base NEEDS TBB::tbb nlohmann_json::nlohmann_json FastFloat::fast_float ${UTF8PROC_LIBRARY} ${CMAKE_DL_LIBS})
workings_folder(kernels USES base NEEDS hwy::hwy)
workings_folder(table USES base NEEDS FastFloat::fast_float)
workings_folder(files USES table NEEDS ZLIB::ZLIB ${CSV_LIBRARY} nlohmann_json::nlohmann_json)
workings_folder(features USES table)
workings_folder(models USES kernels)
workings_folder(families USES models files features)
workings_folder(pipeline USES families)
workings_folder(formats USES pipeline NEEDS nlohmann_json::nlohmann_json)
workings_folder(sheet USES base)
workings_folder(xlsx USES files NEEDS PkgConfig::XLSX)
workings_folder(containers USES xlsx)
workings_folder(render USES sheet NEEDS nlohmann_json::nlohmann_json)
workings_folder(explain USES sheet pipeline)
workings_folder(workflow USES explain formats NEEDS nlohmann_json::nlohmann_json)
workings_folder(playground USES workflow render containers NEEDS ZLIB::ZLIB nlohmann_json::nlohmann_json)

target_include_directories(workings_formats SYSTEM PRIVATE ${PROTOZERO_INCLUDE})

foreach(name families pipeline formats sheet render explain workflow playground)
  target_compile_options(workings_${name} PRIVATE ${compile_quickly})
endforeach()
# Highway compiles a kernel's file once for each instruction set.
set_target_properties(workings_kernels PROPERTIES UNITY_BUILD OFF)
# What the compiler inlines into these models' hot loops should not depend on the files beside them.
file(GLOB hot_loops CONFIGURE_DEPENDS models/svm/*.cpp models/trees/*.cpp)
set_source_files_properties(${hot_loops} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# At -O2, GCC leaves a short loop over vectors rolled up, and so keeps them in memory.
target_compile_options(workings_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
# See kernels/cpu/target.cpp.
target_link_options(workings_kernels INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
# Register tiles are arrays of vectors, which SVE does not allow.
target_compile_definitions(workings_kernels PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_property(SOURCE pipeline/version.cpp
  PROPERTY COMPILE_DEFINITIONS WORKINGS_VERSION="${PROJECT_VERSION}")

file(GLOB catalogues CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/locales/*.json)
embed_files(workings_base catalogue_files ${catalogues})
file(GLOB player CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*.js
  ${PROJECT_SOURCE_DIR}/web/*.css ${PROJECT_SOURCE_DIR}/web/*.html)
embed_files(workings_render player_files ${player})
file(GLOB playground CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/playground/*.js
  ${PROJECT_SOURCE_DIR}/web/playground/*.css ${PROJECT_SOURCE_DIR}/web/playground/*.html)
embed_files(workings_playground playground_files ${playground} ${PROJECT_SOURCE_DIR}/examples/penguins.csv)
typeset_formulas(workings_sheet ${PROJECT_SOURCE_DIR}/lessons/reference/formulas.json)

if(EMSCRIPTEN)
  return()
endif()

workings_folder(paint USES sheet)
workings_folder(course USES workflow NEEDS nlohmann_json::nlohmann_json)
workings_folder(documents USES course render paint xlsx
  NEEDS PkgConfig::XLSX_WRITER nlohmann_json::nlohmann_json)
file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lessons/*.json)
embed_files(workings_course lesson_files ${lessons})
embed_files(workings_course glossary_files ${PROJECT_SOURCE_DIR}/lessons/reference/glossary.json)
file(GLOB exercises CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/exercises/*.json)
embed_files(workings_course exercise_files ${exercises})

# The public library: the engine, without the drawing and its dependencies.
add_library(workings_api SHARED api/model.cpp)
add_library(workings::workings ALIAS workings_api)
target_link_libraries(workings_api PRIVATE workings_workflow workings_render workings_containers
  nlohmann_json::nlohmann_json)
target_link_options(workings_api PRIVATE -Wl,--exclude-libs,ALL)
target_compile_features(workings_api PUBLIC cxx_std_20)
target_sources(workings_api PUBLIC FILE_SET HEADERS
  BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${PROJECT_SOURCE_DIR}/include/workings/workings.h)
set_target_properties(workings_api PROPERTIES OUTPUT_NAME workings EXPORT_NAME workings
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

foreach(name paint course documents api)
  target_compile_options(workings_${name} PRIVATE ${compile_quickly})
endforeach()
