crowd_add_objects(crowd_extension)
target_link_libraries(crowd_extension PUBLIC crowd_core)
target_compile_options(crowd_extension PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_definitions(crowd_extension PRIVATE CROWD_VERSION="${PROJECT_VERSION}")

if(APPLE)
  add_library(crowd SHARED) # crowd.dylib, the name that SQLite tries. A module would be crowd.so.
else()
  add_library(crowd MODULE)
endif()
target_link_libraries(crowd PRIVATE crowd_extension crowd_core)
set_target_properties(crowd PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Only the entry points are exported, and only the system's own libraries are needed.
if(APPLE)
  set_target_properties(crowd PROPERTIES INSTALL_NAME_DIR @rpath BUILD_WITH_INSTALL_NAME_DIR ON)
  target_link_options(crowd PRIVATE LINKER:-dead_strip)
elseif(WIN32)
  target_link_options(crowd PRIVATE -static LINKER:--gc-sections)
elseif(NOT EMSCRIPTEN)
  set_target_properties(crowd PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Without nodelete, each load and close would leak the C++ run time's emergency pool.
  target_link_options(crowd PRIVATE
    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
  if(NOT CROWD_SANITIZE)
    target_link_options(crowd PRIVATE -static-libstdc++ -static-libgcc
      LINKER:--gc-sections LINKER:-z,defs)
    if(NOT ZIG) # zig does this unasked, and refuses the flag.
      target_link_options(crowd PRIVATE LINKER:--as-needed)
    endif()
  endif()
endif()

# zig's support library would replace glibc's memset, exp and log with slower ones. On x86-64 only
# Eigen's complex division needs it, and that can be compiled inline.
if(ZIG_TARGET MATCHES "x86_64-linux-gnu")
  target_link_options(crowd PRIVATE -rtlib=none)
  set(eigen_file SOURCE ${PROJECT_SOURCE_DIR}/core/math/three_views.cpp TARGET_DIRECTORY crowd_core)
  set_property(${eigen_file} APPEND PROPERTY COMPILE_OPTIONS -fcx-fortran-rules)
  set_property(${eigen_file} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()
