warpbench_library(differential FOLDERS differential PUBLIC wb_compile wb_gpu PRECOMPILE ${STANDARD_HEADERS})
add_executable(warpbench-differential differential/DifferentialMain.cpp)
target_link_libraries(warpbench-differential PRIVATE wb_differential)

if(WARPBENCH_BENCHMARKS)
    find_package(OpenCL REQUIRED)
    add_executable(warpbench-bench-simulator bench/SimulatorBench.cpp bench/OpenClPeer.cpp)
    target_link_libraries(warpbench-bench-simulator PRIVATE wb_engine OpenCL::OpenCL)
endif()
