file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp math/*.cpp data/*.cpp model/*.cpp quality/*.cpp
  report/*.cpp)
crowd_listed_sources(estimators registry.def estimators)

add_library(crowd_core OBJECT ${sources} ${estimators} registry.cpp)
target_include_directories(crowd_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crowd_core PUBLIC crowd_dependencies)
target_precompile_headers(crowd_core PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)

# These only join strings, and optimising them further would double their compile time.
file(GLOB report_sources report/*.cpp)
set_source_files_properties(${report_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
