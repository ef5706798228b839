# All but the subcommands, for the unit tests to link as well.
file(GLOB parts CONFIGURE_DEPENDS */*.cpp)
file(GLOB commands CONFIGURE_DEPENDS Commands/*.cpp)
list(REMOVE_ITEM parts ${commands})
add_library(jitsight-tool-parts STATIC ${parts})
target_include_directories(jitsight-tool-parts PUBLIC .)
target_link_libraries(jitsight-tool-parts PUBLIC jitsight-internal)
file(RELATIVE_PATH bin_to_lib
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(Support/Preload.cpp PROPERTIES
  COMPILE_DEFINITIONS JITSIGHT_BIN_TO_LIB="${bin_to_lib}")
add_subdirectory(Languages)
add_subdirectory(page)

find_package(ZLIB REQUIRED)
target_link_libraries(jitsight-tool-parts PRIVATE ZLIB::ZLIB)

find_package(PkgConfig REQUIRED)
pkg_check_modules(JITSIGHT_UNWINDING REQUIRED IMPORTED_TARGET GLOBAL libdw libelf libzstd)
target_link_libraries(jitsight-tool-parts PRIVATE PkgConfig::JITSIGHT_UNWINDING)
# <elf.h> defines as macros what LLVM has as names.
set_source_files_properties(Unwind/RuleTable.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Each subcommand registers itself, so the linker would drop it from a static
# library. They share local names.
add_executable(jitsight-tool ${commands})
set_target_properties(jitsight-tool PROPERTIES OUTPUT_NAME jitsight UNITY_BUILD OFF)
set_source_files_properties(Commands/Main.cpp PROPERTIES
  COMPILE_DEFINITIONS JITSIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(jitsight-tool PRIVATE jitsight-tool-parts)

if(JITSIGHT_SELF_CONTAINED)
  include(${PROJECT_SOURCE_DIR}/cmake/SelfContained.cmake)
elseif(JITSIGHT_STATIC_LLVM OR NOT TARGET LLVM)
  llvm_map_components_to_libnames(back_ends ${LLVM_TARGETS_TO_BUILD})
  target_link_libraries(jitsight-tool-parts PUBLIC ${back_ends})
endif()

if(JITSIGHT_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET jitsight-tool POST_BUILD
    COMMAND jitsight-tool help --man > jitsight.1
    COMMAND jitsight-tool help --bash > jitsight.bash
    BYPRODUCTS jitsight.1 jitsight.bash)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jitsight.1
    DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT profiler)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jitsight.bash RENAME jitsight
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT profiler)
endif()
