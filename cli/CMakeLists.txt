file(GLOB sources CONFIGURE_DEPENDS *.cpp libsvm/*.cpp)
add_executable(workings ${sources})
target_include_directories(workings PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(workings PRIVATE workings_documents workings_playground workings_mpi CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
target_compile_options(workings PRIVATE ${compile_quickly})
set_target_properties(workings PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
