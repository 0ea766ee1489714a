cmake_minimum_required(VERSION 3.22)
project(consensus LANGUAGES C)

find_package(sqlite_crowd REQUIRED)
add_executable(consensus main.c)
target_link_libraries(consensus PRIVATE sqlite_crowd::static)
