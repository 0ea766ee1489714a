file(GLOB sources CONFIGURE_DEPENDS sqlite/*.cpp source/*.cpp store/*.cpp table/*.cpp)
crowd_listed_sources(relations relations.def relations)
crowd_listed_sources(functions functions.def functions)

add_library(crowd_extension OBJECT ${sources} ${relations} ${functions} registration.cpp entry.cpp)
target_link_libraries(crowd_extension PUBLIC crowd_core)
target_precompile_headers(crowd_extension PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
target_compile_options(crowd_extension PRIVATE $<$<CONFIG:Release>:-O2>)
set_source_files_properties(functions/crowd_version.cpp PROPERTIES
  COMPILE_DEFINITIONS CROWD_VERSION="${PROJECT_VERSION}")

add_library(crowd MODULE)
target_link_libraries(crowd PRIVATE crowd_extension crowd_core)
set_target_properties(crowd PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Without nodelete, each load and close would leak the C++ run time's emergency pool.
target_link_options(crowd PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
if(NOT CROWD_SANITIZE)
  target_link_options(crowd PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--gc-sections LINKER:--as-needed LINKER:-z,defs)
endif()
