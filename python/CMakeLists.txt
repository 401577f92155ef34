# Outside a wheel, the package is used by putting this folder of the installed tree, or of the build tree, on PYTHONPATH.
set(folder lib/gpumemtrace/python)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gpumemtrace ${PROJECT_BINARY_DIR}/${folder}/gpumemtrace SYMBOLIC)
install(DIRECTORY gpumemtrace DESTINATION ${folder} PATTERN __pycache__ EXCLUDE)

# What pip would have written, so that importlib.metadata finds the version, and pytest the plugin.
set(metadata ${PROJECT_BINARY_DIR}/${folder}/gpumemtrace.dist-info)
file(CONFIGURE OUTPUT ${metadata}/METADATA CONTENT "Metadata-Version: 2.1\nName: gpumemtrace\nVersion: ${PROJECT_VERSION}\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/pyproject.toml)
file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml plugin REGEX "^entry-points\\.pytest11\\.")
string(REGEX REPLACE "^entry-points\\.pytest11\\.|\"" "" plugin "${plugin}")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt CONTENT "[pytest11]\n${plugin}\n")
install(DIRECTORY ${metadata} DESTINATION ${folder})
