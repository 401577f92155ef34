# cmake -DOUTPUT=FILE -P embed.cmake: write the files of page/ as the C of assets.h.
#
# The modules are joined into one by dropping their imports and exports. So an import takes one line and renames
# nothing, no two modules declare the same name, and only main.js, which comes last, does anything as it loads.

set(page "${CMAKE_CURRENT_LIST_DIR}/page")

function(append_asset name text)
  string(HEX "${text}" bytes)
  string(SHA256 digest "${text}")
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(REGEX REPLACE "(..)" "0x\\1," digest "${digest}")
  set(source "${source}const struct asset ${name} = {(const unsigned char[]){${bytes}0}, {${digest}}};\n" PARENT_SCOPE)
endfunction()

file(GLOB modules RELATIVE "${page}" "${page}/*.js")
list(REMOVE_ITEM modules main.js types.js)
set(script "")
foreach(module ${modules} main.js)
  file(READ "${page}/${module}" text)
  string(APPEND script "\n${text}")
endforeach()
string(REGEX REPLACE "\nimport [^\n]*" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(READ "${page}/body.html" body)
file(READ "${page}/style.css" style)
set(source "#include \"analyzer/write/html/assets.h\"\n")
append_asset(html_body "${body}")
append_asset(html_style "${style}")
append_asset(html_script "${script}")
file(WRITE "${OUTPUT}" "${source}")
