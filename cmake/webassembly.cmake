# The flags for WebAssembly.
set(maximum_memory 2147483648)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-msimd128 -fwasm-exceptions)
add_link_options(-fwasm-exceptions -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=${maximum_memory} -sSTACK_SIZE=8MB)
add_compile_definitions(WORKINGS_MAXIMUM_MEMORY=${maximum_memory}.0 HWY_COMPILE_ONLY_STATIC)
