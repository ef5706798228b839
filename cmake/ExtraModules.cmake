# The plugin opens one module for each LLVM version that it serves. A build tree
# can see only one LLVM, so each of JITSIGHT_EXTRA_LLVM_DIRS gets a tree of its
# own, llvm<major>/, from which the module is copied to the plugin's folder.
# Those are unity builds, which parse LLVM's headers far less often.

include(ExternalProject)

set(forwarded "")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(name
    CMAKE_BUILD_TYPE CMAKE_C_COMPILER CMAKE_CXX_COMPILER
    CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${build_type}
    CMAKE_MODULE_LINKER_FLAGS CMAKE_TOOLCHAIN_FILE
    JITSIGHT_BUILD_TESTS JITSIGHT_TEST_FLAGS JITSIGHT_WERROR)
  list(APPEND forwarded "-D${name}:STRING=${${name}}")
endforeach()

set(served ${LLVM_VERSION_MAJOR})
foreach(dir IN LISTS JITSIGHT_EXTRA_LLVM_DIRS)
  jitsight_check_llvm_dir("An entry of JITSIGHT_EXTRA_LLVM_DIRS" "${dir}" dir major)
  if(major IN_LIST served)
    continue()
  endif()
  list(APPEND served ${major})

  set(tree ${PROJECT_BINARY_DIR}/llvm${major})
  set(module lib/jitsight-llvm${major}.so)
  ExternalProject_Add(jitsight-module-llvm${major}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${tree}
    PREFIX ${PROJECT_BINARY_DIR}/CMakeFiles/llvm${major}
    CMAKE_CACHE_ARGS ${forwarded} -DLLVM_DIR:PATH=${dir} -DJITSIGHT_BUILD_TOOLS:BOOL=OFF
                     -DCMAKE_UNITY_BUILD:BOOL=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE:STRING=0
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target jitsight-module
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON
    INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different
                    ${tree}/${module} ${PROJECT_BINARY_DIR}/${module})
  add_dependencies(jitsight-plugin jitsight-module-llvm${major})
  list(APPEND extra_modules ${PROJECT_BINARY_DIR}/${module})
endforeach()
