crowd_add_objects(crowd_core)
target_include_directories(crowd_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crowd_core PUBLIC crowd_dependencies)

# These only join strings, and optimising them further would double their compile time.
file(GLOB report_sources kinds/classes/report/*.cpp)
if(CROWD_UNITY)
  set(report_sources ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/crowd_core.dir/Unity/unity_core_kinds_classes_report_cxx.cxx)
endif()
set_source_files_properties(${report_sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
