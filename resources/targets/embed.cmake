# Writes a C++ file that holds the built-in targets, in the order in which they are offered.
# Usage: cmake -DOUTPUT=FILE -P embed.cmake
cmake_minimum_required(VERSION 3.25)

foreach(name onnxruntime standard web tensorrt coreml qnn openvino)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.json text)
  string(APPEND files "{\"${name}\"sv, R\"table(${text})table\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <span>
#include <string_view>
#include <utility>
namespace tare {
using namespace std::literals;
using TargetFile = std::pair<std::string_view, std::string_view>;
std::span<const TargetFile> built_in_target_files() {
  static constexpr TargetFile files[] = {${files}};
  return files;
}
}
")
