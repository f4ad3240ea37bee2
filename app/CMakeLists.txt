file(GLOB cli_sources CONFIGURE_DEPENDS cli/*)
add_executable(warpbench ${cli_sources})
target_link_libraries(warpbench PRIVATE wb_engine CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(warpbench PRIVATE WARPBENCH_VERSION="${PROJECT_VERSION}")
add_dependencies(warpbench warpbench-compile-worker warpbench-run-worker)

if(NOT WARPBENCH_WINDOW)
    return()
endif()

if(NOT DEFINED CMAKE_AUTOMOC) # the lint preset leaves generated code out
    set(CMAKE_AUTOMOC ON)
endif()
set(QT_HEADERS ${STANDARD_HEADERS} <QApplication> <QBoxLayout> <QComboBox> <QLabel> <QLineEdit> <QMenu> <QPainter> <QTimer>)
warpbench_library(window FOLDERS common document editor launch inspect insight device problems program window
    PUBLIC wb_engine Qt6::Widgets ${QSCINTILLA_LIBRARY} PRIVATE Qt6::DBus TBB::tbb ${SYNTAX_HIGHLIGHTING}
    PRECOMPILE ${QT_HEADERS})
target_include_directories(wb_window SYSTEM PUBLIC ${QSCINTILLA_INCLUDE_DIR})
target_compile_definitions(wb_window PUBLIC WARPBENCH_VERSION="${PROJECT_VERSION}")
set(QT_HEADERS ${QT_HEADERS} PARENT_SCOPE)

add_executable(warpbench-window window/WindowMain.cpp)
target_link_libraries(warpbench-window PRIVATE wb_window)
add_dependencies(warpbench warpbench-window)
