cmake_minimum_required(VERSION 3.22)
file(STRINGS VERSION CROWD_VERSION)
project(sqlite_crowd VERSION ${CROWD_VERSION} LANGUAGES NONE)

option(CROWD_TESTS "Build the tests (needs doctest)" OFF)
option(CROWD_UNITY "Compile each folder as one file" ON)
option(CROWD_WERROR "Treat warnings as errors" OFF)
set(CROWD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(CROWD_PREBUILT "" CACHE FILEPATH "A crowd.so to put in the wheel, so that nothing is compiled")
set(CROWD_NOTICES ${PROJECT_SOURCE_DIR}/extension/packaging/THIRD_PARTY_NOTICES CACHE FILEPATH
  "The licences of what the loadable file links in")

include(cmake/language_packages.cmake)
if(CROWD_PREBUILT)
  add_custom_target(crowd) # What pyproject.toml builds.
  cmake_path(GET CROWD_PREBUILT EXTENSION LAST_ONLY suffix)
  crowd_install_language_packages(${CROWD_PREBUILT} ${suffix})
  return()
endif()

include(cmake/toolchain.cmake)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No contraction and one kind of char, so that every CPU gives the same results.
add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi -ffp-contract=off -fsigned-char -fno-math-errno
                    -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # GCC 12 misreads std::string's own code.
  add_compile_options(-Wno-subobject-linkage) # It takes the files of a unity build for headers.
endif()
if(CROWD_WERROR)
  add_compile_options(-Werror)
endif()
if(CROWD_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

include(cmake/dependencies.cmake)
include(cmake/sources.cmake)
add_subdirectory(core)
add_subdirectory(extension)
if(EMSCRIPTEN)
  add_subdirectory(extension/packaging/wasm)
endif()
crowd_install_language_packages($<TARGET_FILE:crowd> $<TARGET_FILE_SUFFIX:crowd>)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING AND NOT CROWD_SANITIZE)
  include(cmake/static_library.cmake) # It needs the GNU tools for ELF.
  include(cmake/install.cmake)
else()
  install(TARGETS crowd LIBRARY DESTINATION lib)
endif()
if(CROWD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
