# tree_sitter: the parser runtime and its grammars, from the C sources that deps/ locks.

set(modules "${PROJECT_SOURCE_DIR}/deps/node_modules")
set(runtime "${modules}/tree-sitter/vendor/tree-sitter/lib")
if(NOT EXISTS "${runtime}/src/lib.c")
  message(FATAL_ERROR "The tree-sitter sources are missing. `scripts/setup build` gets them, as "
                      "does `npm ci --ignore-scripts --legacy-peer-deps` in deps/.")
endif()

add_library(tree_sitter STATIC "${runtime}/src/lib.c")
set_source_files_properties("${runtime}/src/lib.c" PROPERTIES INCLUDE_DIRECTORIES "${runtime}/src")
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include")
target_compile_definitions(tree_sitter PRIVATE _DEFAULT_SOURCE)
target_compile_options(tree_sitter PRIVATE -w -O2 -g0)

foreach(grammar c javascript python typescript/typescript typescript/tsx)
  set(folder "${modules}/tree-sitter-${grammar}/src")
  file(GLOB files "${folder}/*.c")
  target_sources(tree_sitter PRIVATE ${files})
  set_source_files_properties(${files} PROPERTIES INCLUDE_DIRECTORIES "${folder}")
  # Tables and one huge lexer function: more optimisation only slows the build.
  set_source_files_properties("${folder}/parser.c" PROPERTIES COMPILE_OPTIONS -O1)
endforeach()
