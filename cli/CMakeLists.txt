file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(workings ${sources})
target_link_libraries(workings PRIVATE workings_course workings_render CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
set_target_properties(workings PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
