warpbench_library(differential FOLDERS differential PUBLIC wb_compile wb_gpu TBB::tbb PRECOMPILE ${STANDARD_HEADERS})
add_executable(warpbench-differential differential/DifferentialMain.cpp)
target_link_libraries(warpbench-differential PRIVATE wb_differential)

if(WARPBENCH_BENCHMARKS)
    find_package(OpenCL REQUIRED)
    add_executable(warpbench-bench-simulator bench/SimulatorBench.cpp bench/OpenClPeer.cpp)
    target_link_libraries(warpbench-bench-simulator PRIVATE wb_engine OpenCL::OpenCL)
endif()

warpbench_library(fuzz FOLDERS fuzz PUBLIC wb_engine wb_compile)
if(WARPBENCH_FUZZER)
    add_executable(warpbench-fuzz fuzz/FuzzMain.cpp)
    target_link_libraries(warpbench-fuzz PRIVATE wb_fuzz -fsanitize=fuzzer)
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB core_tests CONFIGURE_DEPENDS core/*.cpp)
add_executable(warpbench-core-tests ${core_tests})
target_link_libraries(warpbench-core-tests PRIVATE wb_fuzz wb_differential GTest::gtest_main rapidcheck PkgConfig::Highway)
target_compile_definitions(warpbench-core-tests PRIVATE WARPBENCH_RECORDING="${CMAKE_CURRENT_SOURCE_DIR}/differential/h100.txt"
    WARPBENCH_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")
foreach(suite Assist Concurrency FollowUps Fuzzed History KeptWork Npy Csv LaunchFile Expression Repair Ptx Simulator Recording RecordingWithAvx2 RecordingWithoutAvx)
    add_test(NAME core.${suite} COMMAND warpbench-core-tests --gtest_filter=${suite}.*)
endforeach()

foreach(kind kernels faults errors paste logs programs)
    add_test(NAME cases.${kind} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cases/run ${kind})
endforeach()
foreach(subject catalogue data doctor gallery idioms insight install limits programs races)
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
    foreach(suite Pasting Editing Inspecting Explaining Soak)
        add_test(NAME window.${suite} COMMAND warpbench-window-tests --gtest_filter=${suite}.*)
    endforeach()

    add_executable(warpbench-bench-window bench/WindowBench.cpp)
    target_link_libraries(warpbench-bench-window PRIVATE wb_window_driver)
    configure_file(bench/cupy-peer bench/cupy-peer COPYONLY)

    add_test(NAME gpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu-tests ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

get_directory_property(all_tests TESTS)
set_tests_properties(${all_tests} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT "WARPBENCH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpbench;RC_PARAMS=seed=1;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp")
