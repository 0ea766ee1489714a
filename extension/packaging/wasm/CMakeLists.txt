# SQLite's own WebAssembly build, with the extension linked in. The options follow those of
# ext/wasm/GNUmakefile in SQLite's source, which still makes the JavaScript. It would also compile
# SQLite again at every link.
include(sqlite_source.cmake)
set(api ${sqlite_source}/ext/wasm/bld)
set(api_files bld/sqlite3-license-version.js bld/post-js.bundler.js bld/extern-post-js.bundler.js
              bld/EXPORTED_FUNCTIONS.api jswasm/sqlite3-opfs-async-proxy.js)

add_custom_command(OUTPUT ${sqlite_source}/sqlite3.c ${api}/EXPORTED_FUNCTIONS.api
  COMMAND ./configure --disable-tcl --disable-readline CFLAGS=-O0 > configure.log
  COMMAND make sqlite3.c > make.log
  COMMAND ${CMAKE_COMMAND} -E touch ext/wasm/config.make
  COMMAND make -C ext/wasm ${api_files} bin.bash=bash SHELL=bash bin.emcc=${CMAKE_C_COMPILER}
          >> make.log
  COMMAND ${CMAKE_COMMAND} -E copy ext/wasm/jswasm/sqlite3-opfs-async-proxy.js ${PROJECT_BINARY_DIR}
  WORKING_DIRECTORY ${sqlite_source} COMMENT "Preparing SQLite's source" VERBATIM)

add_executable(crowd_wasm EXCLUDE_FROM_ALL auto_extension.c
  ${sqlite_source}/ext/wasm/api/sqlite3-wasm.c)
set_source_files_properties(auto_extension.c ${sqlite_source}/ext/wasm/api/sqlite3-wasm.c
  PROPERTIES OBJECT_DEPENDS ${sqlite_source}/sqlite3.c)
set_source_files_properties(${sqlite_source}/ext/wasm/api/sqlite3-wasm.c
  PROPERTIES COMPILE_OPTIONS -w)
set_target_properties(crowd_wasm PROPERTIES OUTPUT_NAME sqlite3 SUFFIX .mjs
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(crowd_wasm BEFORE PRIVATE ${sqlite_source})
target_link_libraries(crowd_wasm PRIVATE crowd_extension crowd_core)
target_compile_definitions(crowd_extension PRIVATE SQLITE_CORE)
set_target_properties(crowd_wasm crowd_extension crowd_core crowd_utf8proc
  PROPERTIES POSITION_INDEPENDENT_CODE OFF)

set(features BYTECODE_VTAB COLUMN_METADATA DBPAGE_VTAB DBSTAT_VTAB FTS5 MATH_FUNCTIONS
  OFFSET_SQL_FUNC PERCENTILE PREUPDATE_HOOK RTREE SESSION STMTVTAB UNKNOWN_SQL_FUNCTION)
list(TRANSFORM features PREPEND SQLITE_ENABLE_)
target_compile_definitions(crowd_wasm PRIVATE ${features} SQLITE_WASM_EXTRA_INIT)

target_link_options(crowd_wasm PRIVATE
  -O1 # Higher levels run wasm-opt, which is slow and renames the exports that SQLite looks up.
  --no-entry --minify=0 LINKER:--strip-all
  LINKER:--export=sqlite3_bind_value # The page copies rows with it.
  --extern-pre-js=${api}/sqlite3-license-version.js
  --post-js=${api}/post-js.bundler.js
  --extern-post-js=${api}/extern-post-js.bundler.js
  -sEXPORTED_FUNCTIONS=@${api}/EXPORTED_FUNCTIONS.api -sEXPORTED_RUNTIME_METHODS=wasmMemory
  -sMODULARIZE -sEXPORT_NAME=sqlite3InitModule -sENVIRONMENT=web,worker -sDYNAMIC_EXECUTION=0
  -sIMPORTED_MEMORY -sALLOW_TABLE_GROWTH -sGLOBAL_BASE=4096
  # When memory cannot grow, malloc returns null, and the statement fails with SQLITE_NOMEM.
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=16MB -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=8MB) # As on Linux, since nothing guards this stack's end.
