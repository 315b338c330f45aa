# Built by scikit-build-core, from pyproject.toml.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
# The stable ABI has what nanobind needs from Python 3.12 on. For 3.11, the option does nothing.
nanobind_add_module(_engine STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_engine PRIVATE workings_documents nlohmann_json::nlohmann_json)
get_target_property(nanobind_library _engine LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX "^nanobind")
target_compile_options(${nanobind_library} PRIVATE -Wno-shadow)
target_link_options(_engine PRIVATE -Wl,--exclude-libs,ALL)

install(TARGETS _engine workings DESTINATION workings)
install(TARGETS workings_paint_plugin LIBRARY DESTINATION workings/${plugin_folder} NAMELINK_SKIP)
install(FILES ${playground_module} DESTINATION workings/${plugin_folder} OPTIONAL)
install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME workings)
