# Enables C++, or stops with what to do. CMake's own message names no package.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(any_compiler NAMES c++ g++ clang++ NO_CACHE)
  if(NOT any_compiler)
    message(FATAL_ERROR "Missing a C++20 compiler. On Debian or Ubuntu:\n"
                        "  sudo apt-get install g++\n"
                        "On macOS, run xcode-select --install. On Windows, install MSYS2's Clang.")
  endif()
endif()
if(APPLE AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_OSX_DEPLOYMENT_TARGET)
  # The first whose C++ library writes doubles with to_chars.
  set(CMAKE_OSX_DEPLOYMENT_TARGET 13.3 CACHE STRING "The oldest macOS to run on" FORCE)
endif()
enable_language(C CXX)
if(MSVC)
  message(FATAL_ERROR "The vector code needs Clang or GCC, not Visual C++. In an MSYS2 CLANG64 "
                      "shell, configure a new build folder with -G Ninja.")
endif()
