# An object library of all sources below the current folder.
#
# Under CROWD_UNITY each folder compiles as one file, so that the standard library's templates are
# instantiated once for all of them. Private names must therefore be unique within a folder.
function(crowd_add_objects target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/node_modules/")
  add_library(${target} OBJECT ${sources})
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CROWD_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Compiles these folders' own files at another level in a release build.
function(crowd_optimise target level)
  foreach(folder IN LISTS ARGN)
    file(GLOB files ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(CROWD_UNITY)
      set(files ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx)
    endif()
    set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
  endforeach()
endfunction()
