#include "core/compile/Compiler.h"
#include "core/worker/Channel.h"

#include <malloc.h>

// The argument, if any, is a folder for temporary files.
int main(int count, char** arguments) {
    using namespace wb;
    // Each compilation would give its memory back and fault it in again, which is a fifth of its time.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    const Path scratch = count > 1 ? arguments[1] : "";
    setenv("TMPDIR", scratch.c_str(), 1);
    Compiler compiler;
    const auto answer = [&](Message& request, Channel&) -> std::optional<Message> {
        if (const auto* compile = std::get_if<CompileRequest>(&request))
            return asMessage(compiler.compile(*compile));
        if (const auto* early = std::get_if<HeadStartRequest>(&request)) {
            compiler.startHostEarly(early->source, early->options);
            return std::nullopt;
        }
        if (const auto* question = std::get_if<AssistRequest>(&request))
            return asMessage(assist(*question));
        if (const auto* listing = std::get_if<ListingRequest>(&request))
            return asMessage(listingOf(*listing));
        if (const auto* toolkits = std::get_if<ToolkitsRequest>(&request))
            return ToolkitsReply{reportToolkits(toolkits->options)};
        return Error{ErrorCode::BadInput, "The compile worker does not know this request."};
    };
    return serve(answer, scratch);
}
