# Enables C++, or stops with what to do. CMake's own message names no package.
if(APPLE OR WIN32)
  message(FATAL_ERROR "sqlite-crowd builds on Linux only. Use a Linux container, or WSL.")
endif()
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(any_compiler NAMES c++ g++ clang++ NO_CACHE)
  if(NOT any_compiler)
    message(FATAL_ERROR "Missing a C++20 compiler. On Debian or Ubuntu:\n"
                        "  sudo apt-get install g++\n")
  endif()
endif()
enable_language(C CXX)
