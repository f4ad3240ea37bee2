# What cmake --install puts where, and the .deb that CPack makes of it. The programs find each other and their
# resources by their own place, so the folders are fixed and the whole can be moved.
set(programs warpbench warpbench-compile-worker warpbench-run-worker)
if(WARPBENCH_WINDOW)
    list(APPEND programs warpbench-window)
    install(FILES packaging/desktop/warpbench.desktop DESTINATION share/applications)
    install(FILES packaging/desktop/warpbench.xml DESTINATION share/mime/packages)
    install(FILES packaging/desktop/app.warpbench.Warpbench.metainfo.xml DESTINATION share/metainfo)
    install(FILES resources/icons/warpbench.png DESTINATION share/icons/hicolor/128x128/apps)
    if(NOT KF6SyntaxHighlighting_FOUND) # the system has none, so ours goes along
        install(IMPORTED_RUNTIME_ARTIFACTS ${SYNTAX_HIGHLIGHTING} DESTINATION lib/warpbench)
        install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/warpbench/$<TARGET_FILE_NAME:${SYNTAX_HIGHLIGHTING}>\")")
        set_target_properties(warpbench-window PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/warpbench")
    endif()
endif()
install(TARGETS ${programs} DESTINATION bin)
install(TARGETS wb_program wb_simulated wb_libraries DESTINATION lib/warpbench)
install(DIRECTORY resources/ DESTINATION share/warpbench USE_SOURCE_PERMISSIONS)
install(DIRECTORY kernels DESTINATION share/warpbench)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/warpbench)
install(FILES LICENSE DESTINATION share/doc/warpbench RENAME copyright)
install(DIRECTORY docs LICENSES DESTINATION share/doc/warpbench)
file(ARCHIVE_CREATE OUTPUT ${PROJECT_BINARY_DIR}/warpbench.1.gz PATHS ${PROJECT_SOURCE_DIR}/packaging/warpbench.1
    FORMAT raw COMPRESSION GZip)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packaging/warpbench.1)
install(FILES ${PROJECT_BINARY_DIR}/warpbench.1.gz DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Warpbench project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "workbench for CUDA kernels, with or without a GPU")
set(CPACK_PACKAGE_DESCRIPTION "Paste a kernel, run it, and see its arrays. A built-in simulator checks for
overruns, races and uninitialized reads. NVIDIA's compiler is not included:
an installed toolkit is used, or Warpbench offers to fetch it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# g++ builds a program's host code, and pip fetches NVRTC.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, python3-pip, qt6-qpa-plugins")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, qt6-wayland")
include(CPack)
