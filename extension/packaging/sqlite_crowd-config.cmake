# find_package(sqlite_crowd) gives two targets:
#   sqlite_crowd::static    to link; it brings sqlite_crowd.h and SQLite::SQLite3
#   sqlite_crowd::loadable  crowd.so, for $<TARGET_FILE:...>
include(CMakeFindDependencyMacro)
find_dependency(Threads)
# A project with a SQLite of its own defines this target first.
if(NOT TARGET SQLite::SQLite3)
  find_dependency(SQLite3 3.39)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/sqlite_crowd-targets.cmake)
