# tests/fuzz/NAME_fuzz.c is the target fuzz_NAME and the program tests/fuzz/NAME in the build folder.
# With DARN_FUZZ it is a libFuzzer, and otherwise the test fuzz/NAME, which replays the corpus. The
# target `fuzzers` builds them all.

add_custom_target(fuzzers)
add_dependencies(tests fuzzers)

file(GLOB programs CONFIGURE_DEPENDS tests/fuzz/*_fuzz.c)
foreach(program IN LISTS programs)
  get_filename_component(stem "${program}" NAME_WE)
  string(REGEX REPLACE "_fuzz$" "" name "${stem}")
  add_executable(fuzz_${name} "${program}" tests/fuzz/fuzz.c)
  set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name}
                                                RUNTIME_OUTPUT_DIRECTORY tests/fuzz)
  target_include_directories(fuzz_${name} PRIVATE tests)
  target_link_libraries(fuzz_${name} PRIVATE darn_core)
  add_dependencies(fuzzers fuzz_${name})
  if(DARN_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE tests/fuzz/replay.c)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} "${PROJECT_SOURCE_DIR}/tests/fuzz/corpus/${name}")
    set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz TIMEOUT 600)
  endif()
endforeach()
