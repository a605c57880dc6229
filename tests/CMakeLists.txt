find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# Assertions name their file. With a relative name, checkouts share the compiler cache.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

tare_sources(support_sources support)
add_library(tare_test_support STATIC ${support_sources})
# Tests write images with another library than the one that reads them.
pkg_check_modules(stb REQUIRED stb)
target_link_libraries(tare_test_support
  PUBLIC Tare::core ${stb_LINK_LIBRARIES}
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)
target_compile_options(tare_test_support PRIVATE -O1)

if(TARE_SANITIZE)
  set_source_files_properties(support/capped_run.cpp PROPERTIES COMPILE_DEFINITIONS TARE_SANITIZED)
endif()

add_subdirectory(fuzz)

function(tare_test_program name)
  tare_sources(sources ${ARGN})
  add_executable(${name} ${sources})
  # The code under test is optimized; the tests themselves only need to compile quickly.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE tare_test_support GTest::gmock)
endfunction()

tare_test_program(core_tests core app)
target_link_libraries(core_tests PRIVATE tare_fuzz_targets GTest::gtest_main nlohmann_json::nlohmann_json)
# The library that goes with the runtime's headers stands for a user's own.
find_library(TARE_OLDER_RUNTIME onnxruntime REQUIRED)
file(CONFIGURE OUTPUT include/older_runtime.h CONTENT "#define TARE_OLDER_RUNTIME \"${TARE_OLDER_RUNTIME}\"\n")
target_include_directories(core_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
add_dependencies(core_tests tare tare-sample tare-worker)
gtest_discover_tests(core_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(TARE_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  tare_test_program(ui_tests ui)
  target_link_libraries(ui_tests PRIVATE tare_ui Qt6::Test)
  add_dependencies(ui_tests tare-gui tare-sample tare-worker)
  # Windows on one display take each other's focus.
  gtest_discover_tests(ui_tests DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 300 RESOURCE_LOCK display)

  tare_sources(screenshot_sources screenshots)
  add_executable(screenshots ${screenshot_sources})
  target_link_libraries(screenshots PRIVATE tare_ui tare_test_support Qt6::Test)
  add_dependencies(screenshots tare-sample)

  add_library(bench_main OBJECT bench/main.cpp)
  target_link_libraries(bench_main PUBLIC tare_ui tare_test_support benchmark::benchmark Qt6::Test)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*_bench.cpp)
  foreach(source ${benchmarks})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE bench_main)
  endforeach()
endif()

if(TARE_PYTHON)
  add_test(NAME Python COMMAND ${Python_EXECUTABLE} -B -m pytest --quiet -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python PROPERTIES TIMEOUT 300
                       ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

# A program built against the installed tree would lack the sanitizers' runtime.
if(TARE_GUI AND NOT TARE_SANITIZE)
  add_subdirectory(package)
endif()
