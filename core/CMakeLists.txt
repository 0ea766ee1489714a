crowd_add_objects(crowd_core)
target_include_directories(crowd_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(crowd_core PUBLIC crowd_dependencies)

# These have no loops that gain from -O3, and the report only joins strings.
crowd_optimise(crowd_core -O2 core/base core/kinds/classes core/kinds/classes/decisions
               core/kinds/classes/next core/kinds/classes/tables core/kinds/common
               core/kinds/common/decisions)
crowd_optimise(crowd_core -O2 core/kinds/marks)
crowd_optimise(crowd_core -O1 core/report core/kinds/classes/report)
# Eigen's decompositions and Boost's distributions are slow to compile, and seldom run.
set_source_files_properties(math/three_views.cpp math/distributions.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
