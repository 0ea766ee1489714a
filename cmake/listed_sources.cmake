# The source files that a .def list names: MACRO(name) stands for folder/name.cpp.
function(crowd_listed_sources result list_file folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
  file(STRINGS ${list_file} sources REGEX "^CROWD_")
  list(TRANSFORM sources REPLACE ".*\\((.*)\\).*" "${folder}/\\1.cpp")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
