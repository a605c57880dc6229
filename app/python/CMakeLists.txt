find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are built here too, and are not held to the project's warnings.
get_directory_property(warnings COMPILE_OPTIONS)
list(FILTER warnings INCLUDE REGEX "-W|-U")
get_directory_property(others COMPILE_OPTIONS)
list(FILTER others EXCLUDE REGEX "-W")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${others}")
set(CMAKE_UNITY_BUILD OFF)
# Debian's Python keeps part of its headers there, which a sysroot would hide.
add_compile_options($<$<BOOL:${CMAKE_SYSROOT}>:-idirafter/usr/include>)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN tare ${sources})
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE Tare::core)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(_core tare tare-worker)

# build/python holds the package as the wheel has it, in links.
set(package ${PROJECT_BINARY_DIR}/python/tare)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS tare/*.py*)
foreach(part ${parts} ${PROJECT_BINARY_DIR}/bin)
  cmake_path(GET part FILENAME name)
  file(CREATE_LINK ${part} ${package}/${name} SYMBOLIC)
endforeach()
