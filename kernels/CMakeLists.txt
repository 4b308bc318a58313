# The SIMD loops are compiled once per instruction set, and simd/dispatch.cpp chooses at run time.
set(simd_objects)
function(add_simd_kernels name)
  add_library(isoflop_${name} OBJECT simd/loops.cpp simd/search_loops.cpp simd/fit_loop.cpp)
  set_target_properties(isoflop_${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(isoflop_${name} PRIVATE isoflop_internal xsimd)
  target_compile_definitions(isoflop_${name} PRIVATE ISOFLOP_SIMD=${name} ISOFLOP_SIMD_NAME="${name}")
  # Optimised in every build type: a helper left out of line could be shared between instruction sets.
  # -fno-tree-ter keeps a Pack's registers interleaved as written.
  # GCC 12's own AVX-512 headers trip its uninitialised-value warnings.
  target_compile_options(isoflop_${name} PRIVATE -O3 ${ARGN} "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter;-Wno-maybe-uninitialized;-Wno-uninitialized>")
  # Its searches for aliases would take a fifth of its time on functions this long.
  target_compile_options(isoflop_${name} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:--param=sccvn-max-alias-queries-per-access=100;--param=dse-max-alias-queries-per-store=32>")
  set(simd_objects ${simd_objects} $<TARGET_OBJECTS:isoflop_${name}> PARENT_SCOPE)
endfunction()

add_simd_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # By default GCC copies a Pack in halves of registers, which stalls the load that follows.
  add_simd_kernels(avx2 -march=x86-64-v3 "$<$<CXX_COMPILER_ID:GNU>:-mtune=znver3$<SEMICOLON>-mmove-max=256$<SEMICOLON>-mstore-max=256>")
  add_simd_kernels(avx512 -march=x86-64-v4 -mprefer-vector-width=512
                   "$<$<CXX_COMPILER_ID:GNU>:-mmove-max=512$<SEMICOLON>-mstore-max=512>")
endif()
set(ISOFLOP_SIMD_OBJECTS ${simd_objects} PARENT_SCOPE)
