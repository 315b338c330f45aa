# Only Open MPI's header is used here. Its library is loaded under mpirun, and not before.
option(WORKINGS_MPI "Support mpirun if Open MPI is found" ON)

if(WORKINGS_MPI)
  pkg_check_modules(OPEN_MPI ompi-c)
endif()

if(WORKINGS_MPI AND OPEN_MPI_FOUND)
  add_library(workings_mpi STATIC src/mpi/open_mpi.cpp)
  target_include_directories(workings_mpi SYSTEM PRIVATE ${OPEN_MPI_INCLUDE_DIRS})
  target_compile_definitions(workings_mpi PRIVATE OMPI_SKIP_MPICXX)
else()
  add_library(workings_mpi STATIC src/mpi/absent.cpp)
endif()
target_link_libraries(workings_mpi PUBLIC workings_base)
