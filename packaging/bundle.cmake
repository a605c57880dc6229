# Runs while installing. Copies the libraries that `programs` and `modules` load from
# `conda_prefixes` into lib/tare, and the licences of their packages into `documents`.
cmake_policy(VERSION 3.25...4.3)

# The system's libraries are not followed: what they need is the system's business.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${modules}
  RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX conflicts
  POST_EXCLUDE_REGEXES "^/lib(64)?/" "^/usr/lib(64)?/" "/libQCustomPlot")

set(names)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  list(APPEND names ${name})
endforeach()
list(APPEND names ${conflicts_FILENAMES})
list(REMOVE_DUPLICATES names)

set(unlicensed)
foreach(name IN LISTS names)
  unset(found)
  find_file(found ${name} PATHS ${conda_prefixes} PATH_SUFFIXES lib NO_DEFAULT_PATH NO_CACHE)
  if(NOT found)
    continue()
  endif()
  file(REAL_PATH "${found}" content)
  file(INSTALL "${content}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/tare" RENAME ${name}
       TYPE FILE)
  cmake_path(GET content FILENAME real_name)
  list(APPEND unlicensed ${real_name})
endforeach()

list(TRANSFORM conda_prefixes APPEND /conda-meta/*.json OUTPUT_VARIABLE patterns)
file(GLOB records ${patterns})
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
  # This one library leaves its licence to the package that it was split from.
  string(REGEX REPLACE "/libfreetype6-([^-]+)-[^/]+$" "/freetype-\\1-*" unpacked "${unpacked}")
  file(GLOB licences "${unpacked}/info/licenses/*" "${unpacked}/share/licenses/*/*")
  if(provided AND licences)
    file(INSTALL ${licences} DESTINATION "${CMAKE_INSTALL_PREFIX}/${documents}/bundled/${package}")
    list(REMOVE_ITEM unlicensed ${provided})
  endif()
endforeach()
if(unlicensed)
  message(FATAL_ERROR "conda's package cache no longer has the licences of ${unlicensed}. "
                      "Remove ${conda_prefixes}, and build again.")
endif()
