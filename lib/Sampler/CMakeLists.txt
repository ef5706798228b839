# The timer sampler, which only `jitsight record` preloads. It needs libc alone.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(jitsight-sampler MODULE ${sources})
set_target_properties(jitsight-sampler PROPERTIES PREFIX "")
target_include_directories(jitsight-sampler PRIVATE .. ../../include)
target_link_libraries(jitsight-sampler PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Its signal handler calls nothing that a host or a sanitizer could replace, and
# a thread's first function is a tail call, so it is built alike in every tree.
target_compile_options(jitsight-sampler PRIVATE
  -O2 -fno-builtin -fno-stack-protector -fno-sanitize=all
  -U_GLIBCXX_ASSERTIONS -D_GLIBCXX_NO_ASSERTIONS)
target_link_options(jitsight-sampler PRIVATE
  -fno-sanitize=all LINKER:--as-needed LINKER:-z,now LINKER:-z,nodelete)
