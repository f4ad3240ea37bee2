# The runtime of programs is a shared library, so that it can be put before NVIDIA's in any process.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# One library for each kind of process, on top of what they all share.
warpbench_library(base FOLDERS support explain paste buffer device ptx
    PUBLIC fmt::fmt tl::expected Threads::Threads ${CMAKE_DL_LIBS}
    PRIVATE PkgConfig::re2 PkgConfig::pictures ${CSV_LIBRARY} TBB::tbb
    PRECOMPILE ${STANDARD_HEADERS})

warpbench_library(sim FOLDERS sim PUBLIC wb_base PRIVATE PkgConfig::Highway PkgConfig::lz4 TBB::tbb
    PRECOMPILE ${STANDARD_HEADERS})
# Results must be those of the PTX: no products fused behind our back. Registers are read as whatever type suits.
target_compile_options(wb_sim PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
target_compile_definitions(wb_sim PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|(HWY_AVX3_DL-1))")
set(vector_sources sim/ops/IntegerOps.cpp sim/ops/FloatOps.cpp sim/ops/LoadStore.cpp sim/ops/Branches.cpp)
set_source_files_properties(${vector_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(${vector_sources} sim/ops/Collectives.cpp PROPERTIES COMPILE_OPTIONS -O3)

warpbench_library(launch FOLDERS launch guess PUBLIC wb_base PRIVATE PkgConfig::muparser nlohmann_json::nlohmann_json TBB::tbb
    PRECOMPILE ${STANDARD_HEADERS})

warpbench_library(compile FOLDERS source host compile PUBLIC wb_base ${LIBCLANG_LIBRARY} PRIVATE PkgConfig::re2 PkgConfig::dw
    PRECOMPILE ${STANDARD_HEADERS})
target_include_directories(wb_compile SYSTEM PUBLIC ${LIBCLANG_INCLUDE_DIR})

warpbench_library(gpu FOLDERS gpu PUBLIC wb_base PRIVATE PkgConfig::re2 cuda_headers)
warpbench_library(protocol FOLDERS worker PUBLIC wb_base PRIVATE nlohmann_json::nlohmann_json)
warpbench_library(engine FOLDERS engine insight PUBLIC wb_launch wb_protocol PRECOMPILE ${STANDARD_HEADERS})

add_executable(warpbench-compile-worker worker/CompileWorkerMain.cpp)
target_link_libraries(warpbench-compile-worker PRIVATE wb_compile wb_protocol)

warpbench_library(program FOLDERS program SHARED warpbench-runtime
    PRIVATE wb_base wb_gpu wb_sim wb_protocol cuda_headers PkgConfig::dw PkgConfig::lz4
        PkgConfig::zstd
    PRECOMPILE ${STANDARD_HEADERS})
# The run worker and the two libraries below use parts of these that the runtime itself does not.
target_link_options(wb_program PRIVATE
    "LINKER:--whole-archive,$<TARGET_FILE:wb_base>,$<TARGET_FILE:wb_gpu>,--no-whole-archive")
# These two are loaded only on the simulator. On a GPU, NVIDIA's own libraries answer the same calls.
warpbench_library(simulated FOLDERS simulated SHARED warpbench-simulated PRIVATE wb_program cuda_headers fmt::fmt
    PRECOMPILE ${STANDARD_HEADERS})
warpbench_library(libraries FOLDERS libraries SHARED warpbench-libraries
    PRIVATE wb_program cuda_headers fmt::fmt PkgConfig::openblas Eigen3::Eigen PRECOMPILE ${STANDARD_HEADERS})

add_executable(warpbench-run-worker worker/RunWorkerMain.cpp)
target_include_directories(warpbench-run-worker PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(warpbench-run-worker PRIVATE wb_program fmt::fmt)
set_target_properties(warpbench-run-worker PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/warpbench")
add_dependencies(warpbench-run-worker wb_simulated wb_libraries)
