#pragma once
#include "core/source/Translation.h"

namespace wb {
/// Flattens a type into scalar fields. Pointers within it count as 64-bit integers.
Result<ElementType> elementTypeOf(CXType type);
/// Takes the array extents off a type, and returns them.
Shape peelExtents(CXType& type);
/// Appends what a launch must set for one parameter: one argument, or one for each field of a struct.
Result<> addArguments(const std::string& name, CXType type, uint32_t parameter, std::vector<Argument>& arguments);
} // namespace wb
