# Writes a C++ file that holds the report page, with its style sheet and scripts inlined.
# Usage: cmake -DOUTPUT=FILE -P embed.cmake
cmake_minimum_required(VERSION 3.25)

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
foreach(part page.css format.js treemap.js charts.js page.js)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${part} text)
  string(REPLACE "{{${part}}}" "${text}" page "${page}")
endforeach()
string(REPLACE "{{data}}" ")page\";\nextern const std::string_view page_after_data = R\"page("
       page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace tare {
extern const std::string_view page_before_data = R\"page(${page})page\";
}
")
