# A toolchain file: builds for any Linux, with what portable_tools.py has put in TARE_PORTABLE and,
# for the window, in TARE_PORTABLE_QT. Nothing of the machine's own is used, but for QCustomPlot.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TARE_PORTABLE TARE_PORTABLE_QT)

set(triple ${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(CMAKE_SYSROOT ${TARE_PORTABLE}/${triple}/sysroot)
set(CMAKE_C_COMPILER ${TARE_PORTABLE}/bin/clang)
set(CMAKE_CXX_COMPILER ${TARE_PORTABLE}/bin/clang++)
set(CMAKE_CXX_FLAGS_INIT "-isystem ${TARE_PORTABLE}/include")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-Wl,-rpath-link,${TARE_PORTABLE}/lib -Wl,--allow-shlib-undefined")
endforeach()

set(CMAKE_PREFIX_PATH ${TARE_PORTABLE} ${TARE_PORTABLE_QT})
set(CMAKE_SYSTEM_IGNORE_PREFIX_PATH /usr/local)
set(PKG_CONFIG_EXECUTABLE ${TARE_PORTABLE}/bin/pkg-config CACHE FILEPATH "")
set(QCustomPlotQt6_DIR ${CMAKE_CURRENT_LIST_DIR}/archive CACHE PATH "")
