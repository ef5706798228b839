find_package(GTest REQUIRED)

# Every source below this folder is part of one test program.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jitsight-unittests ${sources})
target_include_directories(jitsight-unittests PRIVATE .)
target_link_libraries(jitsight-unittests PRIVATE
  jitsight-tool-parts jitsight-test-jit GTest::gmock GTest::gtest_main)
add_subdirectory(Object)

add_custom_target(check-jitsight-unit
  COMMAND jitsight-unittests --gtest_brief=1
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
  USES_TERMINAL)
