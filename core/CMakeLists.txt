file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.cpp math/*.cpp data/*.cpp model/*.cpp quality/*.cpp
  report/*.cpp)
crowd_listed_sources(estimators registry.def estimators)

add_library(crowd_core OBJECT ${sources} ${estimators} registry.cpp)
target_include_directories(crowd_core PUBLIC ${PROJECT_BINARY_DIR}/listed ${PROJECT_SOURCE_DIR})
target_link_libraries(crowd_core PUBLIC crowd_dependencies)
