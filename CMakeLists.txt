cmake_minimum_required(VERSION 3.25)
project(warpbench VERSION 0.3.0 LANGUAGES CXX)

option(WARPBENCH_WINDOW "Build the window, which needs Qt" ON)
option(WARPBENCH_TESTS "Build the tests" ON)
option(WARPBENCH_BENCHMARKS "Build the benchmarks, which need OpenCL" OFF)
option(WARPBENCH_FUZZER "Build the fuzzer, which needs Clang" OFF)
option(WARPBENCH_PRECOMPILED_HEADERS "Precompile the standard and Qt headers" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Designated initializers leave out members on purpose, all over the code.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# The build folder has the layout of an installation: programs find each other and their resources the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/warpbench)
file(GLOB resource_folders CONFIGURE_DEPENDS resources/*)
foreach(folder IN LISTS resource_folders ITEMS ${PROJECT_SOURCE_DIR}/kernels)
    cmake_path(GET folder FILENAME name)
    file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/share/warpbench/${name} SYMBOLIC)
endforeach()

include(packaging/Dependencies.cmake)
include(packaging/Targets.cmake)

add_subdirectory(core)
add_subdirectory(app)
include(packaging/Install.cmake)
if(WARPBENCH_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
