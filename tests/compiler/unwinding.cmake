# An exception is how Tare cancels work and reports a full disk, so unwinding must be right.
if(NOT CMAKE_CROSSCOMPILING AND NOT DEFINED tare_unwinding_status)
  try_run(tare_unwinding_status tare_unwinding_compiles
          SOURCES ${CMAKE_CURRENT_LIST_DIR}/unwinding.cc)
endif()
if(DEFINED tare_unwinding_status AND NOT tare_unwinding_status EQUAL 0)
  set(severity WARNING)
  if(TARE_WERROR)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} destroys members of an "
    "aggregate twice when a later initializer throws, so Tare could crash on an error or on Cancel. "
    "Build with clang 19: -DCMAKE_CXX_COMPILER=clang++-19")
endif()
