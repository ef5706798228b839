# cmake --install, with packages for find_package and pkg-config, and CPack.

include(CMakePackageConfigHelpers)

# What needs no compiler: the command, the plugin and the manual.
install(TARGETS jitsight-plugin jitsight-module jitsight-runtime jitsight-sampler
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT profiler)
install(FILES ${extra_modules} TYPE LIB COMPONENT profiler)
if(TARGET jitsight-tool)
  install(TARGETS jitsight-tool COMPONENT profiler)
endif()
install(DIRECTORY docs notices TYPE DOC COMPONENT profiler)
file(GLOB top_documents README.md CONTRIBUTING.md LICENSE*)
install(FILES ${top_documents} TYPE DOC COMPONENT profiler)

# The rest is the library, for a JIT of one's own.
set_target_properties(jitsight-shared PROPERTIES EXPORT_NAME jitsight)
install(TARGETS jitsight-shared jitsight-static EXPORT JITSightTargets)
install(DIRECTORY include/ TYPE INCLUDE)

set(generated ${PROJECT_BINARY_DIR}/CMakeFiles/package)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/JITSight)
configure_file(cmake/JITSightConfig.cmake.in ${generated}/JITSightConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/JITSightConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT JITSightTargets NAMESPACE JITSight:: DESTINATION ${package_dir})
install(FILES
  ${generated}/JITSightConfig.cmake
  ${generated}/JITSightConfigVersion.cmake
  cmake/JITSightLLVM.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN LLVM_INCLUDE_DIRS " -I" llvm_cflags)
set(llvm_cflags "-I${llvm_cflags} ${LLVM_DEFINITIONS}")
if(NOT LLVM_ENABLE_RTTI)
  string(APPEND llvm_cflags " -fno-rtti")
endif()
# Without libLLVM, the user names LLVM's libraries with llvm-config.
if(TARGET LLVM)
  set(llvm_libs "-L${LLVM_LIBRARY_DIR} -lLLVM")
endif()
configure_file(cmake/jitsight.pc.in ${generated}/jitsight.pc @ONLY)
install(FILES ${generated}/jitsight.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(top_level)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_NAME jitsight)
  set(CPACK_PACKAGE_CONTACT "The JITSight project")
  set(CPACK_PACKAGE_FILE_NAME
    jitsight-${PROJECT_VERSION}-llvm${LLVM_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_DESCRIPTION
    "A plugin for lli and other hosts, a library for your own JIT, and the\njitsight command, which profiles and inspects generated code.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
  # For jitsight record, for perf's source lines, and for building a host.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "linux-perf, binutils, llvm-${LLVM_VERSION_MAJOR}-dev")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
