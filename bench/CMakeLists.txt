add_executable(one_row EXCLUDE_FROM_ALL one_row.cpp)
target_link_libraries(one_row PRIVATE workings_pipeline fmt::fmt)
set_target_properties(one_row PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(read_file EXCLUDE_FROM_ALL read_file.cpp)
target_link_libraries(read_file PRIVATE workings_data)
