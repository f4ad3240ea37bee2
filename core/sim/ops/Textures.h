#pragma once
#include "core/device/Texture.h"
#include "core/sim/exec/Program.h"

/// The first input of each is the handle. Then come a layer, which is 0 where there is none, and three coordinates.
namespace wb::sim {
/// The immediate of these handlers.
struct TextureMode {
    enum class Level : uint8_t { Base, Given, FromGradients };
    enum class Outside : uint8_t { Trap, Clamp, Zero };

    TextureGeometry geometry = TextureGeometry::Plane;
    bool hasIntegerCoordinates = false;
    Level level = Level::Base;
    bool gathers = false;
    uint8_t gatheredChannel = 0;
    Outside outside = Outside::Trap;
    uint8_t componentBytes = 0;
    uint8_t components = 0;
};

/// tex and tld4. Further inputs: the level, or two gradients of three components. Four outputs.
const Op* runTextureFetch(const Op& op, Warp& warp);
/// suld has an output, and sust a further input, for each component.
const Op* runSurfaceAccess(const Op& op, Warp& warp);
} // namespace wb::sim
