# Runs while installing. Copies the libraries that `programs` load from `conda_prefix` into
# lib/tare, and the licences of their packages into `documents`.
cmake_policy(VERSION 3.25)

# The system's libraries are not followed: what they need is the system's business.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs}
  RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX conflicts
  POST_EXCLUDE_REGEXES "^/lib(64)?/" "^/usr/lib(64)?/")

set(names)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  list(APPEND names ${name})
endforeach()
list(APPEND names ${conflicts_FILENAMES})
list(REMOVE_DUPLICATES names)

set(unlicensed)
foreach(name IN LISTS names)
  if(NOT EXISTS "${conda_prefix}/lib/${name}")
    continue()
  endif()
  file(REAL_PATH "${conda_prefix}/lib/${name}" content)
  file(INSTALL "${content}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/tare" RENAME ${name}
       TYPE FILE)
  cmake_path(GET content FILENAME real_name)
  list(APPEND unlicensed ${real_name})
endforeach()

file(GLOB records "${conda_prefix}/conda-meta/*.json")
foreach(record IN LISTS records)
  file(READ "${record}" text)
  set(provided)
  foreach(name IN LISTS unlicensed)
    string(FIND "${text}" "\"lib/${name}\"" place)
    if(place GREATER -1)
      list(APPEND provided ${name})
    endif()
  endforeach()
  string(JSON package GET "${text}" name)
  string(JSON unpacked GET "${text}" extracted_package_dir)
  file(GLOB licences "${unpacked}/info/licenses/*" "${unpacked}/share/licenses/*/*")
  if(provided AND licences)
    file(INSTALL ${licences} DESTINATION "${CMAKE_INSTALL_PREFIX}/${documents}/bundled/${package}")
    list(REMOVE_ITEM unlicensed ${provided})
  endif()
endforeach()
if(unlicensed)
  message(FATAL_ERROR "conda's package cache no longer has the licences of ${unlicensed}. "
                      "Remove ${conda_prefix}, and let ./dev install it again.")
endif()
