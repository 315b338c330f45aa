if(NOT TARGET GTest::gmock_main)
  find_package(GTest REQUIRED)
endif()
add_compile_options(${compile_quickly})

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC workings_course workings_render GTest::gmock_main hwy::hwy fmt::fmt
                                          nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(test_support PRIVATE
  WORKINGS_ROOT="${PROJECT_SOURCE_DIR}" WORKINGS_PROGRAM="$<TARGET_FILE:workings>")

# These need neither the command nor the drawing libraries, so a cross-compiler can build them.
set(engine_tests base_test kernels_test models_test)

# One program for each folder, such as build/tests/kernels_test.
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS tests)
  string(REGEX REPLACE "/.*" "_test" program ${source})
  if(CMAKE_CROSSCOMPILING AND NOT program IN_LIST engine_tests)
    continue()
  endif()
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE test_support)
    if(NOT program IN_LIST engine_tests)
      add_dependencies(${program} workings)
      # HTML, JSON, lessons and marking must link without the drawing and workbook libraries.
      if(NOT program MATCHES "^(render|course)_test$")
        target_link_libraries(${program} PRIVATE workings_containers workings_documents)
      endif()
    endif()
    add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()
add_custom_target(engine_tests DEPENDS ${engine_tests})
if(CMAKE_CROSSCOMPILING)
  return()
endif()

target_link_libraries(playground_test PRIVATE workings_playground)
target_link_libraries(api_test PRIVATE workings::workings)
find_package(GIF REQUIRED)
find_package(PNG REQUIRED)
target_link_libraries(paint_test PRIVATE GIF::GIF PNG::PNG)
target_link_libraries(xlsx_test PRIVATE PkgConfig::XLSX)

# For scripts/fuzz.
add_library(fuzz_targets STATIC fuzz/targets.cpp ${PROJECT_SOURCE_DIR}/cli/libsvm/ranges.cpp)
target_include_directories(fuzz_targets PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(fuzz_targets PUBLIC workings_containers workings_documents fmt::fmt nlohmann_json::nlohmann_json PkgConfig::XLSX)
target_link_libraries(fuzz_test PRIVATE fuzz_targets)
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/main.cpp)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
