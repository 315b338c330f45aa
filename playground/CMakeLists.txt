# A native build only compiles the module's entry points, so that they are checked.
if(NOT EMSCRIPTEN)
  add_library(playground_module OBJECT module.cpp)
  target_link_libraries(playground_module PRIVATE workings_playground nlohmann_json::nlohmann_json)
  return()
endif()

add_executable(engine module.cpp)
target_link_libraries(engine PRIVATE workings_playground)
set(imports ${CMAKE_CURRENT_SOURCE_DIR}/imports.js)
# Above -O1, Emscripten 4.0.9 passes an option that the Binaryen of its conda package lacks.
target_link_options(engine PRIVATE -O1 --no-entry --js-library=${imports}
  -sMODULARIZE -sEXPORT_NAME=createEngine -sENVIRONMENT=worker -sINCOMING_MODULE_JS_API=instantiateWasm
  -sEXPORTED_FUNCTIONS=_answer,_reply_bytes,_reply_size,_free
  -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,stringToNewUTF8,UTF8ToString)
set_target_properties(engine PROPERTIES LINK_DEPENDS ${imports} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(FILES ${PROJECT_BINARY_DIR}/engine.js ${PROJECT_BINARY_DIR}/engine.wasm DESTINATION lib/workings)
