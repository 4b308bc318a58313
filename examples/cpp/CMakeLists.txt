cmake_minimum_required(VERSION 3.22)
project(my_study CXX)

# An installed isoflop, or with -DISOFLOP_GIT=<url> one that is fetched and built here.
if(ISOFLOP_GIT)
  include(FetchContent)
  FetchContent_Declare(isoflop GIT_REPOSITORY ${ISOFLOP_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(isoflop)
else()
  find_package(isoflop 0.1 REQUIRED)
endif()

add_executable(my_study main.cpp)
target_link_libraries(my_study PRIVATE isoflop::isoflop)
