find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(STATUS "isoflop: GoogleTest was not found, so the tests are not built")
  return()
endif()

# Beside the test programs, so that they can be carried to another machine together.
file(COPY golden DESTINATION ${PROJECT_BINARY_DIR})

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_library(isoflop_test_cases OBJECT ${test_sources})
target_link_libraries(isoflop_test_cases PUBLIC isoflop_internal isoflop_headers GTest::gtest_main)
target_compile_options(isoflop_test_cases PRIVATE -O1)

add_executable(isoflop-tests)
target_link_libraries(isoflop-tests PRIVATE isoflop_test_cases isoflop_static)
add_test(NAME library COMMAND isoflop-tests)

# The program as ISOFLOP_MPI builds it, whether or not that is on.
if(MPI_CXX_FOUND)
  add_program(isoflop-with-mpi ON)
endif()

# The same cases again, with the CUDA backend's own source compiled for the host.
if(ISOFLOP_HAS_CUDA)
  add_executable(isoflop-tests-cuda-on-host cuda_on_host/backend.cpp cuda_on_host/fault_test.cpp
                 $<TARGET_OBJECTS:isoflop_core> ${ISOFLOP_SIMD_OBJECTS})
  target_include_directories(isoflop-tests-cuda-on-host PRIVATE . cuda_on_host)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl_folders)
  target_include_directories(isoflop-tests-cuda-on-host SYSTEM PRIVATE ${cccl_folders} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(isoflop-tests-cuda-on-host PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  # Thrust passes a null pointer to a policy that it never reads.
  target_compile_options(isoflop-tests-cuda-on-host PRIVATE -fno-sanitize=null,object-size)
  target_link_libraries(isoflop-tests-cuda-on-host PRIVATE isoflop_test_cases ${ISOFLOP_LIBRARIES})
  add_test(NAME cuda-on-host COMMAND isoflop-tests-cuda-on-host --gtest_filter=*/cuda:Cuda*)
endif()

# Always compiled, so that it keeps up; linked only on request, as that takes clang's libFuzzer.
add_library(isoflop_fuzz_target OBJECT fuzz/parsers.cpp)
target_link_libraries(isoflop_fuzz_target PUBLIC isoflop_internal isoflop_headers)
add_executable(isoflop-fuzz EXCLUDE_FROM_ALL)
target_link_libraries(isoflop-fuzz PRIVATE isoflop_fuzz_target isoflop_static -fsanitize=fuzzer)
