tare_sources(sources .)
add_executable(package_tests ${sources})
target_compile_options(package_tests PRIVATE -O0)
target_link_libraries(package_tests PRIVATE tare_library tare_test_support GTest::gmock
                                            GTest::gtest_main)
add_dependencies(package_tests manual tare-gui tare-worker)
# As one test, so that the tree is installed once.
add_test(NAME Package COMMAND package_tests)
set_tests_properties(Package PROPERTIES TIMEOUT 300)
