#include "core/compile/ElfFile.h"

#include "core/support/Descriptor.h"
#include "core/support/Text.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>

#include <set>

namespace wb {
namespace {
std::string stringAt(Elf* elf, size_t table, size_t offset) {
    const char* text = elf_strptr(elf, table, offset);
    return text ? text : "";
}

void readSection(Elf* elf, Elf_Scn* section, const GElf_Shdr& header, ElfFile& file) {
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    GElf_Dyn tag{};
    for (int index = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, index, &tag); ++index)
        if (tag.d_tag == DT_NEEDED)
            file.neededLibraries.push_back(stringAt(elf, header.sh_link, tag.d_un.d_val));
    for (int index = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, index, &symbol); ++index)
        if (symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL)
            file.imports.push_back(stringAt(elf, header.sh_link, symbol.st_name));
    for (int index = 0; header.sh_type == SHT_SYMTAB && gelf_getsym(data, index, &symbol); ++index)
        if (const std::string name = stringAt(elf, header.sh_link, symbol.st_name);
            symbol.st_size > 0 && !name.starts_with("_ZNSt"))
            file.symbols.push_back({.name = name, .offset = symbol.st_value, .bytes = symbol.st_size});
}

std::vector<std::string> sourcesOf(Elf* elf) {
    const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(elf, DWARF_C_READ, nullptr), dwarf_end);
    std::set<std::string> sources;
    Dwarf_Die die{};
    for (Dwarf_CU* unit = nullptr;
         dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
        Dwarf_Files* files = nullptr;
        const char* const* folders = nullptr;
        size_t count = 0;
        size_t folderCount = 0;
        if (dwarf_getsrcfiles(&die, &files, &count) != 0 || dwarf_getsrcdirs(files, &folders, &folderCount) != 0)
            continue;
        for (size_t index = 0; index < count; ++index)
            if (const char* name = dwarf_filesrc(files, index, nullptr, nullptr))
                sources.insert((Path(folderCount > 0 && folders[0] ? folders[0] : "") / name).lexically_normal());
    }
    return {sources.begin(), sources.end()};
}
} // namespace

Result<ElfFile> ElfFile::read(const Path& path) {
    elf_version(EV_CURRENT);
    const Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!descriptor)
        return badInput("Cannot read {}: {}.", path.string(), systemError());
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_begin(descriptor.number(), ELF_C_READ_MMAP, nullptr),
                                                       elf_end);
    size_t names = 0;
    if (!elf || elf_kind(elf.get()) != ELF_K_ELF || elf_getshdrstrndx(elf.get(), &names) != 0)
        return badInput("{} is not a Linux binary. Name the program itself, not a script that starts it.",
                        path.string());
    ElfFile file{.sources = sourcesOf(elf.get())};
    for (Elf_Scn* section = elf_nextscn(elf.get(), nullptr); section; section = elf_nextscn(elf.get(), section))
        if (GElf_Shdr header{}; gelf_getshdr(section, &header)) {
            file.hasDeviceCode |= stringAt(elf.get(), names, header.sh_name) == ".nv_fatbin";
            readSection(elf.get(), section, header, file);
        }
    return file;
}
} // namespace wb
