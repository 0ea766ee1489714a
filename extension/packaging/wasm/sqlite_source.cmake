# Sets sqlite_source to SQLite's whole source tree; the amalgamation lacks the JavaScript API.
# package.json names the declarations of the same version.
set(file sqlite3_3.53.4.orig.tar.xz)
set(hash 05366adc8ee80c6b1faa71285b49d133c2121238ca58934b077fdeb95934abd4)
set(pin_sqlite3 s/sqlite3/${file} ${hash} sqlite3-3.53.4)
set(archive ${CROWD_DOWNLOADS}/${file})

# It is newer than the release whose lists crowd_download gives to apt, so apt gets its address.
find_program(CROWD_APT_HELPER apt-helper PATHS /usr/lib/apt NO_CMAKE_FIND_ROOT_PATH)
if(CROWD_APT_HELPER AND CROWD_MIRROR AND NOT EXISTS ${archive})
  file(MAKE_DIRECTORY ${CROWD_DOWNLOADS})
  execute_process(COMMAND ${CROWD_APT_HELPER} -o APT::Sandbox::User=root download-file
    ${CROWD_MIRROR}/pool/main/s/sqlite3/${file} ${archive} SHA256:${hash} OUTPUT_QUIET)
endif()

crowd_download(sqlite3 sqlite_source)
if(NOT sqlite_source)
  message(FATAL_ERROR "Cannot get ${file} from '${CROWD_MIRROR}'. Debian keeps every version: save "
    "https://snapshot.debian.org/file/de280fe9be54a8b703352cfe890b06f4db8013f2 as ${archive}, "
    "and try again.")
endif()
