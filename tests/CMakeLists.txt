warpbench_library(differential FOLDERS differential PUBLIC wb_compile wb_sim wb_gpu TBB::tbb PRECOMPILE ${STANDARD_HEADERS})
add_executable(warpbench-differential differential/DifferentialMain.cpp)
target_link_libraries(warpbench-differential PRIVATE wb_differential)

if(WARPBENCH_BENCHMARKS)
    find_package(OpenCL REQUIRED)
    add_executable(warpbench-bench-simulator bench/SimulatorBench.cpp bench/OpenClPeer.cpp)
    target_link_libraries(warpbench-bench-simulator PRIVATE wb_engine OpenCL::OpenCL)
endif()

warpbench_library(fuzz FOLDERS fuzz PUBLIC wb_engine wb_compile wb_sim)
if(WARPBENCH_FUZZER)
    add_executable(warpbench-fuzz fuzz/FuzzMain.cpp)
    target_link_libraries(warpbench-fuzz PRIVATE wb_fuzz -fsanitize=fuzzer)
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(test_environment WARPBENCH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpbench RC_PARAMS=seed=1
    LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)

# Registers each test that the program lists. Discovery cannot pass a list as a property, so a script sets them.
function(warpbench_discover program prefix)
    gtest_discover_tests(${program} TEST_PREFIX ${prefix}. TEST_LIST found DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${prefix}-properties.cmake)
    file(WRITE ${script} "set_tests_properties(\${found} PROPERTIES TIMEOUT 900 ENVIRONMENT \"${test_environment}\")")
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

file(GLOB core_tests CONFIGURE_DEPENDS core/*.cpp)
add_executable(warpbench-core-tests ${core_tests})
target_link_libraries(warpbench-core-tests PRIVATE wb_fuzz wb_differential GTest::gtest_main rapidcheck PkgConfig::Highway)
target_compile_definitions(warpbench-core-tests PRIVATE WARPBENCH_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/differential/h100.txt"
    WARPBENCH_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
warpbench_discover(warpbench-core-tests core)

file(GLOB case_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*/*/case.json)
list(TRANSFORM case_files REPLACE "/.*" "" OUTPUT_VARIABLE kinds)
list(REMOVE_DUPLICATES kinds)
foreach(kind IN LISTS kinds)
    add_test(NAME cases.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cases/run ${kind})
endforeach()
file(GLOB command_tests CONFIGURE_DEPENDS commands/test_*.py)
list(TRANSFORM command_tests REPLACE ".*/test_(.*)\\.py" "\\1" OUTPUT_VARIABLE subjects)
foreach(subject IN LISTS subjects)
    add_test(NAME commands.${subject} COMMAND python3 -B -m unittest test_${subject}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/commands)
endforeach()

if(WARPBENCH_WINDOW)
    add_library(wb_window_driver STATIC window/WindowDriver.cpp)
    target_link_libraries(wb_window_driver PUBLIC wb_window Qt6::Test)
    file(GLOB window_tests CONFIGURE_DEPENDS window/*Test.cpp)
    add_executable(warpbench-window-tests ${window_tests})
    target_link_libraries(warpbench-window-tests PRIVATE wb_window_driver GTest::gmock_main)
    warpbench_precompile(warpbench-window-tests <gmock/gmock.h> <QTest> ${QT_HEADERS})
    warpbench_discover(warpbench-window-tests window)

    add_executable(warpbench-bench-window bench/WindowBench.cpp)
    target_link_libraries(warpbench-bench-window PRIVATE wb_window_driver)
    configure_file(bench/cupy-peer bench/cupy-peer COPYONLY)

    add_test(NAME gpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu-tests ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 ENVIRONMENT "${test_environment}")
