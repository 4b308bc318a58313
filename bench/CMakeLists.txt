add_executable(isoflop-bench api_bench.cpp)
target_link_libraries(isoflop-bench PRIVATE isoflop_static isoflop_internal isoflop_headers)
