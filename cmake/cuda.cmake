# Adds the CUDA back end to the kernels, if there is a toolkit. The program needs none of it to start.
option(WORKINGS_CUDA "Build the CUDA back end if nvcc is found" ON)

if(WORKINGS_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(WORKINGS_CUDA AND CMAKE_CUDA_COMPILER)
  # C++20 needs CUDA 12.
  find_package(CUDAToolkit 12)
endif()

if(NOT (WORKINGS_CUDA AND CUDAToolkit_FOUND))
  target_sources(workings_kernels PRIVATE src/kernels/cuda/absent.cpp)
  return()
endif()

# Turing, Ampere and Ada, Hopper; and code that the driver compiles for later ones.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
# CMake 3.25.1 does not know these flags.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(workings_cuda OBJECT src/kernels/cuda/cuda_gpu.cpp src/kernels/cuda/launch.cu)
target_link_libraries(workings_cuda PRIVATE workings_base CUDA::toolkit)
# A toolkit is often installed outside the loader's path.
cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cublas_folder)
set_property(SOURCE src/kernels/cuda/cuda_gpu.cpp
  PROPERTY COMPILE_DEFINITIONS WORKINGS_CUBLAS_FOLDER="${cublas_folder}")
set_target_properties(workings_cuda PROPERTIES UNITY_BUILD OFF CUDA_STANDARD 20
  CUDA_VISIBILITY_PRESET hidden)
# The arithmetic is the processor's: denormals flushed, and nothing contracted. Warning 554
# overlooks the constraint on a View's conversion.
target_compile_options(workings_cuda PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr --ftz=true --fmad=false
  --diag-suppress=554>)
target_sources(workings_kernels PRIVATE $<TARGET_OBJECTS:workings_cuda>)
target_link_libraries(workings_kernels PRIVATE CUDA::cudart_static)
