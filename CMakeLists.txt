cmake_minimum_required(VERSION 3.22)
file(STRINGS VERSION CROWD_VERSION)
project(sqlite_crowd VERSION ${CROWD_VERSION} LANGUAGES C CXX)

option(CROWD_TESTS "Build the tests (needs doctest)" OFF)
option(CROWD_WERROR "Treat warnings as errors" OFF)
set(CROWD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No contraction, so that every CPU gives the same results.
add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi -ffp-contract=off -fno-math-errno
                    -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # GCC 12 misreads std::string's own code.
endif()
if(CROWD_WERROR)
  add_compile_options(-Werror)
endif()
if(CROWD_SANITIZE)
  add_compile_options(-fsanitize=${CROWD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CROWD_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/listed_sources.cmake)
add_subdirectory(core)
add_subdirectory(extension)
if(CROWD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
