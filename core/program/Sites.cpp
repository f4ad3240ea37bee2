#include "core/program/Sites.h"

#include "core/support/Files.h"
#include "core/support/Text.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <unwind.h>

namespace wb::program {
namespace {
std::optional<Dwarf_Die> unitWith(Dwarf* dwarf, Dwarf_Addr address) {
    Dwarf_Die die{};
    for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;)
        if (dwarf_haspc(&die, address) == 1)
            return die;
    return std::nullopt;
}

Location locationIn(Dwarf_Die& unit, const char* file, int line) {
    Dwarf_Attribute attribute{};
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return {.file = file ? (Path(folder ? folder : "") / file).lexically_normal().string() : "", .line = line};
}

Dwarf_Word numberOf(Dwarf_Die& die, unsigned name) {
    Dwarf_Attribute attribute{};
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(&die, name, &attribute), &number);
    return number;
}

// The outermost comes first.
void addInlinedCalls(Dwarf_Die& unit, Dwarf_Die& scope, Dwarf_Addr address, std::vector<Location>& calls) {
    Dwarf_Die child{};
    for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) != 1)
            continue;
        if (Dwarf_Files* files = nullptr;
            dwarf_tag(&child) == DW_TAG_inlined_subroutine && dwarf_getsrcfiles(&unit, &files, nullptr) == 0)
            calls.push_back(locationIn(unit, dwarf_filesrc(files, numberOf(child, DW_AT_call_file), nullptr, nullptr),
                                       int(numberOf(child, DW_AT_call_line))));
        return addInlinedCalls(unit, child, address, calls);
    }
}

// The C++ overloads in NVIDIA's header call functions of other names.
bool leadsTo(std::string_view written, std::string_view called) {
    return called.starts_with(written) || (written == "cudaMallocHost" && called == "cudaHostAlloc");
}
} // namespace

Sites::Sites(const std::vector<CallSite>& calls, std::vector<std::string> userFiles) {
    for (const CallSite& call : calls)
        m_calls.emplace(std::pair(call.location.file, call.location.line), &call);
    for (std::string& file : userFiles)
        m_isUsers[std::move(file)] = true;
}

bool Sites::isUsersFile(const std::string& path) {
    const auto [known, isNew] = m_isUsers.try_emplace(path);
    if (isNew)
        known->second = isUsersSource(path);
    return known->second;
}

std::optional<Location> Sites::lookUp(uintptr_t instruction) {
    Dl_info info{};
    link_map* map = nullptr;
    if (dladdr1(reinterpret_cast<void*>(instruction), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0 ||
        contains(map->l_name, "libwarpbench") || contains(info.dli_fname, "warpbench-run-worker"))
        return std::nullopt;
    const auto [object, isNew] = m_objects.try_emplace(map->l_name);
    if (isNew) // the file stays open, since it is read bit by bit
        object->second = {
            dwarf_begin(open(*map->l_name != 0 ? map->l_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC), DWARF_C_READ),
            map->l_addr};
    const Dwarf_Addr address = instruction - object->second.base;
    std::optional<Dwarf_Die> unit = object->second.dwarf ? unitWith(object->second.dwarf, address) : std::nullopt;
    Dwarf_Line* line = unit ? dwarf_getsrc_die(&*unit, address) : nullptr;
    int number = 0;
    if (!unit || dwarf_lineno(line, &number) != 0)
        return std::nullopt;
    std::vector<Location> places{locationIn(*unit, dwarf_linesrc(line, nullptr, nullptr), number)};
    if (isUsersFile(places[0].file))
        return places[0];
    addInlinedCalls(*unit, *unit, address, places);
    const auto innermost =
        std::find_if(places.rbegin(), places.rend(), [&](const Location& place) { return isUsersFile(place.file); });
    return innermost != places.rend() ? std::optional(*innermost) : std::nullopt;
}

const Location* Sites::locationOf(uintptr_t instruction) {
    const auto [known, isNew] = m_locations.try_emplace(instruction);
    std::optional<Location>& location = known->second;
    if (isNew)
        location = lookUp(instruction);
    return location ? &*location : nullptr;
}

uintptr_t Sites::firstUsersInstruction() {
    std::pair<Sites*, uintptr_t> search{this, 0};
    const auto visit = [](_Unwind_Context* frame, void* data) {
        auto& [sites, found] = *static_cast<decltype(search)*>(data);
        int isExact = 0; // else it is a return address, which lies just behind its call
        const uintptr_t address = _Unwind_GetIPInfo(frame, &isExact);
        const uintptr_t instruction = address - uintptr_t(isExact == 0);
        if (!sites->locationOf(instruction))
            return _URC_NO_REASON;
        found = instruction;
        return _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &search);
    return search.second;
}

// Several calls on one line are told apart by the order in which they are first made.
const CallSite* Sites::callAt(const Location& location, std::string_view function) {
    const CallSite* best = nullptr;
    const auto [first, last] = m_calls.equal_range({location.file, location.line});
    for (auto entry = first; entry != last; ++entry)
        if (leadsTo(entry->second->function, function) && (!best || m_claims[entry->second] < m_claims[best]))
            best = entry->second;
    ++m_claims[best];
    return best;
}

const Site& Sites::of(const void* caller, std::string_view function) {
    uintptr_t instruction = reinterpret_cast<uintptr_t>(caller) - 1;
    if (!locationOf(instruction))
        instruction = firstUsersInstruction();
    const auto [known, isNew] = m_sites.try_emplace(instruction);
    if (const Location* location = isNew ? locationOf(instruction) : nullptr)
        known->second = {.location = *location, .call = callAt(*location, function)};
    return known->second;
}

Location Sites::ofFault() {
    const Location* location = locationOf(firstUsersInstruction());
    return location ? *location : Location();
}
} // namespace wb::program
