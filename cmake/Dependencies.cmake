find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(xsimd REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
find_path(DEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

# The header-only libraries, and the headers of the rest.
add_library(isoflop_headers INTERFACE)
target_link_libraries(isoflop_headers INTERFACE fmt::fmt-header-only nlohmann_json::nlohmann_json Eigen3::Eigen)
target_include_directories(isoflop_headers SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS} ${OPENSSL_INCLUDE_DIR} ${DEFLATE_INCLUDE_DIR}
                           $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)

# What the shared library links, and what programs do. Debian's shared HDF5 loads three dozen libraries,
# which takes longer than most sweeps.
set(ISOFLOP_SHARED_DEPENDENCIES ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES} ${DEFLATE_LIBRARY} ${OPENSSL_CRYPTO_LIBRARY} Threads::Threads)
set(ISOFLOP_LIBRARIES ${ISOFLOP_SHARED_DEPENDENCIES})
if(ISOFLOP_STATIC)
  list(GET HDF5_C_LIBRARIES 0 shared_hdf5)
  cmake_path(GET shared_hdf5 PARENT_PATH hdf5_folder)
  set(archives)
  foreach(name hdf5_hl hdf5)
    find_library(ISOFLOP_ARCHIVE_${name} lib${name}.a PATHS ${hdf5_folder} NO_DEFAULT_PATH)
    list(APPEND archives ${ISOFLOP_ARCHIVE_${name}})
  endforeach()
  foreach(name sz aec z deflate crypto)
    find_library(ISOFLOP_ARCHIVE_${name} lib${name}.a)
    list(APPEND archives ${ISOFLOP_ARCHIVE_${name}})
  endforeach()
  if(NOT archives MATCHES NOTFOUND)
    # Dropping unused code also drops what needs the newest C library.
    set(ISOFLOP_LIBRARIES ${archives} ${CMAKE_DL_LIBS} Threads::Threads -static-libstdc++ -static-libgcc
        -Wl,--gc-sections)
  endif()
endif()

if(ISOFLOP_MPI OR ISOFLOP_TESTS)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(ISOFLOP_MPI AND NOT MPI_CXX_FOUND)
    message(FATAL_ERROR "ISOFLOP_MPI is on, but no MPI was found; install one, such as libopenmpi-dev")
  endif()
endif()
