cmake_minimum_required(VERSION 3.25)
project(Tare VERSION 0.1.0 DESCRIPTION "Inspect and optimize ONNX models" LANGUAGES C CXX)

option(TARE_GUI "Build the window" ON)
option(TARE_WORKER "Build the worker, which needs ONNX Runtime" ON)
option(TARE_PYTHON "Build the Python package, which needs nanobind" OFF)
option(TARE_TESTS "Build the tests and benchmarks" ON)
option(TARE_WERROR "Treat warnings as errors" OFF)
set(TARE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -fno-semantic-interposition
                    $<$<BOOL:${TARE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # g++ 12 reports these inside correct uses of std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # libstdc++ 12 calls what it marks deprecated, and clang 19 blames the caller of std::stable_sort.
  add_compile_options(-U__DEPRECATED -Wno-missing-designated-field-initializers)
endif()
include(tests/compiler/unwinding.cmake)

if(TARE_SANITIZE)
  add_compile_options(-fsanitize=${TARE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TARE_SANITIZE})
  # Abseil would otherwise lay its tables out differently than in the installed libraries.
  add_compile_definitions(NDEBUG_SANITIZER _GLIBCXX_ASSERTIONS)
  if(TARE_SANITIZE MATCHES thread)
    add_compile_options(-include${PROJECT_SOURCE_DIR}/tests/uninstrumented_protobuf.h)
  endif()
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(ONNX 1.22 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
# The formats of inputs: archives, images and sound.
pkg_check_modules(formats REQUIRED libzip libpng libturbojpeg libexif sndfile)

# A libonnx outside the system needs the C++ runtime that lies beside it.
get_target_property(onnx_library ONNX::onnx LOCATION)
cmake_path(GET onnx_library PARENT_PATH onnx_library_folder)
link_directories(${onnx_library_folder})
cmake_path(GET onnx_library_folder PARENT_PATH onnx_prefix)
# Libraries from a conda prefix are bundled with what is installed. Others stay where they are.
if(EXISTS ${onnx_prefix}/conda-meta)
  set(conda_prefixes ${onnx_prefix} ${TARE_PORTABLE_QT})
else()
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

# Every source and header under the given folders, so that a new file needs no build change.
function(tare_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${sources} ${headers})
  set(${result} ${found} PARENT_SCOPE)
  # Highway's kernels include their own file once for each instruction set.
  list(FILTER found EXCLUDE REGEX "/kernels[^/]*\\.cpp$")
  foreach(source ${found})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(NOT folder MATCHES "/passes/")
      string(REGEX REPLACE "^((tests/)?[^/]+/([.]/)?[^/.]+)/.*" "\\1" folder ${folder})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# With CMAKE_UNITY_BUILD, each folder such as core/io is one unit, with its sub-folders, so the standard
# library and Qt are parsed and instantiated once for it. Each kind of pass has a unit of its own.
# File-local names must differ within one.
function(tare_unite_by_folder directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY UNITY_BUILD_MODE GROUP)
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child ${children})
    tare_unite_by_folder(${child})
  endforeach()
endfunction()

add_subdirectory(core)
if(TARE_GUI)
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
  find_package(QCustomPlotQt6 REQUIRED)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
add_subdirectory(packaging)
if(TARE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
tare_unite_by_folder(${PROJECT_SOURCE_DIR})
