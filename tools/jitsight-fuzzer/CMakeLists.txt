if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR
    "JITSIGHT_BUILD_FUZZER needs libFuzzer. Pass -DCMAKE_CXX_COMPILER=clang++.")
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

# jitsight_add_instrumented(NAME GLOB...)
# Compiles the project's sources again, with the fuzzer's instrumentation.
function(jitsight_add_instrumented name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} STATIC ${sources})
  # clang-tidy sees these sources in their own targets.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  # The depth of the stack depends on where it starts, which differs each run.
  target_compile_options(${name} PUBLIC
    ${sanitizers} -fno-sanitize-coverage=stack-depth -O1 -gline-tables-only)
  target_link_options(${name} PUBLIC ${sanitizers})
  target_include_directories(${name} PUBLIC ../../include ../../lib ../jitsight)
  target_link_libraries(${name} PUBLIC jitsight-llvm)
endfunction()

# <link.h> clashes with LLVM's names.
set_source_files_properties(${PROJECT_SOURCE_DIR}/lib/Support/LoadedFile.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
jitsight_add_instrumented(jitsight-fuzzed-lib
  lib/Support/*.cpp lib/Model/*.cpp lib/Format/*.cpp lib/Object/*.cpp)

add_custom_target(check-jitsight-fuzz)

# jitsight_add_fuzzer(NAME MAIN file [PARTS glob...] SEEDS command... FLAGS flag...)
# PARTS are the sources that it needs besides lib/{Support,Model,Format,Object}.
# SEEDS is given a folder, which it makes and fills with first inputs.
function(jitsight_add_fuzzer name)
  cmake_parse_arguments(arg "" MAIN "PARTS;SEEDS;FLAGS" ${ARGN})
  set(target jitsight-${name}-fuzzer)
  add_executable(${target} ${arg_MAIN})
  if(arg_PARTS)
    jitsight_add_instrumented(${target}-parts ${arg_PARTS})
    target_link_libraries(${target} PRIVATE ${target}-parts)
  endif()
  target_link_libraries(${target} PRIVATE jitsight-fuzzed-lib)

  add_custom_target(check-${target}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${name}-corpus
    COMMAND ${arg_SEEDS} ${name}-corpus
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:${target}>
            ${name}-corpus ${arg_FLAGS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
    USES_TERMINAL)
  add_dependencies(check-jitsight-fuzz check-${target})
endfunction()

jitsight_add_fuzzer(dump
  MAIN DumpFuzzer.cpp
  PARTS tools/jitsight/Verify/*.cpp
  SEEDS ${Python3_EXECUTABLE}
        ${PROJECT_SOURCE_DIR}/test/Tool/Inputs/make-dump.py --corpus
  FLAGS -runs=100000 -max_len=2048)

jitsight_add_fuzzer(perf
  MAIN PerfDataFuzzer.cpp
  PARTS tools/jitsight/Perf/Decoder.cpp tools/jitsight/Perf/Reader.cpp
        tools/jitsight/Support/Messages.cpp
        tools/jitsight/Unwind/Rule.cpp tools/jitsight/Unwind/Unwinder.cpp
  SEEDS ${Python3_EXECUTABLE}
        ${PROJECT_SOURCE_DIR}/test/Tool/Inputs/make-perf-data.py
  FLAGS -runs=100000 -max_len=2048)
target_link_libraries(jitsight-perf-fuzzer-parts PRIVATE PkgConfig::JITSIGHT_UNWINDING)

jitsight_add_fuzzer(manifest
  MAIN ManifestFuzzer.cpp
  SEEDS ${CMAKE_COMMAND} -E make_directory
  FLAGS -runs=100000 -max_len=1024)

jitsight_add_fuzzer(name
  MAIN NameFuzzer.cpp
  SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/make-seeds.sh names
  FLAGS -runs=100000 -max_len=512)

jitsight_add_fuzzer(object
  MAIN ObjectFuzzer.cpp
  SEEDS ${CMAKE_CURRENT_SOURCE_DIR}/make-seeds.sh objects ${CMAKE_CXX_COMPILER}
  FLAGS -runs=20000 -max_len=8192)
