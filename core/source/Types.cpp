#include "core/source/Types.h"

#include "core/support/Limits.h"
#include "core/support/Text.h"

#include <functional>

namespace wb {
namespace {
using LeafVisitor = std::function<Result<>(const std::string& name, CXType type, uint32_t offset)>;

std::string spellingOf(CXType type) {
    return replaced(replaced(take(clang_getTypeSpelling(type)), "__restrict", ""), " *", "*");
}

std::optional<Scalar> scalarOf(CXType type) {
    const auto sized = [&](bool isSigned) {
        const long long bytes = clang_Type_getSizeOf(type);
        return Scalar(int(bytes == 1   ? Scalar::I8
                          : bytes == 2 ? Scalar::I16
                          : bytes == 4 ? Scalar::I32
                                       : Scalar::I64) +
                      int(!isSigned));
    };
    if (type.kind == CXType_Bool)
        return Scalar::Bool;
    if (type.kind >= CXType_Char_U && type.kind <= CXType_ULongLong)
        return sized(false);
    if (type.kind >= CXType_Char_S && type.kind <= CXType_LongLong)
        return sized(true);
    if (type.kind == CXType_Float || type.kind == CXType_Double)
        return type.kind == CXType_Float ? Scalar::F32 : Scalar::F64;
    if (type.kind == CXType_Pointer)
        return Scalar::U64;
    const CXCursor declaration = clang_getTypeDeclaration(type);
    if (type.kind == CXType_Enum)
        return scalarOf(clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)));
    static const std::map<std::string, Scalar> smallFloats{
        {"__half", Scalar::F16},         {"c10::Half", Scalar::F16},      {"__nv_bfloat16", Scalar::BF16},
        {"c10::BFloat16", Scalar::BF16}, {"__nv_fp8_e4m3", Scalar::E4M3}, {"__nv_fp8_e5m2", Scalar::E5M2}};
    const auto found = type.kind == CXType_Record ? smallFloats.find(qualifiedNameOf(declaration)) : smallFloats.end();
    return found != smallFloats.end() ? std::optional(found->second) : std::nullopt;
}

bool isAccessor(CXType type) {
    return type.kind == CXType_Record && nameOf(clang_getTypeDeclaration(type)) == "GenericPackedTensorAccessor";
}

std::vector<CXCursor> fieldsOf(CXType record) {
    std::vector<CXCursor> fields;
    clang_Type_visitFields(
        record,
        [](CXCursor field, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(field);
            return CXVisit_Continue;
        },
        &fields);
    return fields;
}

Result<> visitLeaves(const std::string& name, CXType written, uint32_t offset, const LeafVisitor& visit) {
    const CXType type = clang_getCanonicalType(written);
    if (scalarOf(type))
        return visit(name, written, offset);
    if (type.kind == CXType_Int128 || type.kind == CXType_UInt128)
        return badInput("128-bit integers cannot be entered or shown. Pass a ulonglong2 instead.");
    if (type.kind == CXType_ConstantArray) {
        const CXType item = clang_getArrayElementType(type);
        for (long long index = 0; index < clang_getArraySize(type); ++index)
            WB_CHECK(visitLeaves(fmt::format("{}[{}]", name, index), item,
                                 offset + uint32_t(index * clang_Type_getSizeOf(item)), visit));
        return {};
    }
    if (type.kind != CXType_Record || clang_Type_getSizeOf(type) < 0)
        return badInput("Warpbench cannot work out the layout of {}.", spellingOf(written));
    const CXCursor declaration = clang_getTypeDeclaration(type);
    // libclang gives no offsets for base classes, but the first one lies at the start.
    if (const auto bases = descendantsOf(declaration, CXCursor_CXXBaseSpecifier);
        !bases.empty() && hasChild(declaration, CXCursor_CXXBaseSpecifier))
        WB_CHECK(visitLeaves(name, clang_getCursorType(bases[0]), offset, visit));
    long long nextFreeBit = 0;
    for (const CXCursor& field : fieldsOf(type)) {
        const long long bit = clang_Cursor_getOffsetOfField(field);
        if (bit < nextFreeBit) // a later member of a union, or more bits of the same word
            continue;
        const CXType fieldType = clang_getCursorType(field);
        nextFreeBit = bit + 8 * clang_Type_getSizeOf(fieldType);
        const std::string own =
            clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(fieldType)) ? "" : nameOf(field);
        if (bit % 8 == 0 && nextFreeBit <= 8 * clang_Type_getSizeOf(type))
            WB_CHECK(visitLeaves(name + (name.empty() || own.empty() ? "" : ".") += own, fieldType,
                                 offset + uint32_t(bit / 8), visit));
    }
    return {};
}
} // namespace

