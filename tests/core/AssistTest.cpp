#include "core/engine/Engine.h"

#include <gtest/gtest.h>

namespace wb {
namespace {
Assistance assistAt(AssistRequest::Kind kind, int line, int column) {
    const Source source{"/k.cu", "struct Body { float mass, speed; };\n"
                                 "__device__ float twice(float value) { return 2 * value; }\n"
                                 "__global__ void k(Body* body) {\n"
                                 "__syncthreads();\n"
                                 "body->mass = twice(1);\n"
                                 "}\n"};
    return Engine().assist({kind, source, {.architecture = "sm_80"}, line, column}, {}).value();
}

TEST(Assist, CompletesMembers) {
    const std::vector<std::string> names = assistAt(AssistRequest::Kind::Complete, 5, 7).completions;
    EXPECT_EQ(std::ranges::count(names, "speed"), 1);
    EXPECT_EQ(std::ranges::count(names, "twice"), 0);
}

TEST(Assist, DescribesBuiltIns) {
    EXPECT_TRUE(assistAt(AssistRequest::Kind::Describe, 4, 3).comment.starts_with("Waits until every thread"));
}

TEST(Assist, FindsDefinitions) {
    EXPECT_EQ(assistAt(AssistRequest::Kind::Describe, 5, 15).definition.line, 2);
}
} // namespace
} // namespace wb
