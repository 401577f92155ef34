# cmake -DOUTPUT=FILE -P embed.cmake: write the files of page/ as the C of assets.h.
#
# The modules are joined into one by dropping their imports and exports. So an import renames nothing, and no two
# modules declare the same name.

cmake_minimum_required(VERSION 3.18)
set(page "${CMAKE_CURRENT_LIST_DIR}/page")

function(append_asset name text)
  string(HEX "${text}" bytes)
  string(SHA256 digest "${text}")
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REGEX REPLACE "(..)" "0x\\1," digest "${digest}")
  set(source "${source}static const struct asset ${name} = {(const unsigned char[]){${bytes}0}, {${digest}}};\n" PARENT_SCOPE)
endfunction()

# Add a module to `script`, after those that it imports.
function(append_module name)
  if(NOT name IN_LIST joined)
    list(APPEND joined ${name})
    file(READ "${page}/${name}" text)
    string(REGEX MATCHALL "} from '\\./[a-z_]+\\.js';" imports "${text}")
    string(REGEX MATCHALL "[a-z_]+\\.js" imports "${imports}")
    foreach(import ${imports})
      append_module(${import})
    endforeach()
    set(joined ${joined} PARENT_SCOPE)
    set(script "${script}\n${text}" PARENT_SCOPE)
  endif()
endfunction()

# Add the page `name`. Its stylesheets come last.
function(append_page name body_file module)
  append_module(${module})
  string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
  string(REPLACE "\nexport " "\n" script "${script}")
  # Every page carries its script, so indentation and the comments that begin a line are left out.
  string(REGEX REPLACE "\n +" "\n" script "${script}")
  string(REGEX REPLACE "\n/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" "\n" script "${script}")
  string(REGEX REPLACE "\n//[^\n]*" "" script "${script}")
  string(REGEX REPLACE "\n\n+" "\n" script "${script}")
  file(READ "${page}/${body_file}" body)
  foreach(sheet ${ARGN})
    file(READ "${page}/${sheet}" text)
    string(APPEND style "${text}")
  endforeach()
  foreach(part body style script)
    append_asset(${name}_${part} "${${part}}")
  endforeach()
  set(source "${source}const struct page_assets ${name} = {&${name}_body, &${name}_style, &${name}_script};\n" PARENT_SCOPE)
endfunction()

set(source "#include \"analyzer/output/html/assets.h\"\n")
append_page(trace_page body.html main.js style.css)
append_page(diff_page diff.html diff_main.js style.css diff.css)
file(WRITE "${OUTPUT}" "${source}")
