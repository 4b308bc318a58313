# Everything in the library but the SIMD loops and the CUDA backend.
file(GLOB core_sources CONFIGURE_DEPENDS base/*.cpp model/*.cpp reference/*.cpp sweep/*.cpp cube/*.cpp plan/*.cpp
     table/*.cpp fit/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/no_cuda.cpp$")
add_library(isoflop_core OBJECT ${core_sources} ../kernels/simd/dispatch.cpp)
target_link_libraries(isoflop_core PRIVATE isoflop_internal isoflop_headers)

if(ISOFLOP_HAS_CUDA)
  add_library(isoflop_cuda OBJECT sweep/cuda_backend.cu)
  target_include_directories(isoflop_cuda PRIVATE ../kernels/gpu/device)
  target_compile_options(isoflop_cuda PRIVATE --fmad=false --expt-relaxed-constexpr)
  set(cuda_runtime CUDA::cudart_static)
else()
  add_library(isoflop_cuda OBJECT sweep/no_cuda.cpp)
endif()
target_link_libraries(isoflop_cuda PRIVATE isoflop_internal)
set(objects $<TARGET_OBJECTS:isoflop_core> $<TARGET_OBJECTS:isoflop_cuda> ${ISOFLOP_SIMD_OBJECTS})

# For other projects. Being shared, it asks them for none of its own dependencies.
add_library(isoflop SHARED ${objects})
add_library(isoflop::isoflop ALIAS isoflop)
set_target_properties(isoflop PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(isoflop INTERFACE cxx_std_20)
target_include_directories(isoflop INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(isoflop PRIVATE ${ISOFLOP_SHARED_DEPENDENCIES} ${cuda_runtime})

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# For this project's own programs.
add_library(isoflop_static STATIC ${objects})
set_target_properties(isoflop_static PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(isoflop_static PUBLIC ${ISOFLOP_LIBRARIES} ${cuda_runtime})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp plot/*.cpp)
add_library(isoflop_cli OBJECT ${cli_sources})
target_link_libraries(isoflop_cli PUBLIC isoflop_internal isoflop_headers PRIVATE CLI11::CLI11)

function(add_program name with_mpi)
  set(launch ${PROJECT_SOURCE_DIR}/src/launch)
  add_executable(${name} $<IF:$<BOOL:${with_mpi}>,${launch}/with_mpi.cpp,${launch}/without_mpi.cpp>)
  target_link_libraries(${name} PRIVATE isoflop_cli isoflop_static $<$<BOOL:${with_mpi}>:MPI::MPI_CXX>)
endfunction()
add_program(isoflop_program ${ISOFLOP_MPI})
set_target_properties(isoflop_program PROPERTIES OUTPUT_NAME isoflop)
