# Linked by name: protobuf may bring a zlib of its own, and either will do at run time.
pkg_check_modules(zlib REQUIRED zlib)

file(GLOB target_sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(tare_fuzz_targets STATIC ${target_sources})
target_link_libraries(tare_fuzz_targets
  PUBLIC tare_test_support
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf ${zlib_LIBRARIES})
target_compile_options(tare_fuzz_targets PRIVATE -O0)

set_source_files_properties(regressions.cpp PROPERTIES
  COMPILE_DEFINITIONS TARE_REGRESSIONS="${CMAKE_CURRENT_SOURCE_DIR}/regressions")

# Every build compiles the driver, so that it is linted; only one with libFuzzer can link it.
tare_sources(driver_sources driver)
add_library(fuzz_driver OBJECT ${driver_sources})
target_link_libraries(fuzz_driver PUBLIC tare_fuzz_targets)
target_compile_options(fuzz_driver PRIVATE -O1)
if(TARE_SANITIZE MATCHES fuzzer)
  target_compile_options(fuzz_driver PRIVATE -fno-sanitize=all)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_driver)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
