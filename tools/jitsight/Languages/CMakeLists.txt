# Turns the extension for Numba into a C++ string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS jitsight_numba.py)
file(READ jitsight_numba.py text)
file(CONFIGURE OUTPUT NumbaLines.inc CONTENT "R\"py(@text@)py\"" @ONLY)
target_include_directories(jitsight-tool-parts PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
