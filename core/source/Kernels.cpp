#include "core/source/Kernels.h"

#include "core/source/SourceHints.h"
#include "core/source/Types.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
std::vector<CXCursor> kernelDefinitions(const Translation& translation) {
    std::vector<CXCursor> kernels;
    for (const CXCursor& cursor : translation.declarations()) {
        const bool isSpecialization =
            cursor.kind == CXCursor_FunctionDecl && !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
        // With a first parameter of a type that libclang does not know, a kernel passes for a variable.
        const bool isMisread =
            cursor.kind == CXCursor_VarDecl && containsToken(translation.tokensOf(cursor), "__global__");
        if (isMisread || (isFunction(cursor) && isKernel(cursor) && !isSpecialization &&
                          (clang_isCursorDefinition(cursor) || hasChild(cursor, CXCursor_CompoundStmt))))
            kernels.push_back(cursor);
    }
    return kernels;
}

// "(float *, int)"
std::string parameterTypesOf(CXCursor kernel) {
    const std::string type = take(clang_getTypeSpelling(clang_getCursorType(kernel)));
    return type.substr(std::min(type.find('('), type.size()));
}

bool isDeviceVariable(const Translation& translation, const CXCursor& cursor) {
    if (cursor.kind != CXCursor_VarDecl || !isOnDevice(cursor) || hasChild(cursor, CXCursor_CUDASharedAttr))
        return false;
    const Extent extent = translation.extentOf(cursor);
    const Tokens rest = extent.file->between(extent.begin, UINT32_MAX);
    const Tokens declaration = rest.first(declarationLength(rest));
    const std::optional<size_t> parameters = parameterListOf(declaration);
    return !parameters || !containsToken(declaration.subspan(closingBracket(declaration, *parameters)),
                                         "{"); // else it is a misread function
}
} // namespace

std::vector<DeviceVariable> deviceVariablesOf(const Translation& translation) {
    std::vector<DeviceVariable> variables;
    for (const CXCursor& cursor : translation.declarations()) {
        CXType type = clang_getCursorType(cursor);
        if (!isDeviceVariable(translation, cursor) || containsToken(translation.tokensOf(cursor), "constexpr") ||
            std::ranges::count(variables, qualifiedNameOf(cursor), &DeviceVariable::name) > 0)
            continue;
        peelExtents(type);
        const auto element = elementTypeOf(type);
        variables.push_back({qualifiedNameOf(cursor), element ? std::optional(*element) : std::nullopt});
    }
    return variables;
}

std::vector<KernelChoice> choicesOf(const Translation& translation) {
    const std::vector<CXCursor> kernels = kernelDefinitions(translation);
    std::multiset<std::string> names;
    for (const CXCursor& kernel : kernels)
        names.insert(qualifiedNameOf(kernel));
    std::vector<KernelChoice> choices;
    for (const CXCursor& kernel : kernels) {
        KernelChoice choice{qualifiedNameOf(kernel), {}, kernel, kernel.kind == CXCursor_FunctionTemplate};
        choice.expression = "&" + choice.name;
        if (!choice.isTemplate && names.count(choice.name) > 1) {
            choice.expression = fmt::format("static_cast<void (*){}>({})", parameterTypesOf(kernel), choice.expression);
            choice.name += parameterTypesOf(kernel);
        }
        choices.push_back(std::move(choice));
    }
    return choices;
}

