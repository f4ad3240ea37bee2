#include "core/compile/Listing.h"

#include "core/compile/Nvrtc.h"
#include "core/ptx/Parser.h"
#include "core/ptx/SourceMap.h"
#include "core/support/Files.h"
#include "core/support/Process.h"
#include "core/support/SharedBytes.h"
#include "core/support/Text.h"

#include <re2/re2.h>
#include <unistd.h>

namespace wb {
namespace {
void addLine(Listing& listing, std::string_view line, const Location& source = {}) {
    constexpr size_t longestLine = 300; // an initializer can have megabytes
    listing.text.append(line.substr(0, longestLine)).append(line.size() > longestLine ? " ...\n" : "\n");
    listing.sources.push_back({source.file, source.line, 0});
}

Result<Listing> ptxListing(const ListingRequest& request) {
    WB_TRY(module, ptx::parse(request.image.ptx));
    std::map<int, Location> sources;
    for (const ptx::Function& function : module.functions)
        for (const ptx::Statement& statement : function.body)
            if (const auto places = ptx::userLocations(module, statement.position, request.image.userFiles);
                !places.empty() && !statement.opcode.empty() && &statement != &function.body.back())
                sources[statement.ptxLine] = places.front();
    Listing listing;
    bool isInOtherKernel = false;
    for (int number = 0; const std::string_view line : split(request.image.ptx, '\n')) {
        const std::string_view text = trimmed(line);
        ++number;
        if (text.starts_with(".section"))
            break;
        isInOtherKernel |=
            contains(text, ".entry ") && !request.symbol.empty() && !contains(text, " " + request.symbol + "(");
        const bool isNoise =
            text.empty() || text.starts_with("//") || isOneOf(text.substr(0, text.find_first_of(" \t")), ".loc .file");
        if (!isInOtherKernel && !isNoise)
            addLine(listing, replaced(line, " \t", " "), sources[number]);
        isInOtherKernel &= line != "}";
    }
    return listing;
}

Result<std::string> disassembly(const ListingRequest& request) {
    std::string tool = "nvdisasm";
    // It lies in bin, beside the folder of the library, or beside the "targets" that holds that.
    if (const auto nvrtc = Nvrtc::choose(request.options))
        for (const char* folder : {"../../../bin", "../bin"})
            if (const Path path = Path((*nvrtc)->toolkit().library).parent_path() / folder / "nvdisasm";
                access(path.c_str(), X_OK) == 0)
                tool = path;
    WB_TRY(cubin, SharedBytes::create(0));
    WB_CHECK(cubin.append(request.image.cubin));
    const auto done = runProcess({tool, "--print-code", "--print-line-info-inline", cubin.path()});
    if (!done)
        return fail(ErrorCode::Unavailable,
                    "SASS needs nvdisasm, which is neither in the toolkit nor on the PATH. It comes with the CUDA "
                    "Toolkit, and as the pip package nvidia-cuda-nvdisasm.");
    if (!done->succeeded)
        return fail(ErrorCode::Unavailable, "{} failed: {:.300}", tool, trimmed(done->output));
    return done->output;
}

// Before an instruction from a new place stand that place and those that it was inlined at, innermost first.
Result<Listing> sassListing(const ListingRequest& request) {
    static const RE2 section(R"(\.section\s+\.text\.([^,]+),)", RE2::Latin1);
    static const RE2 place(R"re(//## File "(.*?)", line (\d+))re", RE2::Latin1);
    static const RE2 instruction(R"(^\s*/\*([0-9a-f]+)\*/\s*(.*?) ?;)", RE2::Latin1);
    WB_TRY(output, disassembly(request));
    Listing listing;
    Location source;
    bool isWanted = false;
    bool isAfterPlace = false;
    for (const std::string_view line : split(output, '\n')) {
        const re2::StringPiece text(line.data(), line.size());
        std::array<std::string, 2> parts;
        Location found;
        const bool isPlace = RE2::PartialMatch(text, place, &found.file, &found.line);
        if (isPlace && !isAfterPlace)
            source = {};
        isAfterPlace = isPlace;
        found.file = Path(found.file).lexically_normal();
        if (isPlace && source.line == 0 && std::ranges::count(request.image.userFiles, found.file) > 0) {
            source = found;
        } else if (RE2::PartialMatch(text, section, parts.data())) {
            isWanted = request.symbol.empty() || parts[0] == request.symbol;
            if (isWanted)
                addLine(listing, "// " + demangled(parts[0]));
        } else if (isWanted && RE2::PartialMatch(text, instruction, parts.data(), &parts[1]) && parts[1] != "NOP") {
            addLine(listing, fmt::format("{}    {};", parts[0], parts[1]), source);
        } else if (isWanted && line.starts_with(".L") && line.ends_with(':')) {
            addLine(listing, line);
        }
    }
    return listing;
}
} // namespace

Result<Listing> listingOf(const ListingRequest& request) {
    return request.language == ListingRequest::Language::Ptx ? ptxListing(request) : sassListing(request);
}
} // namespace wb
