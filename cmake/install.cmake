# What `cmake --install` copies, and the .deb that `cpack` makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/workings)
install(TARGETS workings)
install(TARGETS workings_api EXPORT workings FILE_SET HEADERS)
install(EXPORT workings NAMESPACE workings:: FILE workings-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(workings-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/workings-config-version.cmake DESTINATION ${package_folder})
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Workings project")
set(CPACK_PACKAGE_DESCRIPTION "Trains the models of a first course on tables, and replays any prediction or
training step as a worksheet. It holds the command and the C++ library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, fonts-wqy-microhei")
include(CPack)