namespace {
void addVariables(const Translation& translation, const Words& usedNames, std::vector<Argument>& arguments) {
    for (const CXCursor& cursor : translation.declarations()) {
        // A type from a library that libclang does not read, such as cuda::atomic, would pass for an int.
        if (!isDeviceVariable(translation, cursor) || !usedNames.contains(nameOf(cursor)) ||
            clang_isInvalidDeclaration(cursor))
            continue;
        CXType type = clang_getCursorType(cursor);
        Argument variable{.name = qualifiedNameOf(cursor),
                          .kind = Argument::Kind::Variable,
                          .isConst = hasChild(cursor, CXCursor_CUDAConstantAttr)};
        variable.declaration = (variable.isConst ? "__constant__ " : "__device__ ") + take(clang_getTypeSpelling(type));
        variable.hasInitializer =
            containsToken(translation.tokensOf(cursor), "=") || containsToken(translation.tokensOf(cursor), "{");
        const bool isFixed =
            clang_isConstQualifiedType(clang_getCanonicalType(type)) != 0; // the compiler folds these into the code
        variable.innerShape = peelExtents(type);
        const auto element = elementTypeOf(type);
        if (element && !isFixed && type.kind != CXType_Pointer &&
            std::ranges::count(arguments, variable.name, &Argument::name) == 0) {
            variable.element = *element;
            arguments.push_back(std::move(variable));
        }
    }
}

// Such a type has no layout until something makes Clang instantiate it.
bool namesTemplateType(const Translation& translation, CXCursor kernel) {
    return std::ranges::any_of(childrenOf(kernel), [&](const CXCursor& child) {
        return child.kind == CXCursor_ParmDecl && containsToken(translation.tokensOf(child), "<");
    });
}

Result<> addParameters(CXCursor kernel, CXType function, Signature& signature) {
    std::vector<std::string> names;
    std::vector<CXCursor> parameters;
    for (const CXCursor& child : childrenOf(kernel))
        if (child.kind == CXCursor_ParmDecl) {
            names.push_back(nameOf(child));
            parameters.push_back(child);
            if (clang_isInvalidDeclaration(child))
                return badInput("Warpbench cannot work out the type of the parameter {}.", names.back());
        }
    if (function.kind != CXType_FunctionProto)
        return badInput("Warpbench cannot work out the types of the parameters of {}.", signature.name);
    for (uint32_t index = 0; int(index) < clang_getNumArgTypes(function); ++index) {
        const CXType type = clang_getArgType(function, index);
        const std::string name =
            index < names.size() && !names[index].empty() ? names[index] : fmt::format("argument{}", index + 1);
        WB_CHECK(addArguments(name, type, index, signature.arguments).map_error(about(name)));
        if (index < parameters.size() && !signature.arguments.empty() && signature.arguments.back().name == name)
            if (const std::string written = take(clang_getTypeSpelling(clang_getCursorType(parameters[index])));
                contains(written, "_storage_t"))
                signature.arguments.back().declaration = written; // plain integers, to all but their name
        if (index < parameters.size() && !signature.arguments.empty() && signature.arguments.back().name == name)
            signature.arguments.back().isRestricted =
                clang_isRestrictQualifiedType(clang_getCursorType(parameters[index])) != 0;
        signature.parameterBytes.push_back(uint32_t(clang_Type_getSizeOf(type)));
    }
    return {};
}

// libclang loses main() after a host function that it cannot parse.
bool spellsMain(const UserFile& file) {
    int depth = 0;
    for (size_t index = 0; index + 2 < file.code.size(); ++index) {
        const Tokens rest = Tokens(file.code).subspan(index);
        depth += int(rest[0].text == "{") - int(rest[0].text == "}");
        if (depth == 0 && rest[0].text == "int" && rest[1].text == "main" && rest[2].text == "(")
            return true;
    }
    return false;
}
} // namespace

Outline outlineOf(const Translation& translation) {
    Outline outline;
    for (const KernelChoice& choice : choicesOf(translation))
        outline.kernels.push_back(choice.name);
    outline.hasMain = spellsMain(translation.files()[0]) ||
                      std::ranges::any_of(translation.declarations(), [](const CXCursor& cursor) {
                          return cursor.kind == CXCursor_FunctionDecl && qualifiedNameOf(cursor) == "main";
                      });
    return outline;
}

Result<KernelChoice> chooseKernel(const Translation& translation, const std::string& wanted) {
    const std::vector<KernelChoice> choices = choicesOf(translation);
    if (choices.empty())
        return badInput("There is no kernel: no function is marked __global__.");
    const size_t suffixAt = std::min(wanted.find_first_of("<("), wanted.size());
    const std::string stem(trimmed(wanted.substr(0, suffixAt)));
    const std::string suffix = wanted.substr(suffixAt);
    for (const bool exactly : {true, false})
        for (KernelChoice choice : choices) {
            const std::string name = qualifiedNameOf(choice.declaration);
            if (wanted.empty() || replaced(choice.name, " ", "") == replaced(wanted, " ", ""))
                return choice;
            if (exactly ? name != stem : !name.ends_with("::" + stem))
                continue;
            if (choice.isTemplate && suffix.starts_with('<'))
                return KernelChoice{.name = name + suffix,
                                    .expression = std::string("&").append(name).append(suffix),
                                    .declaration = choice.declaration,
                                    .isTemplate = true};
            if (suffix.empty())
                return choice;
        }
    return badInput("There is no kernel {}. The file has: {}.", wanted, joined(outlineOf(translation).kernels, ", "));
}

Result<Signature> signatureOf(const Translation& translation, const KernelChoice& kernel, const Words& usedNames,
                              const Source& source, const CompileOptions& options, bool withConstants) {
    Signature signature{kernel.name, translation.locationOf(kernel.declaration)};
    const bool isProbed = kernel.isTemplate || kernel.needsProbe || namesTemplateType(translation, kernel.declaration);
    std::string appendix = withConstants ? constantProbes(translation, usedNames) : "";
    if (isProbed)
        appendix += fmt::format("auto* warpbench_kernel = warpbench_complete({});\n", kernel.expression);
    std::unique_ptr<Translation> probed;
    if (!appendix.empty()) {
        WB_TRY(parsed, Translation::parse(source, options, "\n;" + appendix));
        probed = std::move(parsed);
    }

    CXType function = clang_getCursorType(kernel.declaration);
    if (isProbed)
        function = clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(probed->declarations().back())));
    WB_CHECK(addParameters(kernel.declaration, clang_getCanonicalType(function), signature));
    addVariables(translation, usedNames, signature.arguments);
    if (withConstants)
        signature.hints.constants = constantsOf(translation, kernel, usedNames, probed.get());
    signature.sharedVariables = sharedVariablesOf(translation, kernel.declaration, signature.hints.constants);
    return signature;
}
} // namespace wb
