# Every dependency is header-only or linked statically, so crowd.so needs only libc and libm.
find_package(Threads REQUIRED)
add_library(crowd_dependencies INTERFACE)
target_link_libraries(crowd_dependencies INTERFACE Threads::Threads)
target_compile_definitions(crowd_dependencies INTERFACE
  EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY UTF8PROC_STATIC XXH_INLINE_ALL)

set(missing_packages "")

macro(crowd_require_header name header package)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES eigen3)
  if(${name}_INCLUDE_DIR)
    target_include_directories(crowd_dependencies SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
  else()
    list(APPEND missing_packages ${package})
  endif()
endmacro()

macro(crowd_require_archive name archive package)
  find_library(${name}_ARCHIVE ${archive})
  if(${name}_ARCHIVE)
    target_link_libraries(crowd_dependencies INTERFACE ${${name}_ARCHIVE})
  else()
    list(APPEND missing_packages ${package})
  endif()
endmacro()

crowd_require_header(SQLITE sqlite3ext.h libsqlite3-dev)
crowd_require_header(EIGEN Eigen/Core libeigen3-dev)
crowd_require_header(BOOST boost/random/gamma_distribution.hpp libboost-dev)
crowd_require_header(JSON nlohmann/json.hpp nlohmann-json3-dev)
crowd_require_header(XXHASH xxhash.h libxxhash-dev)
crowd_require_header(UTF8PROC utf8proc.h libutf8proc-dev)
crowd_require_archive(UTF8PROC libutf8proc.a libutf8proc-dev)
if(CROWD_TESTS)
  crowd_require_header(DOCTEST doctest/doctest.h doctest-dev)
endif()

if(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "Missing build dependencies. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n")
endif()
