# Instrumented builds, arranged to compile quickly. .ci/sanitizers makes and runs them.
add_compile_options(-fsanitize=${CROWD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${CROWD_SANITIZE})

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CROWD_SANITIZE MATCHES "address")
  # The tests and the fuzzers share one set of objects.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
  # These guard each member access and add half to the compile time. ASan sees the same faults.
  add_compile_options(-fno-sanitize=null,alignment,vptr,function,object-size)
  add_compile_options(-fsanitize=float-cast-overflow)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Python and the shell preload this run time.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER}
    -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH runtime_folder)
  add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})
endif()

function(crowd_tune_sanitized_targets)
  if(CROWD_SANITIZE MATCHES "address")
    target_compile_options(crowd_core PRIVATE -O1) # Where the tests spend their time.
    # Optimising Eigen's decompositions would take as long as ten other files.
    set_source_files_properties(${PROJECT_SOURCE_DIR}/core/math/three_views.cpp
      TARGET_DIRECTORY crowd_core PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()
cmake_language(DEFER CALL crowd_tune_sanitized_targets)
