# Every dependency is header-only or linked statically, so crowd.so needs only libc and libm.
# What the system lacks is downloaded. A cross build takes nothing from the system.
include(${CMAKE_CURRENT_LIST_DIR}/downloads.cmake)

add_library(crowd_dependencies INTERFACE)
# Eigen's own vector code rounds differently on each kind of CPU.
target_compile_definitions(crowd_dependencies INTERFACE
  EIGEN_DONT_PARALLELIZE EIGEN_DONT_VECTORIZE EIGEN_MPL2_ONLY UTF8PROC_STATIC XXH_INLINE_ALL)
if(NOT EMSCRIPTEN) # Its threads need HTTP headers that a static page cannot set.
  find_package(Threads REQUIRED)
  target_link_libraries(crowd_dependencies INTERFACE Threads::Threads)
endif()

set(missing_packages "")

# Setting <name>_INCLUDE_DIR chooses another copy.
macro(crowd_require_header name header package)
  if(NOT CMAKE_CROSSCOMPILING)
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES eigen3)
  endif()
  if(NOT ${name}_INCLUDE_DIR)
    crowd_download(${package} ${name}_INCLUDE_DIR)
  endif()
  if(${name}_INCLUDE_DIR)
    target_include_directories(crowd_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  else()
    list(APPEND missing_packages ${package})
  endif()
endmacro()

crowd_require_header(SQLITE sqlite3ext.h libsqlite3-dev)
crowd_require_header(EIGEN Eigen/Core libeigen3-dev)
crowd_require_header(BOOST boost/random/gamma_distribution.hpp libboost-dev)
crowd_require_header(JSON nlohmann/json.hpp nlohmann-json3-dev)
crowd_require_header(XXHASH xxhash.h libxxhash-dev)
crowd_require_header(FAST_FLOAT fast_float/fast_float.h libfast-float-dev)
if(CROWD_TESTS)
  crowd_require_header(DOCTEST doctest/doctest.h doctest-dev)
endif()

# utf8proc is the one library with code of its own: the system's archive, or else its source.
if(NOT CMAKE_CROSSCOMPILING)
  find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
  find_library(UTF8PROC_ARCHIVE libutf8proc.a)
endif()
if(NOT UTF8PROC_INCLUDE_DIR OR NOT UTF8PROC_ARCHIVE)
  crowd_download(libutf8proc-dev UTF8PROC_INCLUDE_DIR)
  set(UTF8PROC_ARCHIVE crowd_utf8proc)
endif()
if(NOT UTF8PROC_INCLUDE_DIR)
  list(APPEND missing_packages libutf8proc-dev)
elseif(UTF8PROC_ARCHIVE STREQUAL "crowd_utf8proc")
  add_library(crowd_utf8proc STATIC ${UTF8PROC_INCLUDE_DIR}/utf8proc.c)
  target_compile_definitions(crowd_utf8proc PRIVATE UTF8PROC_STATIC)
  target_compile_options(crowd_utf8proc PRIVATE -w)
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "Missing build dependencies. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n"
                      "Or let CMake download them: set CROWD_MIRROR to a Debian mirror that this "
                      "machine reaches. It is now '${CROWD_MIRROR}'.")
endif()
target_include_directories(crowd_dependencies SYSTEM INTERFACE ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(crowd_dependencies INTERFACE ${UTF8PROC_ARCHIVE})
