# JITSIGHT_SELF_CONTAINED: LLVM and the C++ runtime are linked into the command.
# Its other libraries are installed in lib/jitsight/, where a user can replace
# them, as the LGPL asks for libdw.

# Only the back ends for which JITSight records code. LLVM's InitializeAll...()
# take their lists from these files.
set(back_ends X86 AArch64)
set(lists ${CMAKE_CURRENT_BINARY_DIR}/back-ends)
set(list_files Targets AsmPrinters AsmParsers Disassemblers)
set(list_macros LLVM_TARGET LLVM_ASM_PRINTER LLVM_ASM_PARSER LLVM_DISASSEMBLER)
foreach(file macro IN ZIP_LISTS list_files list_macros)
  list(TRANSFORM back_ends REPLACE ".+" "${macro}(\\0)\n" OUTPUT_VARIABLE entries)
  string(CONCAT text ${entries} "#undef ${macro}\n")
  file(CONFIGURE OUTPUT ${lists}/llvm/Config/${file}.def CONTENT "${text}")
endforeach()
target_include_directories(jitsight-tool-parts PRIVATE ${lists})
llvm_map_components_to_libnames(libraries ${back_ends})
target_link_libraries(jitsight-tool-parts PUBLIC ${libraries})

# An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH that a user has
# set for the host.
target_link_options(jitsight-tool PRIVATE -static-libstdc++ -static-libgcc -s
  LINKER:--gc-sections LINKER:--as-needed LINKER:--disable-new-dtags)
set_target_properties(jitsight-tool PROPERTIES
  INSTALL_RPATH $ORIGIN/${bin_to_lib}/jitsight)

# Each is one file with the name that is asked for, since a wheel has no links.
install(CODE "set(private_libraries \"${CMAKE_INSTALL_LIBDIR}/jitsight\")" COMPONENT profiler)
install(CODE [[
  if(POLICY CMP0207)
    cmake_policy(SET CMP0207 NEW)
  endif()
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:jitsight-tool>"
    RESOLVED_DEPENDENCIES_VAR needed
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
  cmake_path(ABSOLUTE_PATH private_libraries BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  foreach(library IN LISTS needed)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH "${library}" library)
    file(INSTALL DESTINATION "${private_libraries}" TYPE FILE
      RENAME "${name}" FILES "${library}")
  endforeach()
]] COMPONENT profiler)
