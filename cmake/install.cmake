# cmake --install, and the tarball and the .deb that CPack makes of it.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DOCDIR share/doc/sqlite-crowd CACHE PATH "Where the manual is installed")
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sqlite_crowd)
set(packaging ${PROJECT_SOURCE_DIR}/extension/packaging)

# In the library folder itself, so that ".load crowd" finds it with no path.
set_target_properties(crowd PROPERTIES EXPORT_NAME loadable)
install(TARGETS crowd crowd_static EXPORT sqlite_crowd
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES extension/sqlite_crowd.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY sql/ DESTINATION ${CMAKE_INSTALL_DATADIR}/sqlite-crowd)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES ${packaging}/THIRD_PARTY_NOTICES DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT sqlite_crowd NAMESPACE sqlite_crowd:: FILE sqlite_crowd-targets.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(sqlite_crowd-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${packaging}/sqlite_crowd-config.cmake
  ${PROJECT_BINARY_DIR}/sqlite_crowd-config-version.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME sqlite-crowd)
set(CPACK_PACKAGE_FILE_NAME sqlite-crowd-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "SQLite extension that aggregates crowd and LLM-judge labels")
set(CPACK_PACKAGE_DESCRIPTION "Consensus labels, their confidence and each worker's reliability,
computed in SQL. Holds the loadable file, a static library and a C header.")
set(CPACK_PACKAGE_CONTACT "The sqlite-crowd maintainers")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "sqlite3 (>= 3.39)")
include(CPack)
