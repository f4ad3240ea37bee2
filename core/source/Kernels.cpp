#include "core/source/Kernels.h"

#include "core/source/Hints.h"
#include "core/source/Types.h"
#include "core/support/Text.h"

#include <set>

namespace wb {
namespace {
bool isTemplateParameter(const CXCursor& cursor) {
    return cursor.kind == CXCursor_TemplateTypeParameter || cursor.kind == CXCursor_NonTypeTemplateParameter;
}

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

std::string firstFunctor(const Translation& translation) {
    for (const CXCursor& cursor : translation.declarations())
        for (const CXCursor& member : cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl
                                          ? childrenOf(cursor)
                                          : std::vector<CXCursor>())
            if (nameOf(member) == "operator()")
                return qualifiedNameOf(cursor);
    return "float";
}

std::string likelyArgument(const Translation& translation, CXCursor kernel, CXCursor parameter) {
    const std::string name = lowered(nameOf(parameter));
    const auto mentions = [&](std::string_view parts) {
        return std::ranges::any_of(split(parts, ' '), [&](std::string_view part) { return contains(name, part); });
    };
    if (parameter.kind == CXCursor_TemplateTypeParameter)
        return mentions("op func pred") || name == "f" ? firstFunctor(translation)
               : mentions("index idx size offset")     ? "int"
                                                       : "float";
    if (clang_getCursorType(parameter).kind == CXType_Bool)
        return "false";
    const bool isFlat = !containsToken(translation.tokensOf(kernel), "y");
    if (mentions("radius item vec unroll per") || (name.starts_with('t') && name.size() == 2))
        return "4";
    return isFlat && !mentions("tile") ? "256" : "16";
}

// Arguments that the file itself gives the template, as long as they make sense outside the place where they stand.
std::string writtenArguments(const Translation& translation, CXCursor kernel) {
    const auto isGlobalName = [&](const Token& token) {
        return !token.isWord ||
               isOneOf(token.text, "float double int unsigned long short char bool true false half __half size_t") ||
               std::ranges::any_of(translation.declarations(),
                                   [&](const CXCursor& cursor) { return nameOf(cursor) == token.text; }) ||
               std::ranges::any_of(translation.files()[0].directives, [&](Tokens directive) {
                   return directive.size() > 3 && directive[2] == token.text;
               });
    };
    const std::string name = nameOf(kernel);
    const Tokens code = translation.files()[0].code;
    for (size_t at = 0; at + 2 < code.size(); ++at) {
        if (code[at] != name || code[at + 1] != "<")
            continue;
        const Tokens rest = code.subspan(at + 1);
        const Tokens list(rest.begin(), std::ranges::find_if(rest, [](const Token& token) {
                              return token.text.starts_with("<<") || isOneOf(token.text, "( ;");
                          }));
        if (list.back() == ">" && std::ranges::all_of(list, isGlobalName) &&
            std::ranges::count(list, ",", &Token::text) + 1 ==
                std::ranges::count_if(childrenOf(kernel), isTemplateParameter))
            return translation.files()[0].text.substr(list[0].offset, list.back().end() - list[0].offset);
    }
    return {};
}

std::string likelyArguments(const Translation& translation, CXCursor kernel) {

    std::vector<std::string> arguments;
    for (const CXCursor& parameter : childrenOf(kernel))
        if (isTemplateParameter(parameter) && !containsToken(translation.tokensOf(parameter), "="))
            arguments.push_back(likelyArgument(translation, kernel, parameter));
    return "<" + joined(arguments, ", ") + ">";
}

// "(float *, int)"
std::string parameterTypesOf(CXCursor kernel) {
    const std::string type = take(clang_getTypeSpelling(clang_getCursorType(kernel)));
    return type.substr(std::min(type.find('('), type.size()));
}

bool isDeviceVariable(const CXCursor& cursor) {
    return cursor.kind == CXCursor_VarDecl && isOnDevice(cursor) && !hasChild(cursor, CXCursor_CUDASharedAttr);
}
} // namespace

std::vector<DeviceVariable> deviceVariablesOf(const Translation& translation) {
    std::vector<DeviceVariable> variables;
    for (const CXCursor& cursor : translation.declarations()) {
        CXType type = clang_getCursorType(cursor);
        if (!isDeviceVariable(cursor) || containsToken(translation.tokensOf(cursor), "constexpr") ||
            std::ranges::count(variables, qualifiedNameOf(cursor), &DeviceVariable::name) > 0)
            continue;
        peelExtents(type);
        const auto element = elementTypeOf(type);
        variables.push_back({qualifiedNameOf(cursor), element ? std::optional(*element) : std::nullopt,
                             containsToken(translation.tokensOf(cursor), "__managed__")});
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
        if (choice.isTemplate) {
            const std::string written = writtenArguments(translation, kernel);
            choice.isCertain = !written.empty();
            choice.name += choice.isCertain ? written : likelyArguments(translation, kernel);
            choice.expression = "&" + choice.name;
        } else if (names.count(choice.name) > 1) {
            choice.expression = fmt::format("static_cast<void (*){}>({})", parameterTypesOf(kernel), choice.expression);
            choice.name += parameterTypesOf(kernel);
        }
        choices.push_back(std::move(choice));
    }
    return choices;
}

namespace {
void addVariables(const Translation& translation, const std::set<std::string_view>& usedNames,
                  std::vector<Argument>& arguments) {
    for (const CXCursor& cursor : translation.declarations()) {
        // A type from a library that libclang does not read, such as cuda::atomic, would pass for an int.
        if (!isDeviceVariable(cursor) || !usedNames.contains(nameOf(cursor)) || clang_isInvalidDeclaration(cursor))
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

Result<> addParameters(CXCursor kernel, CXType function, Signature& signature) {
    std::vector<std::string> names;
    for (const CXCursor& child : childrenOf(kernel))
        if (child.kind == CXCursor_ParmDecl) {
            names.push_back(nameOf(child));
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
        signature.parameterBytes.push_back(uint32_t(clang_Type_getSizeOf(type)));
    }
    return {};
}
} // namespace

Outline outlineOf(const Translation& translation) {
    Outline outline;
    for (const KernelChoice& choice : choicesOf(translation))
        outline.kernels.push_back(choice.name);
    outline.hasMain = std::ranges::any_of(translation.declarations(), [](const CXCursor& cursor) {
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
                return KernelChoice{name + suffix, std::string("&").append(name).append(suffix), choice.declaration,
                                    true};
            if (suffix.empty())
                return choice;
        }
    return badInput("There is no kernel {}. The file has: {}.", wanted, joined(outlineOf(translation).kernels, ", "));
}

static Result<Signature> describe(const Translation& translation, const KernelChoice& kernel, const Source& source,
                                  const CompileOptions& options, bool withHints) {
    Signature signature{kernel.name, translation.locationOf(kernel.declaration)};
    const std::set<std::string_view> usedNames = namesUsedBy(translation, kernel.declaration);
    const bool isProbed = kernel.isTemplate || kernel.needsProbe;
    std::string appendix = withHints ? constantProbes(translation, usedNames) : "";
    if (isProbed)
        appendix += fmt::format("auto* warpbench_kernel = {};\n", kernel.expression);
    std::unique_ptr<Translation> probed;
    if (!appendix.empty()) {
        WB_TRY(parsed, Translation::parse(source, options, "\n" + appendix));
        probed = std::move(parsed);
    }

    CXType function = clang_getCursorType(kernel.declaration);
    if (isProbed)
        function = clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(probed->declarations().back())));
    WB_CHECK(addParameters(kernel.declaration, clang_getCanonicalType(function), signature));
    addVariables(translation, usedNames, signature.arguments);
    signature.hints = withHints ? hintsOf(translation, kernel.declaration, signature, probed.get())
                                : sharedHintsOf(translation, kernel.declaration);
    return signature;
}

Result<Signature> signatureOf(const Translation& translation, const KernelChoice& kernel, const Source& source,
                              const CompileOptions& options) {
    return describe(translation, kernel, source, options, true);
}

Result<Signature> parametersOf(const Translation& translation, const KernelChoice& kernel, const Source& source,
                               const CompileOptions& options) {
    return describe(translation, kernel, source, options, false);
}
} // namespace wb
