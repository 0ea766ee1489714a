# Pinned copies of the dependencies, for any system. They are Debian 12's, so that every platform
# compiles the headers that the tests ran with. CMake unpacks them itself.
set(CROWD_MIRROR http://deb.debian.org/debian CACHE STRING
  "The Debian mirror from which missing dependencies come; empty to download nothing")
set(CROWD_DOWNLOADS ${PROJECT_BINARY_DIR}/downloads CACHE PATH
  "Where downloaded dependencies are kept; builds may share it")

# For each package: its file in the mirror, the file's SHA-256, and the folder to include.
set(pin_libboost-dev b/boost1.74/libboost1.74-dev_1.74.0+ds1-21_amd64.deb
  ba14fe04d7f138f874bd3ab3a20c4fd1e9f654e271449b8f3e48d20f942dbb93 usr/include)
set(pin_libeigen3-dev e/eigen3/libeigen3-dev_3.4.0-4_all.deb
  1a167bb381acb90c1d8450a8f3e66a09d216dbc64b33ac8a082a0912513ef939 usr/include/eigen3)
set(pin_libfast-float-dev f/fast-float/libfast-float-dev_3.9.0-1_amd64.deb
  2ec2a50472c2e99e3b5fdc776c2dca645ca760bac24c6624cc2a220db1b7d16d usr/include)
set(pin_libsqlite3-dev s/sqlite3/libsqlite3-dev_3.40.1-2+deb12u2_amd64.deb
  afb550eb103e717000a2c7adae2e06e3eebd2952bf7d243ae2f1ca8594307563 usr/include)
set(pin_libutf8proc-dev u/utf8proc/utf8proc_2.8.0.orig.tar.gz
  a0a60a79fe6f6d54e7d411facbfcc867a6e198608f2cd992490e46f04b1bcecc utf8proc-2.8.0)
set(pin_libxxhash-dev x/xxhash/libxxhash-dev_0.8.1-1_amd64.deb
  47e8309c6163f5ffa910520f6502cc264fda93dbb58ada840db4838575a86151 usr/include)
set(pin_nlohmann-json3-dev n/nlohmann-json3/nlohmann-json3-dev_3.11.2-2_all.deb
  ec57940def6b6186c30be0e0ee81d1e58f86d11a54a145b28686a1e3e4aae801 usr/include)
set(pin_doctest-dev d/doctest/doctest-dev_2.4.9~ds-1_all.deb
  b1b43598b8e7f347af1c00f2263f0a19af4c632c808a6fc78a0617eb494c2c94 usr/include)

# Where there is apt, it fetches, since it knows the machine's proxy. It gets lists of its own, so
# it needs no root and works on any release. The pinned hashes stand in for Debian's keys.
function(crowd_fetch_with_apt file)
  set(state ${CROWD_DOWNLOADS}/apt)
  set(apt ${CROWD_APT} -qq -o Dir::Etc::SourceList=${state}/sources.list -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists=${state}/lists -o Dir::State::Status=/dev/null -o Dir::Cache=${state}
    -o APT::Architecture=amd64 -o APT::Sandbox::User=root -o Acquire::Languages=none)
  get_property(updated GLOBAL PROPERTY crowd_apt_updated)
  if(NOT updated)
    set_property(GLOBAL PROPERTY crowd_apt_updated ON)
    file(MAKE_DIRECTORY ${state}/lists/partial)
    set(source "[trusted=yes arch=amd64] ${CROWD_MIRROR} bookworm main\n")
    file(WRITE ${state}/sources.list "deb ${source}deb-src ${source}")
    execute_process(COMMAND ${apt} update)
  endif()
  string(REGEX MATCH "^[^_]+" package ${file})
  set(command download)
  if(NOT file MATCHES "deb$")
    set(command source --tar-only --download-only)
  endif()
  execute_process(COMMAND ${apt} ${command} ${package} WORKING_DIRECTORY ${CROWD_DOWNLOADS})
endfunction()

function(crowd_fetch path file)
  message(NOTICE "Downloading ${file}")
  find_program(CROWD_APT apt-get NO_CMAKE_FIND_ROOT_PATH)
  if(CROWD_APT)
    crowd_fetch_with_apt(${file})
    return()
  endif()
  file(DOWNLOAD ${CROWD_MIRROR}/pool/main/${path} ${CROWD_DOWNLOADS}/${file} STATUS status
    INACTIVITY_TIMEOUT 30)
  list(POP_FRONT status failure)
  if(failure)
    file(REMOVE ${CROWD_DOWNLOADS}/${file})
    message(NOTICE "  failed: ${status}")
  endif()
endfunction()

# Sets `result` to the folder with the package's headers, or to nothing if it cannot be had.
function(crowd_download package result)
  list(POP_FRONT pin_${package} path hash headers)
  cmake_path(GET path FILENAME file)
  set(archive ${CROWD_DOWNLOADS}/${file})
  string(SUBSTRING ${hash} 0 8 version)
  set(folder ${CROWD_DOWNLOADS}/${package}-${version})
  set(${result} "" PARENT_SCOPE)
  file(LOCK ${CROWD_DOWNLOADS} DIRECTORY GUARD FUNCTION)

  if(NOT EXISTS ${folder}/unpacked)
    if(NOT EXISTS ${archive} AND CROWD_MIRROR)
      crowd_fetch(${path} ${file})
    endif()
    if(NOT EXISTS ${archive})
      return()
    endif()
    file(SHA256 ${archive} actual)
    if(NOT actual STREQUAL hash)
      file(REMOVE ${archive})
      message(FATAL_ERROR "${file} does not have its pinned SHA-256, and was removed. Try again, "
                          "or set CROWD_MIRROR to another Debian mirror.")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder})
    if(file MATCHES "deb$") # Only the headers: the rest has links, which Windows may refuse.
      file(ARCHIVE_EXTRACT INPUT ${folder}/data.tar.xz DESTINATION ${folder} PATTERNS ./${headers})
    endif()
    file(TOUCH ${folder}/unpacked)
  endif()
  set(${result} ${folder}/${headers} PARENT_SCOPE)
endfunction()
