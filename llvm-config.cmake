# Finds LLVM, checks its version, and offers:
#
#   jitsight-llvm-headers   its headers and definitions, with no library
#   jitsight-llvm           the same, with its libraries
#
# -DLLVM_DIR selects an LLVM. Without it the newest supported one is taken.

include(${CMAKE_CURRENT_LIST_DIR}/cmake/JITSightLLVM.cmake)

set(JITSIGHT_SUPPORTED_LLVM 23 22 21 20 19)
list(JOIN JITSIGHT_SUPPORTED_LLVM ", " supported)
# The code follows what is known of this one, but has not been built with it.
set(JITSIGHT_NEXT_LLVM 24)

# Gives the CMake folder and the major version of the LLVM in `dir`, which may
# also be its prefix. Stops if there is no supported LLVM; `what` is the setting
# to blame.
function(jitsight_check_llvm_dir what dir out_dir out_major)
  find_file(config LLVMConfig.cmake NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
    PATHS "${dir}" PATH_SUFFIXES lib/cmake/llvm lib64/cmake/llvm)
  if(NOT config)
    message(FATAL_ERROR
      "${what} is '${dir}', which has no LLVMConfig.cmake. "
      "`llvm-config --cmakedir` prints the right folder.")
  endif()
  file(STRINGS ${config} line REGEX "^set\\(LLVM_VERSION_MAJOR ")
  string(REGEX MATCH "[0-9]+" major "${line}")
  if(major EQUAL JITSIGHT_NEXT_LLVM)
    message(WARNING "JITSight has not been tested with LLVM ${major}.")
  elseif(NOT major IN_LIST JITSIGHT_SUPPORTED_LLVM)
    message(FATAL_ERROR
      "${what} is '${dir}', which has LLVM ${major}. "
      "JITSight supports LLVM ${supported}.")
  endif()
  get_filename_component(dir ${config} DIRECTORY)
  set(${out_dir} ${dir} PARENT_SCOPE)
  set(${out_major} ${major} PARENT_SCOPE)
endfunction()

if(LLVM_DIR)
  # find_package would drop a wrong LLVM_DIR without a word and take another.
  jitsight_check_llvm_dir(LLVM_DIR "${LLVM_DIR}" LLVM_DIR major)
endif()

# No version is asked for, since LLVM 22.1 does not answer to "22".
list(TRANSFORM JITSIGHT_SUPPORTED_LLVM PREPEND /usr/lib/llvm- OUTPUT_VARIABLE hints)
find_package(LLVM CONFIG QUIET HINTS ${hints})
if(NOT LLVM_VERSION_MAJOR IN_LIST JITSIGHT_SUPPORTED_LLVM AND
   NOT LLVM_VERSION_MAJOR EQUAL JITSIGHT_NEXT_LLVM)
  set(found "No LLVM was found")
  if(LLVM_FOUND)
    set(found "LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR} is not supported")
  endif()
  # Or the next run would not look for an LLVM that was installed meanwhile.
  unset(LLVM_DIR CACHE)
  message(FATAL_ERROR
    "${found}. Install one of LLVM ${supported} (on Debian, llvm-22-dev), "
    "or pass -DLLVM_DIR=$(llvm-config --cmakedir).")
endif()
message(STATUS "JITSight: LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}")

add_library(jitsight-llvm-headers INTERFACE)
jitsight_use_llvm_headers(jitsight-llvm-headers)

add_library(jitsight-llvm INTERFACE)
target_link_libraries(jitsight-llvm INTERFACE jitsight-llvm-headers)
jitsight_use_llvm_libraries(jitsight-llvm OFF)
