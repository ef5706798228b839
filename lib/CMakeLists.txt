set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

function(jitsight_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE . ../include)
  target_link_libraries(${name} PRIVATE jitsight-llvm-headers)
  target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
endfunction()

# Every source below the named folders.
function(jitsight_add_folders name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  jitsight_add_objects(${name} ${sources})
endfunction()

# Knows no linker, and of LLVM needs only Support.
jitsight_add_folders(jitsight-core Support Model Format Object Core Output Runtime)
# Needs no more of LLVM than that, and so serves a host with any version.
set(any_llvm
  Details KeptObject AnyJITLink/HookedLink AnyJITLink/OpaqueLink
  Lazy/LazyStubs Lazy/CallThrough Codegen/Codegen Codegen/IRLines
  RuntimeDyld/HookedLinker RuntimeDyld/LoadedObject RuntimeDyld/Stubs)
list(TRANSFORM any_llvm REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/Capture/\\0.cpp")
jitsight_add_objects(jitsight-capture-any ${any_llvm})
file(GLOB_RECURSE one_llvm CONFIGURE_DEPENDS Capture/*.cpp)
list(REMOVE_ITEM one_llvm ${any_llvm})
jitsight_add_objects(jitsight-capture ${one_llvm})
# Their declarations clash with LLVM's.
set_source_files_properties(Capture/Codegen/LinkedLLVM.cpp Runtime/Instance.cpp
  Support/LoadedFile.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
jitsight_add_folders(jitsight-api API)

set(portable $<TARGET_OBJECTS:jitsight-core> $<TARGET_OBJECTS:jitsight-capture-any>)
set(runtime ${portable} $<TARGET_OBJECTS:jitsight-capture>)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS})

function(jitsight_add_library name kind)
  add_library(${name} ${kind} ${runtime} $<TARGET_OBJECTS:jitsight-api>)
  target_include_directories(${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PUBLIC ${system_libraries})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME jitsight)
endfunction()

jitsight_add_library(jitsight-static STATIC)
jitsight_add_library(jitsight-shared SHARED)
# It takes ORC's objects, whose layout differs between LLVM versions.
set_target_properties(jitsight-shared PROPERTIES
  VERSION ${PROJECT_VERSION}-llvm${LLVM_VERSION_MAJOR}
  SOVERSION ${PROJECT_VERSION_MAJOR}-llvm${LLVM_VERSION_MAJOR})

# The installed package finds LLVM anew, so LLVM is for the build tree only.
# Where there is no libLLVM, the shared library uses the program's copy of LLVM:
# a second one would abort it.
if(TARGET LLVM)
  target_link_libraries(jitsight-shared PRIVATE $<BUILD_INTERFACE:LLVM>)
endif()
target_link_libraries(jitsight-shared INTERFACE $<BUILD_INTERFACE:jitsight-llvm>)
add_library(jitsight-llvm-for-static INTERFACE)
jitsight_use_llvm_headers(jitsight-llvm-for-static)
jitsight_use_llvm_libraries(jitsight-llvm-for-static "${JITSIGHT_STATIC_LLVM}")
target_link_libraries(jitsight-static INTERFACE $<BUILD_INTERFACE:jitsight-llvm-for-static>)

add_library(JITSight::jitsight ALIAS jitsight-shared)
add_library(JITSight::jitsight-static ALIAS jitsight-static)

# The library with its private headers, for the project's own tools and tests.
add_library(jitsight-internal INTERFACE)
target_include_directories(jitsight-internal INTERFACE .)
target_link_libraries(jitsight-internal INTERFACE jitsight-static)

function(jitsight_add_module name output_name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE . ../include)
  target_link_libraries(${name} PRIVATE jitsight-llvm-headers ${system_libraries})
  target_link_options(${name} PRIVATE LINKER:--gc-sections LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES PREFIX "" OUTPUT_NAME ${output_name})
endfunction()

set(exports LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Loader/Module.exports)

add_subdirectory(Sampler)

jitsight_add_objects(jitsight-loader
  Loader/Counters.cpp Loader/CrashReport.cpp Loader/OwnDebugger.cpp)

jitsight_add_module(jitsight-module jitsight-llvm${LLVM_VERSION_MAJOR}
  ${runtime} $<TARGET_OBJECTS:jitsight-loader> Loader/Module.cpp)
target_link_options(jitsight-module PRIVATE ${exports})

jitsight_add_module(jitsight-runtime jitsight-runtime
  ${portable} $<TARGET_OBJECTS:jitsight-loader> Loader/RuntimeModule.cpp)
# By file, since the targets ask for zstd and Z3, which these parts do not use.
target_link_libraries(jitsight-runtime PRIVATE
  $<TARGET_FILE:LLVMBinaryFormat> $<TARGET_FILE:LLVMSupport>
  $<TARGET_FILE:LLVMDemangle>)
target_link_options(jitsight-runtime PRIVATE
  ${exports} LINKER:--as-needed -static-libstdc++)

file(GLOB shim CONFIGURE_DEPENDS Loader/Shim/*.cpp)
jitsight_add_module(jitsight-plugin jitsight-plugin
  ${shim} Support/LoadedFile.cpp Support/System.cpp)
# It needs libc alone. A lazy binding would enter the dynamic loader from
# munmap(), wherever the host calls that.
target_compile_definitions(jitsight-plugin PRIVATE
  LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
target_compile_options(jitsight-plugin PRIVATE -ffunction-sections -fdata-sections)
# libstdc++'s assertions, which some builds have by default, call into it.
target_compile_options(jitsight-plugin PRIVATE
  -U_GLIBCXX_ASSERTIONS -D_GLIBCXX_NO_ASSERTIONS)
target_link_options(jitsight-plugin PRIVATE LINKER:--as-needed LINKER:-z,now
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Loader/Shim/Shim.exports)
add_dependencies(jitsight-plugin jitsight-module jitsight-runtime)

# A sanitizer's functions are the program's.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize|-coverage")
  target_link_options(jitsight-runtime PRIVATE LINKER:-z,defs)
  target_link_options(jitsight-plugin PRIVATE LINKER:-z,defs)
endif()
