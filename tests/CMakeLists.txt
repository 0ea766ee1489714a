set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
if(CROWD_SANITIZE)
  add_compile_definitions(CROWD_SANITIZED)
else()
  add_compile_options(-O1)
endif()
add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC crowd_dependencies)

function(crowd_add_tests name)
  add_executable(${name}_tests ${ARGN})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE test_main)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp core/*.cpp contract/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
crowd_add_tests(core ${sources})
target_link_libraries(core_tests PRIVATE crowd_core)
target_precompile_headers(core_tests PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

find_package(SQLite3 REQUIRED)

crowd_add_tests(process host/process_test.cpp)
target_link_libraries(process_tests PRIVATE SQLite::SQLite3)
target_compile_definitions(process_tests PRIVATE CROWD_EXTENSION="$<TARGET_FILE:crowd>")
add_dependencies(process_tests crowd)
# glibc counts the blocks in its thread caches as used, and they take many cycles to fill.
set_tests_properties(process PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

crowd_add_tests(allocation host/allocation_test.cpp host/memory_estimate_test.cpp
  host/failing_allocator.cpp support/crowds.cpp)
target_link_libraries(allocation_tests PRIVATE crowd_extension crowd_core SQLite::SQLite3)
foreach(symbol malloc calloc realloc aligned_alloc free sqlite3_open sqlite3_prepare_v2 sqlite3_step)
  target_link_options(allocation_tests PRIVATE LINKER:--wrap=${symbol})
endforeach()

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  # Declared in every build, so that clang-tidy finds its flags.
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE crowd_extension crowd_core SQLite::SQLite3)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer -static-libsan)
endforeach()

# The tests' crowds, for programs without doctest's runner.
add_library(trial_crowds OBJECT support/crowds.cpp support/ordinary_crowds.cpp)
target_compile_definitions(trial_crowds PRIVATE DOCTEST_CONFIG_DISABLE)
target_link_libraries(trial_crowds PRIVATE crowd_core)

foreach(name auto_trials method_trials pin_trials thread_gain)
  add_executable(${name} bench/${name}.cpp)
  target_link_libraries(${name} PRIVATE crowd_core trial_crowds)
endforeach()
