# The objects that the tests in this folder read, from real compilers.

find_program(JITSIGHT_CLANG NAMES clang-${LLVM_VERSION_MAJOR} clang-19 REQUIRED)
find_program(JITSIGHT_GCC gcc REQUIRED)

set(objects)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/sample.c)
function(add_sample name)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${ARGN} -O2 -fPIC -c ${source} -o ${name}.o
    DEPENDS ${source} Inputs/sample.h)
  set(objects ${objects} ${name}.o PARENT_SCOPE)
endfunction()

set(debug_frame -fno-asynchronous-unwind-tables -fno-unwind-tables)
foreach(cpu x86_64 aarch64)
  set(clang ${JITSIGHT_CLANG} --target=${cpu}-linux-gnu)
  add_sample(${cpu}_dwarf2 ${clang} -gdwarf-2)
  add_sample(${cpu}_dwarf3 ${clang} -gdwarf-3)
  add_sample(${cpu}_dwarf4 ${clang} -gdwarf-4 -fexceptions -ffunction-sections)
  add_sample(${cpu}_dwarf5 ${clang} -gdwarf-5 -fexceptions)
  add_sample(${cpu}_dwarf64 ${clang} -gdwarf-4 -gdwarf64)
  add_sample(${cpu}_debug_frame64 ${clang} -gdwarf-5 -gdwarf64 ${debug_frame})
  add_sample(${cpu}_zstd ${clang} -gdwarf-4 -gz=zstd ${debug_frame})
  add_sample(${cpu}_compressed ${clang} -gdwarf-5 -gz=zlib ${debug_frame})
  add_sample(${cpu}_split ${clang} -gdwarf-4 -gsplit-dwarf)
  add_sample(${cpu}_debug_frame ${clang} -g -ffunction-sections ${debug_frame})
endforeach()
add_sample(aarch64_signed ${clang} -g -mbranch-protection=pac-ret+b-key)
add_sample(gcc_dwarf4 ${JITSIGHT_GCC} -gdwarf-4 -fexceptions)
add_sample(gcc_dwarf5 ${JITSIGHT_GCC} -gdwarf-5 -ffunction-sections ${debug_frame})
add_sample(gcc_own_tables ${JITSIGHT_GCC} -gdwarf-4 -gdwarf64 -gno-as-loc-support
  -fno-dwarf2-cfi-asm ${debug_frame})
# LLVM no longer reads .zdebug sections, so the tests give it the plain twin.
add_sample(gcc_twin ${JITSIGHT_GCC} -gdwarf-4 ${debug_frame})
add_sample(gcc_twin_zdebug ${JITSIGHT_GCC} -gdwarf-4 ${debug_frame}
  -Wa,--compress-debug-sections=zlib-gnu)
set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/rare.s)
add_sample(x86_64_rare ${JITSIGHT_CLANG} --target=x86_64-linux-gnu -gdwarf-3
  -Qunused-arguments)

add_custom_target(jitsight-sample-objects DEPENDS ${objects})
add_dependencies(jitsight-unittests jitsight-sample-objects)
list(JOIN objects " " names)
set_source_files_properties(Samples.cpp DIRECTORY .. PROPERTIES COMPILE_DEFINITIONS
  "SAMPLE_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\";SAMPLE_NAMES=\"${names}\"")
