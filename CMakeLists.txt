cmake_minimum_required(VERSION 3.22)
# C is for FindHDF5.
project(isoflop VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Plan language-model training with scaling laws")

option(ISOFLOP_CUDA "Build the CUDA backend if nvcc is found" ON)
option(ISOFLOP_EXPLORER "Build the explorer if D3 and libevent are found" ON)
option(ISOFLOP_MPI "Let mpirun or srun share a sweep between processes" OFF)
option(ISOFLOP_TESTS "Build the tests, if GoogleTest is found, and the benchmark driver" ${PROJECT_IS_TOP_LEVEL})
option(ISOFLOP_STATIC "Link programs statically where archives exist, so that they start fast and travel" ${PROJECT_IS_TOP_LEVEL})
option(ISOFLOP_PYTHON "Build the Python package, which needs nanobind" OFF)
option(ISOFLOP_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes on the header-only libraries, so files are compiled in batches.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Explorer.cmake)
include(cmake/Layers.cmake)
configure_file(cmake/version.hpp.in generated/version.hpp)

# How the project's own sources are compiled. Users of the library get none of it.
add_library(isoflop_internal INTERFACE)
target_include_directories(isoflop_internal INTERFACE include src kernels ${PROJECT_BINARY_DIR}/generated)
# Without contraction a formula gives the same bits wherever it is inlined.
# GCC 12 gives false -Wrestrict warnings on plain string concatenation.
target_compile_options(isoflop_internal INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno;-Wall;-Wextra;-Wpedantic;$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>>")
if(ISOFLOP_WERROR)
  target_compile_options(isoflop_internal INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Werror>
                         "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>")
endif()

add_subdirectory(kernels)
add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(ISOFLOP_PYTHON)
  add_subdirectory(python)
endif()
if(ISOFLOP_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