Shape peelExtents(CXType& type) {
    Shape extents;
    for (type = clang_getCanonicalType(type); type.kind == CXType_ConstantArray; type = clang_getArrayElementType(type))
        extents.push_back(uint64_t(clang_getArraySize(type)));
    return extents;
}

Result<ElementType> elementTypeOf(CXType type) {
    if (clang_getCanonicalType(type).kind == CXType_Void)
        return ElementType::of(Scalar::U8);
    ElementType element{
        replaced(replaced(spellingOf(type), "const ", ""), "volatile ", ""), uint32_t(clang_Type_getSizeOf(type)), {}};
    WB_CHECK(visitLeaves("", type, 0, [&](const std::string& name, CXType leaf, uint32_t offset) -> Result<> {
        if (element.fields.size() == limits::fieldsPerElement)
            return badInput("{} has more than {} fields.", element.name, limits::fieldsPerElement);
        element.fields.push_back({name, scalarOf(clang_getCanonicalType(leaf)).value_or(Scalar::U8), offset});
        return {};
    }));
    if (element.fields.empty())
        element.fields.push_back({"", Scalar::U8, 0});
    return element;
}

Result<> addArguments(const std::string& name, CXType type, uint32_t parameter, std::vector<Argument>& arguments) {
    if (const CXTypeKind kind = clang_getCanonicalType(type).kind;
        kind == CXType_LValueReference || kind == CXType_RValueReference)
        return badInput("A reference would point into the host's memory. Pass it by value, or pass a pointer.");
    if (const std::vector<CXCursor> fields = fieldsOf(clang_getCanonicalType(type));
        isAccessor(clang_getCanonicalType(type)) && fields.size() > 1) {
        WB_CHECK(addArguments(name, clang_getCursorType(fields[0]), parameter, arguments));
        CXType extents = clang_getCursorType(fields[1]);
        arguments.back().rank = uint32_t(countOf(peelExtents(extents)));
        arguments.back().extentBytes = uint32_t(clang_Type_getSizeOf(extents));
        return {};
    }
    return visitLeaves(name, type, 0, [&](const std::string& leafName, CXType leaf, uint32_t offset) -> Result<> {
        if (arguments.size() == limits::fieldsPerElement)
            return badInput("The kernel has more than {} arguments.", limits::fieldsPerElement);
        Argument argument{.name = leafName, .declaration = spellingOf(leaf), .parameter = parameter, .offset = offset};
        CXType target = clang_getCanonicalType(leaf);
        if (target.kind == CXType_Pointer) {
            argument.kind = Argument::Kind::Buffer;
            target = clang_getPointeeType(target);
            argument.isConst = clang_isConstQualifiedType(target) != 0;
            argument.innerShape = peelExtents(target);
            if (target.kind == CXType_Pointer || target.kind == CXType_FunctionProto)
                return badInput("The launch form fills buffers with numbers, not with pointers. Pass one flat array, "
                                "or write a main() that builds the pointers.");
        }
        WB_TRY(element, elementTypeOf(target));
        argument.element = element;
        arguments.push_back(std::move(argument));
        return {};
    });
}
} // namespace wb
