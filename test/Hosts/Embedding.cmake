# Hosts that differ in how they link LLVM and JITSight.

jitsight_add_test_host(listening-mcjit ListeningMCJIT.cpp)
jitsight_add_test_host(remote-controller RemoteController.cpp)

add_library(warm-server-main OBJECT WarmServer.cpp)
target_link_libraries(warm-server-main PRIVATE jitsight-test-jit)
jitsight_add_test_host(warm-server $<TARGET_OBJECTS:warm-server-main>)

add_library(hidden-jit MODULE HiddenJIT.cpp)
target_link_libraries(hidden-jit PRIVATE jitsight-test-jit)
target_link_options(hidden-jit PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(hidden-jit PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_executable(load-jits LoadJITs.c)
target_link_libraries(load-jits PRIVATE ${CMAKE_DL_LIBS})

# By file, since LLVM's targets also ask for libraries that a JIT does not use.
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
          irreader mcjit orcjit native
  OUTPUT_VARIABLE static_llvm COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(static_llvm NATIVE_COMMAND "${static_llvm}")
find_library(JITSIGHT_ZLIB NAMES z libz.so.1 REQUIRED)
find_library(JITSIGHT_ZSTD NAMES zstd libzstd.so.1 REQUIRED)

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld JITSIGHT_HAVE_LLD)
check_linker_flag(CXX -fuse-ld=gold JITSIGHT_HAVE_GOLD)

function(jitsight_link_static_llvm name)
  target_link_libraries(${name} PRIVATE jitsight-llvm-headers ${ARGN}
    ${static_llvm} ${JITSIGHT_ZLIB} ${JITSIGHT_ZSTD} Threads::Threads
    ${CMAKE_DL_LIBS})
  if(JITSIGHT_HAVE_LLD)
    target_link_options(${name} PRIVATE -fuse-ld=lld)
  elseif(JITSIGHT_HAVE_GOLD)
    target_link_options(${name} PRIVATE -fuse-ld=gold)
  endif()
endfunction()

add_library(static-lli-main OBJECT StaticLLI.cpp)
target_link_libraries(static-lli-main PRIVATE jitsight-llvm-headers)
add_executable(hidden-lli $<TARGET_OBJECTS:static-lli-main>)
jitsight_link_static_llvm(hidden-lli)
target_link_options(hidden-lli PRIVATE LINKER:--gc-sections)

add_executable(static-lli $<TARGET_OBJECTS:static-lli-main>)
set_target_properties(static-lli PROPERTIES ENABLE_EXPORTS ON)
jitsight_link_static_llvm(static-lli)

add_library(graph-host-main OBJECT GraphHost.cpp)
target_link_libraries(graph-host-main PRIVATE jitsight-llvm-headers)
add_executable(graph-host $<TARGET_OBJECTS:graph-host-main>)
target_link_libraries(graph-host PRIVATE jitsight-llvm Threads::Threads)
add_executable(hidden-graph-host $<TARGET_OBJECTS:graph-host-main>)
jitsight_link_static_llvm(hidden-graph-host)
target_link_options(hidden-graph-host PRIVATE LINKER:--gc-sections)

# Apart from static-lli, where the library would pull in, and so export, all the
# parts of LLVM that the plugin needs.
add_executable(static-server $<TARGET_OBJECTS:warm-server-main>)
add_dependencies(static-server jitsight-test-jit)
jitsight_link_static_llvm(static-server
  $<TARGET_FILE:jitsight-test-jit> $<TARGET_FILE:jitsight-static>)
