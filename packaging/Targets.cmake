# Makes the library wb_NAME from all the sources under FOLDERS. Its precompiled headers are those of PRECOMPILE. It is
# static, unless SHARED gives it a name of its own.
function(warpbench_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SHARED" "FOLDERS;PUBLIC;PRIVATE;PRECOMPILE")
    list(TRANSFORM arg_FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE source_patterns)
    list(TRANSFORM arg_FOLDERS APPEND "/*.h" OUTPUT_VARIABLE header_patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_patterns} ${header_patterns})
    list(FILTER sources EXCLUDE REGEX "Main\\.cpp$")
    if(arg_SHARED)
        add_library(wb_${name} SHARED ${sources})
        set_target_properties(wb_${name} PROPERTIES OUTPUT_NAME ${arg_SHARED} INSTALL_RPATH "$ORIGIN"
            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpbench)
        target_link_options(wb_${name} PRIVATE LINKER:-Bsymbolic-functions)
    else()
        add_library(wb_${name} STATIC ${sources})
    endif()
    target_include_directories(wb_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(wb_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
    warpbench_precompile(wb_${name} ${arg_PRECOMPILE})
endfunction()

function(warpbench_precompile target)
    if(WARPBENCH_PRECOMPILED_HEADERS AND ARGN)
        target_precompile_headers(${target} PRIVATE ${ARGN})
    endif()
endfunction()

set(STANDARD_HEADERS <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <string>
    <unordered_map> <vector> <fmt/format.h> <tl/expected.hpp>)
