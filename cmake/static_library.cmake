# libsqlite_crowd.a: the loadable file's objects and libraries, merged into one object in which
# only the entry point is global. So an application may link other extensions, each with its own
# sqlite3_api, and its own Eigen or utf8proc, without a clash or a silently shared template.
set(merged ${PROJECT_BINARY_DIR}/sqlite_crowd.o)
# Without the precompiled headers, which CMake counts as objects.
set(objects "$<FILTER:$<TARGET_OBJECTS:crowd_extension>,EXCLUDE,cmake_pch>"
            "$<FILTER:$<TARGET_OBJECTS:crowd_core>,EXCLUDE,cmake_pch>")
set(archives ${UTF8PROC_ARCHIVE})
if(TARGET crowd_utf8proc)
  set(archives $<TARGET_FILE:crowd_utf8proc>)
endif()

add_custom_command(OUTPUT ${merged}
  # Template instances leave their groups, or the final link would swap them for the application's.
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -Wl,--force-group-allocation
          -o ${merged} ${objects} ${archives}
  # A "unique" symbol can be made local only once it is weak.
  COMMAND ${CMAKE_OBJCOPY} --wildcard "--weaken-symbol=_Z*" ${merged}
  COMMAND ${CMAKE_OBJCOPY} --keep-global-symbol=sqlite3_crowd_init ${merged}
  DEPENDS crowd_extension crowd_core ${objects} ${archives}
  COMMENT "Merging the objects of the static library"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(crowd_static STATIC ${merged})
set_target_properties(crowd_static PROPERTIES
  OUTPUT_NAME sqlite_crowd EXPORT_NAME static LINKER_LANGUAGE C)
# The C++ library is named, so that a project with only a C compiler enabled can link.
target_link_libraries(crowd_static INTERFACE
  $<INSTALL_INTERFACE:SQLite::SQLite3> stdc++ m Threads::Threads)
