# typeset_formulas(TARGET FILE) compiles FILE's TeX formulas into TARGET. KaTeX runs only while
# building, so that a page needs no script or font to show them.
find_program(NODE_PROGRAM NAMES node nodejs)
find_path(KATEX_FOLDER package.json NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/nodejs /usr/lib/node_modules /usr/local/lib/node_modules PATH_SUFFIXES katex)

function(typeset_formulas target file)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/formulas.js)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/typeset_equations.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${NODE_PROGRAM} ${script} ${KATEX_FOLDER} ${file} ${source}
    DEPENDS ${file} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
  set_property(SOURCE ${source} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
