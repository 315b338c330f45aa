function(bench_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} UNITY_BUILD OFF)
endfunction()

bench_program(exchange workings_mpi)
bench_program(fma_limit workings_kernels hwy::hwy)
bench_program(one_row workings::workings)
bench_program(read_file workings_containers)
bench_program(saved_row workings::workings)
# Highway includes the file again for each instruction set.
target_include_directories(fma_limit PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
