# The plug-in that holds all the code that calls Cairo, Pango and cgif. src/paint/paint.cpp loads it.
pkg_check_modules(PAINT REQUIRED IMPORTED_TARGET pangocairo cgif)

# In the build tree, an installed tree and the wheel, this folder is beside the program or its parent.
set(plugin_folder lib/workings)

file(GLOB sources CONFIGURE_DEPENDS src/paint/cairo/*.cpp)
add_library(workings_paint_plugin SHARED ${sources})
target_link_libraries(workings_paint_plugin PRIVATE workings_sheet PkgConfig::PAINT)
target_compile_options(workings_paint_plugin PRIVATE ${compile_quickly})
target_link_options(workings_paint_plugin PRIVATE -Wl,--exclude-libs,ALL)
# Its interface is C++ and changes with each release, so its name holds the whole version.
set_target_properties(workings_paint_plugin PROPERTIES OUTPUT_NAME workings-paint
  SOVERSION ${PROJECT_VERSION} UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${plugin_folder})

add_dependencies(workings_paint workings_paint_plugin)
target_compile_definitions(workings_paint PRIVATE
  WORKINGS_PAINT_PLUGIN="$<TARGET_SONAME_FILE_NAME:workings_paint_plugin>")
# An RPATH and not a RUNPATH, which is ignored when a sanitizer intercepts dlopen.
# The flags go through a file, because CMake escapes a $ in a link option twice.
file(CONFIGURE OUTPUT plugin_rpath.txt
  CONTENT "--disable-new-dtags -rpath $ORIGIN/${plugin_folder}:$ORIGIN/../${plugin_folder}\n")
target_link_options(workings_paint INTERFACE LINKER:@${PROJECT_BINARY_DIR}/plugin_rpath.txt)
